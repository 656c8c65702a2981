package rules

import (
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
)

// WholeRuns is how many earlier whole runs show what a job runs.
const WholeRuns = 10

// Roster is some tests, in order of their numbers. Any numbers that tell tests apart will do.
type Roster []int64

// Has reports whether the roster has a test.
func (r Roster) Has(test int64) bool {
	_, ok := slices.BinarySearch(r, test)
	return ok
}

// Overlaps reports whether two rosters share a test.
func (r Roster) Overlaps(other Roster) bool { return slices.ContainsFunc(r, other.Has) }

// Without returns the tests that another roster lacks.
func (r Roster) Without(other Roster) Roster {
	return filter(r, func(test int64) bool { return !other.Has(test) })
}

// Union returns the tests that any of some rosters has.
func Union(rosters ...Roster) Roster {
	if len(rosters) == 1 {
		return rosters[0]
	}
	all := slices.Concat(rosters...)
	slices.Sort(all)
	return slices.Compact(all)
}

// PastRun is what a job, or the jobs of an env, ran in an earlier run.
type PastRun struct {
	Tests Roster
	// Whole means that it was green, or that the gate let it pass.
	Whole bool
	// Reduced means that its change deleted some of the tests.
	Reduced bool
	Branch  string
	// Uploads are the store's ids of those that it is made of.
	Uploads []int64
}

// Past is the earlier runs, each list newest first.
type Past struct {
	// Own are those on the run's topic branch, and Base those on its target, or else on the default branch.
	Own, Base []PastRun
	// Others are those on other topic branches. A run on the default branch has no use for them.
	Others []PastRun
}

func wholeOf(runs []PastRun) []PastRun {
	whole := filter(runs, func(r PastRun) bool { return r.Whole })
	return whole[:min(len(whole), WholeRuns)]
}

// fewRuns is how many runs must agree for a test to be settled.
const fewRuns = 5

// Expected returns the tests of the newest whole run, on the run's own branch and on its base. Red runs
// may have stopped early, however many there are, so they count only where there is no whole one.
// Settled are those that the branch must have: it may be older than a test, or have dropped it.
func (p Past) Expected() (expected, settled Roster) {
	own, base := wholeOf(p.Own), wholeOf(p.Base)
	if len(own)+len(base) == 0 {
		red := slices.Concat(p.Own, p.Base)
		for _, r := range red[:min(fewRuns, len(red))] {
			expected = Union(expected, r.Tests)
		}
		return expected, expected
	}
	if len(base) > 0 {
		expected, settled = base[0].Tests, filter(base[0].Tests, base[min(fewRuns, len(base))-1].Tests.Has)
	}
	if len(own) > 0 {
		expected, settled = Union(own[0].Tests, settled), own[0].Tests
	}
	return expected, settled
}

// Latest returns the last few whole runs of the run's own branch, and then of its base.
func (p Past) Latest() []PastRun {
	whole := slices.Concat(wholeOf(p.Own), wholeOf(p.Base))
	return whole[:min(fewRuns, len(whole))]
}

// Always returns the tests that every whole run has had.
func (p Past) Always() Roster {
	always := p.Candidates()
	for _, r := range p.whole() {
		always = filter(always, r.Tests.Has)
	}
	return always
}

// Selects reports whether the job runs only some of its tests, such as those that a change affects.
// That shows in two whole runs, or those of two branches and a third of all, that each lack a fifth of the one before.
func (p Past) Selects() bool {
	lacksMany := func(r, before PastRun) bool {
		const oneIn = 5
		return !r.Reduced && oneIn*len(before.Tests.Without(r.Tests)) >= max(1, len(before.Tests))
	}
	base, short := wholeOf(p.Base), 0
	for i := 1; i < len(base); i++ {
		if lacksMany(base[i-1], base[i]) {
			short++
		}
	}
	topics, branches, shortTopics := wholeOf(slices.Concat(p.Others, p.Own)), map[string]bool{}, 0
	for i, r := range topics {
		// A branch may just be older than the tests that it lacks, so only those of every base run count.
		if len(base) > 0 && lacksMany(r, PastRun{Tests: filter(base[0].Tests, last(base).Tests.Has)}) || len(base) == 0 && i+1 < len(topics) && lacksMany(r, topics[i+1]) {
			branches[r.Branch], shortTopics = true, shortTopics+1
		}
	}
	return short >= 2 || len(branches) >= 2 && 3*shortTopics >= len(topics)
}

