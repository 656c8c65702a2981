package rules

import (
	"iter"
	"maps"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
)

// UsualRuns is how many earlier runs say which tests a job usually has, and which jobs a run.
const UsualRuns = 5

// Roster is the tests of one upload. Any numbers that tell runs and tests apart will do.
type Roster struct {
	Run   int64
	Tests []int64
}

// UsualTests returns those that a job had in at least half of its last few runs. Earlier is
// newest run first. A job may send several reports one by one, so a run's counterpart
// of this upload is its first with at least half of the same tests.
func UsualTests(own []int64, earlier iter.Seq[Roster]) map[int64]int {
	own = slices.Sorted(slices.Values(own))
	seen, runs := map[int64]int{}, map[int64]bool{}
	for roster := range earlier {
		shared := 0
		for _, test := range roster.Tests {
			if _, ok := slices.BinarySearch(own, test); ok {
				shared++
			}
		}
		if runs[roster.Run] || 2*shared < len(own) {
			continue
		}
		for _, test := range roster.Tests {
			seen[test]++
		}
		if runs[roster.Run] = true; len(runs) == UsualRuns {
			break
		}
	}
	maps.DeleteFunc(seen, func(_ int64, times int) bool { return 2*times < len(runs) })
	return seen
}

// MissingJobs returns the jobs that a run lacks, of those that every one of the last few
// runs had. Earlier is each run's jobs, newest run first. One with no job in common with
// this run is of another pipeline.
func MissingJobs(own []flake.Job, earlier [][]flake.Job) (missing []flake.Job) {
	isOwn, runs := func(job flake.Job) bool { return slices.Contains(own, job) }, 0
	for _, jobs := range earlier {
		if runs == UsualRuns || !slices.ContainsFunc(jobs, isOwn) {
			continue
		}
		if runs++; runs == 1 {
			missing = slices.DeleteFunc(slices.Clone(jobs), isOwn)
		}
		missing = slices.DeleteFunc(missing, func(job flake.Job) bool { return !slices.Contains(jobs, job) })
	}
	return missing
}
