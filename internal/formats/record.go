package formats

import (
	"cmp"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
)

// vocabulary is a format's words for how a test ended, in lower case.
type vocabulary struct{ passed, failed, skipped []string }

// outcome refuses a word that it does not know, as that might hide a failure.
func (v vocabulary) outcome(word string) (flake.Outcome, error) {
	switch lower := strings.ToLower(strings.TrimSpace(word)); {
	case slices.Contains(v.passed, lower):
		return flake.Passed, nil
	case slices.Contains(v.failed, lower):
		return flake.Failed, nil
	case slices.Contains(v.skipped, lower):
		return flake.Skipped, nil
	default:
		return 0, flake.Errorf(flake.ErrInvalid, "a test has the unknown outcome %q: check that nothing else wrote to the file, or have the runner write JUnit XML", flake.Clip(word, 40))
	}
}

// newResult builds a test's result from one attempt or more, in order.
func newResult(suite, name string, attempts ...flake.Attempt) flake.Result {
	last := attempts[len(attempts)-1]
	r := flake.Result{Suite: cleanName(suite), Name: cleanName(name), Duration: last.Duration, Attempts: attempts}
	for _, a := range attempts {
		r.Outcome = r.Outcome.Then(a.Outcome)
	}
	switch {
	case r.Outcome == flake.Skipped:
		r.Attempts = skipAttempts(last.Message, last.Duration)
	case !r.HasFailure():
		r.Attempts = nil
	}
	return r
}

// addTest adds a record that a format says is a test.
func (b *Batch) addTest(r flake.Result) error {
	if r.Name == "" {
		return flake.Errorf(flake.ErrInvalid, "a test has no name, so it cannot be followed from run to run: name it")
	}
	return b.add(r)
}

// distinct folds records that share a name in a format that never repeats one for a retry.
func distinct(group []flake.Result) []flake.Result {
	if slices.ContainsFunc(group, func(r flake.Result) bool { return !r.Unlisted }) {
		return numbered(group)
	}
	failures := make([]flake.Attempt, len(group))
	for i, r := range group {
		failures[i] = r.Attempts[0]
	}
	group[0].Attempts = []flake.Attempt{sameAttempt(failures)}
	return group[:1]
}

// runError is a failure that the report has no test record for.
func runError(suite, name string, kind flake.RunErrorKind, failure flake.Attempt) flake.Result {
	return flake.Result{
		Suite: suite, Name: name, RunError: kind, Unlisted: true,
		Outcome: flake.Failed, Duration: flake.NoDuration, Attempts: []flake.Attempt{failure},
	}
}

// unexplained is the message of a run error that a report gives no reason for.
const unexplained = "the runner reports a failure, although no test failed"

// addRunError adds a failure that belongs to a suite, or with none to the whole run.
func (b *Batch) addRunError(suite string, kind flake.RunErrorKind, cause flake.Attempt) error {
	name := "(suite)"
	if suite == "" {
		name = flake.WholeRun
	}
	cause.Message = cmp.Or(cause.Message, unexplained)
	if kind == flake.IncompleteRun {
		b.stopped(flake.Clip(flake.FirstLine(cause.Message), 300))
	}
	return b.add(runError(cleanName(suite), name, kind, cause))
}

// addUnrunnable adds the run error of a test that is written as a skip, although it was meant to run.
func (b *Batch) addUnrunnable(suite, name, why string) error {
	return b.addRunError(suite, flake.CollectionError, failure(name+" could not be run: "+cmp.Or(why, "the report does not say why"), ""))
}

// afterFailure matches a runner's reason for skipping a test because another failed.
var afterFailure = lazy.Compile(`(?i)because an earlier spec|depends on not successfully finished|this test depends on .* to pass|^\S+ depends on \S+$|^previous test failed`)

// notRun notes a test that was skipped because of what happened to others.
func (b *Batch) notRun(name string) {
	b.stopped(flake.Clip(name, 300) + " was meant to run, and never did")
}

// stopped notes that the runner ended early, so that some tests never ran.
func (b *Batch) stopped(why string) { b.cutShort = cmp.Or(b.cutShort, strings.TrimRight(why, ".")) }

// failedSince reports whether any of the results from an index on ended in failure.
func (b *Batch) failedSince(from int) bool {
	return slices.ContainsFunc(b.results[from:], func(r flake.Result) bool { return r.Outcome.IsFailure() })
}

// setSuiteSince puts the results from an index on in a suite, whose name may follow its tests in a report.
func (b *Batch) setSuiteSince(from int, suite string) {
	for i := from; i < len(b.results); i++ {
		b.results[i].Suite = suite
	}
}