// Candidates returns every test that a whole run has had.
func (p Past) Candidates() (all Roster) {
	for _, r := range p.whole() {
		all = Union(all, r.Tests)
	}
	return all
}

func (p Past) whole() []PastRun {
	return slices.Concat(wholeOf(p.Own), wholeOf(p.Base), wholeOf(p.Others))
}

// ExpectedBeside is Expected for a job that selects its tests: those that have always
// run with their suite, in the suites that ran now.
func (p Past) ExpectedBeside(ran Roster, tests map[int64]flake.Test) Roster {
	suitesOf := func(r Roster) map[string]bool {
		suites := map[string]bool{}
		for _, test := range r {
			suites[tests[test].Suite] = true
		}
		return suites
	}
	now := suitesOf(ran)
	expected := filter(p.Candidates(), func(test int64) bool { return now[tests[test].Suite] })
	for _, r := range p.whole() {
		then := suitesOf(r.Tests)
		expected = filter(expected, func(test int64) bool { return r.Tests.Has(test) || !then[tests[test].Suite] })
	}
	return expected
}

// Try is one upload of a run, or a job that left none.
type Try struct {
	flake.Job
	Upload int64
	Tests  Roster
}

// Replaces reports whether a later attempt of a job has done a try's work again. Where
// several shards share a name, an upload is the re-run of the one whose tests it has.
func Replaces(later, try Try, all []Try) bool {
	if later.AnyAttempt() != try.AnyAttempt() || later.Attempt <= try.Attempt {
		return false
	}
	siblings := filter(all, func(other Try) bool { return other.Job == try.Job })
	if len(try.Tests) > 0 {
		return len(siblings) == 1 || later.Tests.Overlaps(try.Tests)
	}
	return !slices.ContainsFunc(siblings, func(sibling Try) bool { return sibling.Tests.Overlaps(later.Tests) })
}

// Replaced reports whether any of a run's tries replaces one.
func Replaced(try Try, all []Try) bool {
	return slices.ContainsFunc(all, func(later Try) bool { return Replaces(later, try, all) })
}

// JobsOfRun are the jobs that have reported in an earlier run.
type JobsOfRun struct {
	Jobs []flake.Job
	// Recent means that more of its jobs may yet report.
	Recent bool
}

// UsualRuns is how many earlier runs say which jobs a run has.
const UsualRuns = 5

// MissingJobs returns the jobs that a run lacks, of those that the last few runs had: all but one
// at most, not counting the newest while they may be under way. Earlier is newest first.
// A run with no job in common with this one is of another pipeline.
func MissingJobs(own []flake.Job, earlier []JobsOfRun) (missing []flake.Job) {
	isOwn := func(job flake.Job) bool { return slices.Contains(own, job) }
	earlier = filter(earlier, func(r JobsOfRun) bool { return slices.ContainsFunc(r.Jobs, isOwn) })
	seen := map[flake.Job]bool{}
	for i, run := range earlier[:min(UsualRuns, len(earlier))] {
		few := earlier[i:min(i+UsualRuns, len(earlier))]
		for _, job := range run.Jobs {
			if seen[job] || isOwn(job) {
				continue
			}
			seen[job] = true
			if had := countOf(few, func(r JobsOfRun) bool { return slices.Contains(r.Jobs, job) }); had == len(few) || had >= max(2, len(few)-1) {
				missing = append(missing, job)
			}
		}
		if !run.Recent {
			break
		}
	}
	return missing
}
