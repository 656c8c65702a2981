package formats

import (
	"bufio"
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

var (
	sniffJest    = sniffJSON(".numTotalTestSuites", ".numFailedTestSuites", ".testResults[].assertionResults")
	jestOutcomes = vocabulary{passed: []string{"passed"}, failed: []string{"failed"}, skipped: []string{"pending", "skipped", "todo", "disabled", "focused"}}
	jestDialect  = jsonDialect{names: []string{
		"testResults.name", "testResults.testFilePath", "assertionResults.title", "assertionResults.ancestorTitles", "assertionResults.fullName",
		"testResults.title", "testResults.ancestorTitles", "testResults.fullName",
	}}
)

// jestTest is one test in the output of `jest --json`, or of Vitest's JSON reporter.
type jestTest struct {
	AncestorTitles                []string
	Title, FullName, Status       string
	Duration, Invocations         jsonNumber
	FailureMessages, RetryReasons jsonTexts
}

type jestReader struct {
	batch *Batch
	first int32    // position of this file's first record
	files []string // of each record
	// failedBlocks counts the files and describe blocks that a recorded failure explains.
	failedBlocks int
}

func readJest(b *Batch, in *bufio.Reader, kept *keeper) error {
	r, from := &jestReader{batch: b, first: b.records}, len(b.results)
	if err := walkJSON(in, kept, jestDialect, r.run); err != nil {
		return err
	}
	b.fold(from, func(group []flake.Result) []flake.Result {
		// Files come in the order in which they ended.
		slices.SortStableFunc(group, func(x, y flake.Result) int {
			return cmp.Compare(r.files[x.Position-r.first], r.files[y.Position-r.first])
		})
		return distinct(group)
	})
	return nil
}

func (r *jestReader) run(w *jsonWalk) error {
	from, success, interrupted, listed := len(r.batch.results), true, false, false
	var failedTests, failedSuites jsonNumber
	r.failedBlocks = 0
	err := w.object(jsonMembers{
		"numFailedTests":      w.into(&failedTests),
		"numFailedTestSuites": w.into(&failedSuites),
		"success":             w.into(&success),
		"wasInterrupted":      w.into(&interrupted),
		"testResults": func() error {
			listed = true
			return w.list(func() error { return r.file(w) })
		},
	})
	switch {
	case err != nil:
		return err
	case !listed:
		return malformedJSON("it has no testResults")
	case interrupted:
		err = r.batch.addRunError("", flake.IncompleteRun, failure("Jest was interrupted", ""))
	case !success && !r.batch.failedSince(from): // a coverage threshold, or an error outside any test
		err = r.batch.addRunError("", flake.SetupError, failure("", ""))
	case failedSuites.count() > r.failedBlocks: // Vitest tells no more of a describe block whose hook failed
		err = r.batch.checkCount(failedSuites.count(), r.failedBlocks)
	default:
		err = r.batch.checkCount(failedTests.count(), r.batch.failuresSince(from))
	}
	r.files = append(r.files, make([]string, int(r.batch.records-r.first)-len(r.files))...)
	return err
}

// file reads one test file's results, whose name may follow them. The second key
// in each pair is how Jest hands results to a reporter or processor.
func (r *jestReader) file(w *jsonWalk) error {
	b, from := r.batch, len(r.batch.results)
	var path, status, message string
	var blocks openBlocks
	tests := func() error {
		return eachJSON(w, func(t jestTest) error { r.failedBlocks += blocks.enter(t); return t.addTo(b) })
	}
	err := w.object(jsonMembers{
		"name": w.into(&path), "testFilePath": w.into(&path),
		"message": w.into(&message), "failureMessage": w.into(&message),
		"assertionResults": tests, "testResults": tests,
		"status": w.into(&status),
	})
	if err != nil {
		return err
	}
	suite := cleanName(projectPath(path))
	b.setSuiteSince(from, suite)
	// Jest tells of an error in afterAll beside the tests' own, each after a bullet.
	// Vitest has only the file's own error there.
	_, cause, ownError := strings.Cut(message, "● Test suite failed to run")
	ownError = ownError || status == "failed" && message != "" && !strings.Contains(message, "●")
	if ownError || status == "failed" && !b.failedSince(from) {
		kind := flake.SetupError
		if len(b.results) == from {
			kind = flake.CollectionError
		}
		err = b.addRunError(suite, kind, scriptFailure(cmp.Or(cause, message), flake.NoDuration))
	}
	if b.failedSince(from) {
		r.failedBlocks++
	}
	r.files = append(r.files, slices.Repeat([]string{path}, len(b.results)-from)...)
	return err
}

func (t jestTest) addTo(b *Batch) error {
	outcome, err := jestOutcomes.outcome(t.Status)
	if err != nil {
		return err
	}
	last := bareAttempt(outcome, t.Duration.times(time.Millisecond))
	reasons := t.RetryReasons
	switch {
	case outcome == flake.Failed:
		last = scriptFailures(t.FailureMessages, last.Duration)
	case outcome == flake.Passed && !t.Invocations.given: // Vitest counts no retries, but keeps their errors
		reasons = t.FailureMessages
	}
	var attempts []flake.Attempt
	for _, reason := range reasons {
		attempts = append(attempts, scriptFailure(reason, flake.NoDuration))
	}
	// An attempt may have several errors, and nothing says whose each is.
	if n := int(min(t.Invocations.value-1, float64(len(attempts)))); n > 0 {
		attempts = append(attempts[:n-1], sameAttempt(attempts[n-1:]))
	}
	if attempts = append(attempts, last); outcome != flake.Skipped {
		if attempts, err = padded(attempts, t.Invocations.value); err != nil {
			return err
		}
	}
	// This is what --testNamePattern is matched against.
	name := strings.TrimSpace(strings.Join(append(t.AncestorTitles, t.Title), " "))
	return b.addTest(newResult("", cmp.Or(name, t.FullName, "(untitled)"), attempts...))
}
