package triage

import (
	"context"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/rules"
	"github.com/inquest-ci/inquest/internal/store"
)

// health gives a survey the branch's latest period in w, which has every test that
// failed in it, and the period before as it looked when it ended.
func (v viewpoint) health(ctx context.Context, w *flake.Window, s *survey) error {
	if len(v.runs) == 0 {
		return nil
	}
	end := v.runs[len(v.runs)-1].StartedAt
	earlier, latest := splitPeriod(v.runs, end)
	now := rules.Measure(w, v.topic, latest)
	s.Health, s.byRun, s.byEnv = &flake.Health{Period: now.Period, Fixes: now.Fixes, Budget: v.Policy.FlakeBudget}, now.ByRun, now.ByEnv

	if end = end.Add(-rules.PeriodLength); len(latest) == rules.WindowResults {
		end = latest[0].StartedAt
	}
	_, previous := splitPeriod(earlier, end)
	if len(previous) == 0 {
		return nil
	}
	v.asOf = previous[len(previous)-1].StartedAt
	failed, err := v.FailedBetween(ctx, previous[0].StartedAt, v.asOf)
	if err != nil {
		return err
	}
	if w, err = v.Window(ctx, failed, v.asOf, store.Outcomes); err != nil {
		return err
	}
	then := rules.Measure(w, v.topic, previous)
	s.Health.Previous, s.byRun = &then.Period, append(then.ByRun, s.byRun...)
	return nil
}

// splitPeriod cuts off the last runs: those of the period that ends at a time.
func splitPeriod(runs []rules.Matrix, end time.Time) (earlier, period []rules.Matrix) {
	start, _ := slices.BinarySearchFunc(runs, end.Add(1-rules.PeriodLength), func(r rules.Matrix, t time.Time) int { return r.StartedAt.Compare(t) })
	start = max(start, len(runs)-rules.WindowResults)
	return runs[:start], runs[start:]
}
