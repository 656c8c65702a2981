package formats

import (
	"bufio"
	"cmp"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

var (
	sniffCTRF    = sniffJSON(".reportFormat", ".results.tool", ".results.tests[].status")
	ctrfOutcomes = vocabulary{passed: []string{"passed"}, failed: []string{"failed"}, skipped: []string{"skipped", "pending", "other"}}
	ctrfDialect  = jsonDialect{names: []string{"tests.name", "tests.suite", "tests.filePath"}, encoded: []string{"tests.screenshot", "retryAttempts.screenshot"}}
)

// ctrfTest is an entry of results.tests in the Common Test Report Format.
type ctrfTest struct {
	ctrfAttempt
	Name, FilePath string
	Suite          jsonTexts
	Flaky          bool
	Retries        jsonNumber
	RetryAttempts  []ctrfAttempt
}

type ctrfAttempt struct {
	Status                         string
	Duration                       jsonNumber
	Message, Trace, Stdout, Stderr jsonTexts
}

func readCTRF(b *Batch, in *bufio.Reader, kept *keeper) error {
	from, listed := len(b.results), false
	var summary struct{ Failed jsonNumber }
	err := walkJSON(in, kept, ctrfDialect, func(w *jsonWalk) error {
		results := jsonMembers{
			"summary": w.into(&summary),
			"tests": func() error {
				listed = true
				return eachJSON(w, func(t ctrfTest) error { return t.addTo(b) })
			},
		}
		return w.object(jsonMembers{"results": func() error { return w.object(results) }})
	})
	switch {
	case err != nil:
		return err
	case !listed:
		return malformedJSON("it has no results.tests")
	case summary.Failed.value > 0 && len(b.results) == from: // believed only where ignoring it would hide a failure
		return b.addRunError("", flake.IncompleteRun, failure("the summary counts failures, but the report lists no test", ""))
	}
	b.fold(from, distinct)
	return nil
}

func (t ctrfTest) addTo(b *Batch) error {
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
