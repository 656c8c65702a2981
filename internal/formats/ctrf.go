package formats

import (
	"bufio"
	"cmp"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
)

var (
	sniffCTRF    = sniffJSON(".reportFormat", ".results.tool", ".results.tests[].status")
	ctrfOutcomes = vocabulary{passed: []string{"passed"}, failed: []string{"failed"}, skipped: []string{"skipped", "pending", "other"}}
	ctrfDialect  = jsonDialect{names: []string{"tests.name", "tests.suite", "tests.filePath"}, encoded: []string{"tests.screenshot", "retryAttempts.screenshot"}}

	ctrfRawFailure = lazy.Compile(`^(?:fail|error|timed?[ _-]?out|broken|ambiguous|crash|unexpected)`)
	ctrfRawStop    = lazy.Compile(`^(?:interrupted|aborted|cancel)`)
)

// ctrfTest is an entry of results.tests in the Common Test Report Format.
type ctrfTest struct {
	ctrfAttempt
	Name, FilePath   string
	Suite, RawStatus jsonTexts
	Flaky            bool
	Retries          jsonNumber
	RetryAttempts    []ctrfAttempt
}

type ctrfAttempt struct {
	Status                         string
	Duration                       jsonNumber
	Message, Trace, Stdout, Stderr jsonTexts
}

func readCTRF(b *Batch, in *bufio.Reader, kept *keeper) error {
	from := len(b.results)
	err := walkJSON(in, kept, ctrfDialect, func(w *jsonWalk) error { return readCTRFRun(b, w) })
	b.fold(from, distinct)
	return err
}

func readCTRFRun(b *Batch, w *jsonWalk) error {
	from, listed := len(b.results), false
	var summary struct{ Failed jsonNumber }
	results := jsonMembers{
		"summary": w.into(&summary),
		"tests": func() error {
			listed = true
			return eachJSON(w, func(t ctrfTest) error { return t.addTo(b) })
		},
	}
	switch err := w.object(jsonMembers{"results": func() error { return w.object(results) }}); {
	case err != nil:
		return err
	case !listed:
		return malformedJSON("it has no results.tests")
	case summary.Failed.value > 0 && len(b.results) == from:
		return b.addRunError("", flake.IncompleteRun, failure("the summary counts failures, but the report lists no test", ""))
	default:
		return b.checkCount(summary.Failed.count(), b.failuresSince(from))
	}
}

// settleOther reads the runner's own word for an outcome that the producer did not know.
func (t *ctrfTest) settleOther(b *Batch) {
	if !strings.EqualFold(t.Status, "other") {
		return
	}
	switch raw := strings.ToLower(t.RawStatus.String()); {
	case ctrfRawFailure.MatchString(raw):
		t.Status = "failed"
	case ctrfRawStop.MatchString(raw):
		b.stopped(flake.Clip(t.Name, 300) + " was " + flake.Clip(raw, 40))
	}
}

func (t ctrfTest) addTo(b *Batch) error {
	t.settleOther(b)
	// Producers differ on whether the list has the last attempt too.
	earlier := t.RetryAttempts
	if n := len(earlier); n > 0 && earlier[n-1].Status == t.Status && (t.Status != "failed" || t.Retries.given && float64(n) > t.Retries.value) {
		if t.Message.String() == "" {
			t.ctrfAttempt = earlier[n-1]
		}
		earlier = earlier[:n-1]
	}
	var attempts []flake.Attempt
	for _, a := range append(earlier, t.ctrfAttempt) {
		outcome, err := ctrfOutcomes.outcome(a.Status)
		if err != nil {
			return err
		}
		attempts = append(attempts, newAttempt(outcome, a.Duration.times(time.Millisecond), a.Message.String(), a.Trace.String(), a.Stdout.String(), a.Stderr.String()))
	}
	if last := attempts[len(attempts)-1]; len(attempts) == 1 && last.Outcome != flake.Skipped {
		count := t.Retries.value + 1
		if t.Flaky && last.Outcome == flake.Passed {
			count = max(count, 2)
		}
		var err error
		if attempts, err = padded(attempts, count); err != nil {
			return err
		}
	}
	return b.addTest(newResult(cmp.Or(joinTitles(t.Suite...), projectPath(t.FilePath)), t.Name, attempts...))
}
