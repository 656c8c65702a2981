package evidence

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/rules"
	"github.com/inquest-ci/inquest/internal/store"
)

// maxJudgedTests bounds the evidence of a run in which everything failed.
const maxJudgedTests = 2000

// Collect returns the tests' window as it stands at now, with the histories of any
// others that the decisions on a run need, and at depth those that correlations do.
func (v Viewpoint) Collect(ctx context.Context, tests []store.Test, runID string, depth store.Depth, now time.Time) (*flake.Window, error) {
	slices.SortFunc(tests, store.CompareTests)
	fit := min(len(tests), maxJudgedTests)
	tests, unjudged := tests[:fit], tests[fit:]
	w, err := v.Histories(ctx, tests, depth)
	if err != nil {
		return nil, err
	}
	related, err := v.related(ctx, w, runID)
	if err != nil {
		return nil, err
	}
	var beside []store.Test
	var failing int
	if depth == store.Details {
		if beside, failing, err = v.beside(ctx, w, tests); err != nil {
			return nil, err
		}
	}
	if len(related)+len(beside) > 0 {
		// Read together, so that all of the histories share one list of runs.
		if w, err = v.Histories(ctx, slices.Concat(tests, related, beside), depth); err != nil {
			return nil, err
		}
		w.Histories, w.Related, w.Beside = w.Histories[:fit], w.Histories[fit:fit+len(related)], w.Histories[fit+len(related):]
	}
	w.Failing = failing
	for _, test := range unjudged {
		w.Unjudged = append(w.Unjudged, test.Test)
	}
	return w, errors.Join(v.AddOverrides(ctx, w, now), v.AddRulings(ctx, w.Histories, tests, now), v.AddRulings(ctx, w.Related, related, now))
}

// related returns the other tests that have failed as a run's have.
func (v Viewpoint) related(ctx context.Context, w *flake.Window, runID string) ([]store.Test, error) {
	signatures := rules.LoneSignatures(w, runID)
	if len(signatures) == 0 {
		return nil, nil
	}
	run, err := v.Run(ctx, runID)
	if err != nil {
		return nil, err
	}
	var related []store.Test
	for _, signature := range signatures {
		others, err := v.FailedWith(ctx, signature, run, rules.RelatedTests)
		if err != nil {
			return nil, err
		}
		related = append(related, others...)
	}
	slices.SortFunc(related, store.CompareTests)
	return slices.Compact(related), nil
}

// beside returns the other tests that often fail with the window's first few flaky
// ones, and how many tests have failed at all.
func (v Viewpoint) beside(ctx context.Context, w *flake.Window, tests []store.Test) (beside []store.Test, failing int, err error) {
	const mostFlaky = 20
	flaky := 0
	for i := 0; i < len(w.Histories) && flaky < mostFlaky; i++ {
		if !rules.IsFlaky(w, &w.Histories[i], v.Topic) {
			continue
		}
		others, err := v.FailedBeside(ctx, tests[i], v.AsOf)
		if err != nil {
			return nil, 0, err
		}
		flaky, beside = flaky+1, append(beside, others...)
	}
	if flaky == 0 {
		return nil, 0, nil
	}
	if beside, err = v.Current(ctx, beside); err != nil {
		return nil, 0, err
	}
	slices.SortFunc(beside, store.CompareTests)
	all, err := v.FailedInWindow(ctx, v.AsOf)
	return slices.DeleteFunc(slices.Compact(beside), func(t store.Test) bool { return slices.Contains(tests, t) }), len(all), err
}
