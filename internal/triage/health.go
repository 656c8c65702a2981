package triage

import (
	"context"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/rules"
	"github.com/inquest-ci/inquest/internal/store"
)

// health measures the branch's latest period in w, which has every test that
// failed in it, and the period before as it looked when it ended.
func (v viewpoint) health(ctx context.Context, w *flake.Window) (*flake.Health, error) {
	if len(v.runs) == 0 {
		return nil, nil
	}
	end := v.runs[len(v.runs)-1].StartedAt
	earlier, latest := splitPeriod(v.runs, end)
	h := &flake.Health{Budget: v.Policy.FlakeBudget}
	h.Period, h.Fixes = rules.Measure(w, v.topic, latest)

	if end = end.Add(-rules.PeriodLength); len(latest) == rules.WindowResults {
		end = latest[0].StartedAt
	}
	_, previous := splitPeriod(earlier, end)
	if len(previous) == 0 {
		return h, nil
	}
	v.asOf = previous[len(previous)-1].StartedAt
	failed, err := v.FailedBetween(ctx, previous[0].StartedAt, v.asOf)
	if err != nil {
		return nil, err
	}
	if w, err = v.Window(ctx, failed, v.asOf, store.Outcomes); err != nil {
		return nil, err
	}
	period, _ := rules.Measure(w, v.topic, previous)
	h.Previous = &period
	return h, nil
}

// splitPeriod cuts off the last runs: those of the period that ends at a time.
func splitPeriod(runs []rules.Matrix, end time.Time) (earlier, period []rules.Matrix) {
	start, _ := slices.BinarySearchFunc(runs, end.Add(1-rules.PeriodLength), func(r rules.Matrix, t time.Time) int { return r.StartedAt.Compare(t) })
	start = max(start, len(runs)-rules.WindowResults)
	return runs[:start], runs[start:]
}
