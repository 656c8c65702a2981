package triage

import (
	"context"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/rules"
	"github.com/inquest-ci/inquest/internal/store"
)

// health gives a survey the branch's latest period, and the one before as it looked
// when it ended. The window w is the viewpoint's, and has every test that failed in it.
func (v viewpoint) health(ctx context.Context, w *flake.Window, s *survey) (err error) {
	if len(v.runs) == 0 {
		return nil
	}
	end := v.runs[len(v.runs)-1].StartedAt
	earlier, latest := v.splitPeriod(v.runs, end)
	if v.reach(v.asOf).After(latest[0].StartedAt) { // later runs have crowded it out of w
		if w, err = v.windowOf(ctx, latest); err != nil {
			return err
		}
	}
	now := rules.Measure(w, v.topic, latest)
	s.Health, s.byRun, s.byEnv = &flake.Health{Period: now.Period, Fixes: now.Fixes, Budget: v.Policy.FlakeBudget}, now.ByRun, now.ByEnv

	start := end.Add(-rules.PeriodLength)
	if v.reach(end).After(start) {
		start = latest[0].StartedAt
	}
	_, previous := v.splitPeriod(earlier, start)
	if len(previous) == 0 {
		return nil
	}
	if w, err = v.windowOf(ctx, previous); err != nil {
		return err
	}
	then := rules.Measure(w, v.topic, previous)
	s.Health.Previous, s.byRun = &then.Period, append(then.ByRun, s.byRun...)
	return nil
}

// windowOf ends with a period, and has the tests that failed in it.
func (v viewpoint) windowOf(ctx context.Context, period []rules.Matrix) (*flake.Window, error) {
	end := period[len(period)-1].StartedAt
	failed, err := v.FailedBetween(ctx, period[0].StartedAt, end)
	if err != nil {
		return nil, err
	}
	return v.Window(ctx, failed, end, store.Outcomes)
}

// splitPeriod cuts off the last runs: those of the period that ends at a time. It stops
// where a window would, since a run whose results were not read would look green.
func (v viewpoint) splitPeriod(runs []rules.Matrix, end time.Time) (earlier, period []rules.Matrix) {
	if len(runs) == 0 {
		return nil, nil
	}
	firstFrom := func(from time.Time) int {
		i, _ := slices.BinarySearchFunc(runs, from, func(r rules.Matrix, t time.Time) int { return r.StartedAt.Compare(t) })
		return i
	}
	start := max(firstFrom(end.Add(1-rules.PeriodLength)), firstFrom(v.reach(runs[len(runs)-1].StartedAt)), len(runs)-rules.WindowResults)
	return runs[:start], runs[start:]
}

// reach returns how far back a window that ends at a time is sure to have all of the
// branch's results, or the zero time if it never fills. The default branch can fill
// it, and all the others share one allowance.
func (v viewpoint) reach(end time.Time) time.Time {
	filledAt := func(starts []time.Time) time.Time {
		if n, _ := slices.BinarySearchFunc(starts, end.Add(1), time.Time.Compare); n >= rules.WindowResults {
			return starts[n-rules.WindowResults]
		}
		return time.Time{}
	}
	trunk, topics := filledAt(v.trunkStarts), filledAt(v.topicStarts)
	if v.topic != "" && topics.After(trunk) {
		return topics
	}
	return trunk
}
