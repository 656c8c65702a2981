package repair

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/inquest-ci/inquest/internal/wire/repairs"
)

func (v *verification) assertionsReached(ctx context.Context) (finding, error) {
	const most = 12
	unpatched := sync.OnceValues(func() ([]Negation, error) { return v.negations(ctx, v.Base) })
	after, err := v.negations(ctx, v.patch)
	if err != nil {
		return finding{}, err
	}
	// A way round any of them is a way round the last.
	after, reached := after[max(0, len(after)-most):], 0
	for _, n := range after {
		if ok, err := v.reaches(ctx, v.patch, n, 1); err != nil {
			return finding{}, err
		} else if ok {
			reached++
			continue
		}
		// It may be on a branch that was never taken.
		before, err := unpatched()
		if err != nil {
			return finding{}, err
		}
		if i := slices.IndexFunc(before, func(old Negation) bool { return old.Text == n.Text }); i >= 0 {
			if was, err := v.reaches(ctx, v.Base, before[i], firstRuns); err != nil {
				return finding{}, err
			} else if was {
				return failed(repairs.CouldNotVerify, "", "With the patch, the test passes even if its assertion at line %d is negated.", n.Line)
			}
		}
	}
	switch {
	case reached == 0:
		return failed(repairs.CouldNotVerify, "", "No assertion was found whose negation makes the test fail.")
	case after[0].Text == "":
		return passed("It has no assertion of its own, and reaches its end.")
	default:
		return passed("Negating an assertion makes it fail, for %d of the %d tried.", reached, len(after))
	}
}

func (v *verification) negations(ctx context.Context, commit string) ([]Negation, error) {
	if err := v.use(ctx, commit); err != nil {
		return nil, err
	}
	return v.Negate(ctx, v.Test.Unit)
}

// reaches reports whether, in some runs, a negation makes the test fail.
func (v *verification) reaches(ctx context.Context, commit string, n Negation, runs int) (bool, error) {
	negated, err := v.commit(ctx, commit, n.Files)
	if err == nil {
		err = v.use(ctx, negated)
	}
	passing := Tally{TestRun: TestRun{Units: []Unit{v.Test.Unit}}}
	if len(v.Guards) > 0 {
		passing.TestRun = v.Guards[0]
	}
	// The patched test never fails by itself, so any failure is the negation's. Without the
	// patch it may; and so may a subtest beside the one that was patched.
	anyFailure := commit != v.Base && v.Test.Subtest == ""
	for run := 0; err == nil && run < runs; run++ {
		var outcome Outcome
		outcome, err = v.run(ctx, v.testRun(passing, run))
		if slices.ContainsFunc(outcome.of(Test{Unit: v.Test.Unit}), func(r Result) bool { return r.Failed && (anyFailure || strings.Contains(r.Output, Negated)) }) {
			return true, nil
		}
	}
	if _, ok := errors.AsType[*Unrunnable](err); ok {
		return false, nil
	}
	return false, err
}
