package ci

import (
	"context"
	"fmt"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/repo/rerun"
)

// A test that was long clean and has now flaked gets the fewest runs, and the most if it fails in those.
const fewestRepeats, mostRepeats = 10, 20

// repeat runs again and again the tests that could be new flakes.
func (j *job) repeat(ctx context.Context, s *rerun.Session) error {
	if len(s.StillFailing)+len(s.NotRerun) > 0 { // the job is blocked already
		return nil
	}
	var longClean []flake.Test
	if len(s.Recovered) > 0 {
		j.request.Preview = true
		preview, err := j.ask(ctx)
		if j.request.Preview = false; err != nil {
			return err
		}
		longClean = slices.DeleteFunc(slices.Clone(s.Recovered), func(test flake.Test) bool {
			return !slices.ContainsFunc(preview.Failures, func(f flake.Failure) bool { return f.ID == j.id(test) && f.LongClean && f.Decision == flake.Excused })
		})
	}
	if j.burnIn {
		longClean = slices.DeleteFunc(longClean, func(test flake.Test) bool { return slices.Contains(j.toBurnIn, test) })
	}
	if _, err := j.count(ctx, s, longClean, fewestRepeats, mostRepeats); err != nil || !j.burnIn || len(j.toBurnIn) == 0 {
		return err
	}

	fewest, err := j.count(ctx, s, j.toBurnIn, j.burnInRuns, j.burnInRuns)
	told := fmt.Sprintf("the burn-in ran %s at least %s", flake.Plural(len(j.toBurnIn), "test"), flake.Plural(fewest, "time"))
	if fewest > 0 {
		told += fmt.Sprintf(", which would show, 19 times in 20, a test that fails %s of runs or more by itself", flake.Percent(flake.Catches(fewest)))
	}
	if fewest < fewestRepeats {
		s.Warn(told + ": that is too few, so raise --rerun-budget, or check that the command can run them again")
	} else {
		s.Say(told)
	}
	return err
}

// count repeats tests, adds their counts to the request, and returns the fewest runs that any had.
func (j *job) count(ctx context.Context, s *rerun.Session, tests []flake.Test, fewest, most int) (runs int, err error) {
	if len(tests) == 0 {
		return 0, nil
	}
	counts, err := s.Repeat(ctx, tests, fewest, most)
	runs = most
	for _, test := range tests {
		c := counts[test]
		runs, j.request.Repeated = min(runs, c.Runs), append(j.request.Repeated, flake.Repeated{Test: j.id(test), Runs: c.Runs, Failures: c.Failures})
	}
	return runs, err
}
