// Package bisect finds the commit at which a test began to fail more often, when neither rate is known.
//
// It weighs each commit as the first bad one, and also that nothing changed, over a grid of
// rates. The next run goes to the commit whose result is expected to tell the most.
package bisect

import "github.com/inquest-ci/inquest/internal/flake"

// Tally is how the test has done on one commit.
type Tally struct {
	// Failures have one of the bad commit's errors, and Others do not.
	Runs, Failures, Others int
	// Unrunnable means that it gives no result there, as when the commit does not build.
	Unrunnable bool
}

// Search has a tally for each commit, from the good one to the bad one.
type Search []Tally

// confidence is the chance at which an answer is given.
const confidence = 0.98

// Total counts all runs, and those that failed.
func (s Search) Total() (runs, failures int) {
	for _, t := range s {
		runs, failures = runs+t.Runs, failures+t.Failures
	}
	return runs, failures
}

func (s Search) others() (n int) {
	for _, t := range s {
		n += t.Others
	}
	return n
}

// Count tallies a commit's runs. Its failures are by error, as are the bad commit's. Any error
// counts until that has failed, and where its errors seldom repeat, as with a random word in each.
func Count(runs int, failures, ofBad map[string]int) Tally {
	const several = 3
	t, total := Tally{Runs: runs}, 0
	for _, n := range ofBad {
		total += n
	}
	anyCounts := total == 0 || len(ofBad) >= several && 2*len(ofBad) > total
	for text, n := range failures {
		if anyCounts || ofBad[text] > 0 {
			t.Failures += n
		} else {
			t.Others += n
		}
	}
	return t
}

// Limits bound a search.
type Limits struct {
	// Runs is the most in all. Passes is the most on the bad commit while nothing has failed.
	Runs, Passes int
}

// Step returns the commit to run next, or else how the search has ended.
func (s Search) Step(limits Limits) (next int, ended flake.BisectOutcome) {
	if s[len(s)-1].Unrunnable {
		return 0, flake.CannotRun
	}
	without, first := s.edge()
	if first-without > 1 {
		return (without + first) / 2, ""
	}
	next, ended = s[first:].step(limits)
	if first > 0 && (ended == flake.EnvironmentChanged || ended == flake.FailsAlike) {
		ended = flake.CannotRun
	}
	return first + next, ended
}

// edge returns the first commit on which the test has run, and the last before it on which it cannot.
// Unless the good commit is one of those, as for a test that was added or renamed since, both are that.
func (s Search) edge() (without, first int) {
	if !s[0].Unrunnable {
		return 0, 0
	}
	for first < len(s)-1 && (s[first].Runs == 0 || s[first].Unrunnable) {
		if s[first].Unrunnable {
			without = first
		}
		first++
	}
	return without, first
}

func (s Search) step(limits Limits) (next int, ended flake.BisectOutcome) {
	const toBelieve = 5 // runs of the good commit, before it is said to fail too; and of the bad, before it is said to lack an error
	good, bad := s[0], s[len(s)-1]
	runs, failures := s.Total()
	switch {
	case bad.Runs == 0, bad.Runs < toBelieve && s.others() > 0:
		return len(s) - 1, ""
	case good.Runs == 0, good.Others == good.Runs && good.Runs < toBelieve:
		return 0, ""
	case good.Others == good.Runs:
		return 0, flake.EnvironmentChanged
	case failures == 0 && bad.Runs >= limits.Passes:
		return 0, flake.NeverFailed
	}

	b := s.Believe()
	sure := b.Chance >= confidence
	switch {
	case sure && b.Last > 0 && b.First == b.Last:
		return 0, flake.CulpritFound
	case sure && b.Last > 0:
		return 0, flake.SeveralSuspects
	case runs >= limits.Runs || !sure && b.Next < 0:
		return 0, flake.OutOfRuns
	case !sure:
		return b.Next, ""
	case failures == 0:
		return len(s) - 1, ""
	case good.Runs < toBelieve:
		return 0, ""
	case good.Failures+good.Others == good.Runs:
		return 0, flake.EnvironmentChanged
	default:
		return 0, flake.FailsAlike
	}
}
