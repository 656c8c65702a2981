package report

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/rules"
	"github.com/inquest-ci/inquest/internal/store"
)

// addHealth gives a survey the branch's latest period, and the one before as it looked
// when it ended. The window w, if there is one, is the viewpoint's, and has every test that failed in it.
func (s *Survey) addHealth(ctx context.Context, w *flake.Window) (err error) {
	v := s.From
	runs := filter(v.BranchRuns, func(run rules.Matrix) bool {
		return !run.IsHunt() && slices.ContainsFunc(run.Components, s.team.hasComponent)
	})
	if len(runs) == 0 {
		return nil
	}
	end := runs[len(runs)-1].StartedAt
	if s.Focus.Days > 0 {
		end = s.until
	}
	earlier, latest := s.splitPeriod(runs, end)
	if len(latest) == 0 {
		return nil
	}
	if v.Reach(v.AsOf).After(latest[0].StartedAt) { // later runs have crowded it out of the viewpoint's
		w, err = s.windowOf(ctx, latest)
	} else if w == nil {
		w, err = s.window(ctx, store.Outcomes)
	}
	if err != nil {
		return err
	}
	now := rules.Measure(w, v.Topic, latest)
	s.Health, s.byRun, s.byEnv = &flake.Health{Period: now.Period, Fixes: now.Fixes, Budget: v.Policy.FlakeBudget}, now.ByRun, now.ByEnv

	start := end.Add(-s.periodLength())
	if v.Reach(end).After(start) {
		start = latest[0].StartedAt
	}
	_, previous := s.splitPeriod(earlier, start)
	if len(previous) == 0 {
		return nil
	}
	if w, err = s.windowOf(ctx, previous); err != nil {
		return err
	}
	then := rules.Measure(w, v.Topic, previous)
	s.Health.Previous, s.byRun = &then.Period, append(then.ByRun, s.byRun...)
	return nil
}

func (s *Survey) periodLength() time.Duration { return cmp.Or(s.Focus.Period(), rules.PeriodLength) }

// windowOf ends with a period, and has the team's tests that failed in it.
func (s *Survey) windowOf(ctx context.Context, period []rules.Matrix) (*flake.Window, error) {
	end := period[len(period)-1].StartedAt
	failed, err := s.From.FailedBetween(ctx, period[0].StartedAt, end)
	if err != nil {
		return nil, err
	}
	return s.From.Window(ctx, s.team.among(failed), end, store.Outcomes)
}

// splitPeriod cuts off the last runs: those of the period that ends at a time. It stops
// where a window would, since a run whose results were not read would look green.
func (s *Survey) splitPeriod(runs []rules.Matrix, end time.Time) (earlier, period []rules.Matrix) {
	if len(runs) == 0 {
		return nil, nil
	}
	firstFrom := func(from time.Time) int {
		i, _ := slices.BinarySearchFunc(runs, from, func(r rules.Matrix, t time.Time) int { return r.StartedAt.Compare(t) })
		return i
	}
	start := max(firstFrom(end.Add(1-s.periodLength())), firstFrom(s.From.Reach(runs[len(runs)-1].StartedAt)), len(runs)-rules.WindowResults)
	return runs[:start], runs[start:]
}
