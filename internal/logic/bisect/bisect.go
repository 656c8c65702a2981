// Package bisect finds the commit at which a test began to fail more often, when neither rate is known.
//
// It weighs each commit as the first bad one, and also that nothing changed, over a grid of
// rates. The next run goes to the commit whose result is expected to tell the most.
package bisect

import "github.com/inquest-ci/inquest/internal/flake"

// Tally is how the test has done on one commit.
type Tally struct {
	Runs, Failures int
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

// Limits bound a search.
type Limits struct {
	// Runs is the most in all. Passes is the most on the bad commit while nothing has failed.
	Runs, Passes int
}

// Step returns the commit to run next, or else how the search has ended.
func (s Search) Step(limits Limits) (next int, ended flake.BisectOutcome) {
	const toBelieve = 5 // runs of the good commit, before it is said to fail too
	good, bad := s[0], s[len(s)-1]
	runs, failures := s.Total()
	switch {
	case good.Unrunnable || bad.Unrunnable:
		return 0, flake.CannotRun
	case bad.Runs == 0:
		return len(s) - 1, ""
	case good.Runs == 0:
		return 0, ""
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
	case good.Failures == good.Runs:
		return 0, flake.EnvironmentChanged
	default:
		return 0, flake.FailsAlike
	}
}
