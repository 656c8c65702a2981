package bisect

import (
	"fmt"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Summary says what a search has found, or how far it has got. Commits are those of its tallies.
func (s Search) Summary(outcome flake.BisectOutcome, commits []flake.Commit) string {
	name := func(i int) string { return flake.ShortCommit(commits[i].ID) }
	failed := func(part Search) string {
		runs, failures := part.Total()
		return fmt.Sprintf("%d of %s", failures, flake.Plural(runs, "run"))
	}
	bad := len(s) - 1
	runs, _ := s.Total()
	switch outcome {
	case flake.CannotRun:
		if s[bad].Unrunnable {
			return fmt.Sprintf("The test gives no result on the bad commit %s: it does not build there, is skipped, or is not there.", name(bad))
		}
		_, first := s.edge()
		return fmt.Sprintf("The test already fails on %s, the first commit on which it can be run: it was added or renamed there, or earlier ones do not build. If it had another name, bisect that.", commits[first])
	case flake.NeverFailed:
		return fmt.Sprintf("The test did not fail here in %s, of which %d were on the bad commit %s. It may need CI's env or packages.", flake.Plural(runs, "run"), s[bad].Runs, name(bad))
	case flake.EnvironmentChanged:
		return fmt.Sprintf("The good commit %s fails now too, in all of %s. So the environment has changed, or the test needs something that is missing here.", name(0), flake.Plural(s[0].Runs, "run"))
	case flake.FailsAlike:
		return fmt.Sprintf("No commit in the range makes the test fail more often: it failed %s, and %s on the good commit %s. Give an earlier good commit.", failed(s), failed(s[:1]), name(0))
	default:
	}

	b := s.Believe()
	sides := fmt.Sprintf("It failed %s before, and %s from there on.", failed(s[:b.Last]), failed(s[b.Last:]))
	if others := s.others(); others > 0 {
		sides += fmt.Sprintf(" That leaves out %s with an error that the bad commit does not have, which may have hidden this one.", flake.Plural(others, "failure"))
	}
	switch {
	case outcome == flake.CulpritFound:
		return fmt.Sprintf("%s is the first bad commit, with a chance of %.0f%%. %s", commits[b.Last], min(99, 100*b.Chance), sides)
	case outcome == flake.SeveralSuspects:
		return fmt.Sprintf("The first bad commit is one of the %d from %s to %s; the test cannot be run on any but the last. %s", b.Last-b.First+1, name(b.First), name(b.Last), sides)
	case b.Last == 0:
		return fmt.Sprintf("After %s, nothing is sure. It is likeliest that no commit is to blame (%.0f%%).", flake.Plural(runs, "run"), 100*b.Chance)
	default:
		return fmt.Sprintf("After %s, nothing is sure. The likeliest commit is %s (%.0f%%).", flake.Plural(runs, "run"), name(b.Last), 100*b.Chance)
	}
}
