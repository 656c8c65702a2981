package formats

import (
	"bufio"
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
)

var trxOutcomes = vocabulary{
	passed:  []string{"passed", "passedbutrunaborted", "completed"},
	failed:  []string{"failed", "error", "timeout", "aborted", "disconnected", "inprogress", ""}, // Error is the default, so MSTest leaves it out
	skipped: []string{"notexecuted", "notrunnable", "inconclusive", "pending", "warning"},
}

var trxDialect = xmlDialect{
	names: []string{"name", "testName", "className"},
	lists: []string{"TestRun", "Results", "InnerResults"},
	parts: []string{"Output", "ErrorInfo", "Message", "StackTrace", "StdOut", "StdErr", "Text"},
}

// trxReader reads the reports of `dotnet test` and Visual Studio. A result gives
// only the id of its test's definition, which may come later in the file.
type trxReader struct {
	batch   *Batch
	from    int
	testIDs []string          // by result, from from
	classes map[string]string // by test id
	// parent is the element around the list of the last result that was read.
	parent *node
	// outcome is the run's own, and exit what it says of its exit code.
	outcome, exit string
	stopped       bool // whether a message has said that it ended early
	// claimed is how many failures the summary counts, and failures how many results failed, with rows or without.
	claimed, failures int
}

func readTRX(b *Batch, in *bufio.Reader, kept *keeper) error {
	r := &trxReader{batch: b, from: len(b.results), classes: map[string]string{}}
	first := b.records
	if err := walkTree(in, kept, trxDialect, r.closed); err != nil {
		return err
	}
	for i, id := range r.testIDs {
		if result, class := &b.results[r.from+i], r.classes[id]; class != "" {
			result.Suite, result.Name = class, strings.TrimPrefix(result.Name, class+".")
		}
	}
	b.fold(r.from, func(group []flake.Result) []flake.Result {
		// Results come in the order in which they ended, and ids keep to their rows.
		slices.SortStableFunc(group, func(x, y flake.Result) int {
			return cmp.Compare(r.testIDs[x.Position-first], r.testIDs[y.Position-first])
		})
		return distinct(group)
	})
	return nil
}

func (r *trxReader) closed(n *node) (err error) {
	var id string
	switch {
	case n.parent == nil:
		err = r.endRun(n)
	case n.parent.name == "Results" || n.parent.name == "InnerResults":
		id, err = cmp.Or(n.attr("testId"), n.around(n.name, "testId")), r.result(n)
	case n.name == "TestMethod":
		err = r.define(n.parent.attr("id"), n.attr("className"))
	case n.name == "RunInfo":
		err = r.runInfo(n)
	case n.name == "Counters" && n.parent.name == "ResultSummary":
		r.claimed += n.claimed("failed", "error", "timeout", "aborted")
	case n.name == "ResultSummary":
		r.outcome = n.attr("outcome")
	}
	for len(r.testIDs) < len(r.batch.results)-r.from {
		r.testIDs = append(r.testIDs, id)
	}
	return err
}

// endRun records what the run's outcome tells and nothing in it has. A failed test
// explains a failed run, but not one that was stopped.
func (r *trxReader) endRun(root *node) error {
	switch {
	case slices.Contains([]string{"aborted", "timeout", "disconnected"}, strings.ToLower(r.outcome)) && !r.stopped:
		return r.batch.addRunError("", flake.IncompleteRun, failure("the run's outcome is "+r.outcome, ""))
	case isTRXFailure(r.outcome) && !root.failed:
		return r.batch.addRunError("", flake.SetupError, failure(r.exit, ""))
	default:
		return r.batch.checkCount(r.claimed, r.failures)
	}
}

func isTRXFailure(outcome string) bool {
	return outcome != "" && slices.Contains(trxOutcomes.failed, strings.ToLower(outcome))
}

func (r *trxReader) define(id, class string) error {
	if len(r.classes) == maxRecords {
		return tooManyRecords()
	}
	if at := assemblyAfterClass.FindStringIndex(class); at != nil {
		class = class[:at[0]]
	}
	r.classes[id] = class
	return nil
}

// assemblyAfterClass matches what MSTest adds to a class's name, which changes with each version.
var assemblyAfterClass = lazy.Compile(`, [\w.-]+(?:, Version=.*)?$`)

func (r *trxReader) result(n *node) error {
	outcome, err := trxOutcomes.outcome(n.attr("outcome"))
	if err != nil {
		return err
	}
	switch word := strings.ToLower(n.attr("outcome")); {
	case outcome == flake.Failed, word == "notrunnable":
		r.failures++
	case word == "pending":
		r.batch.notRun(n.attr("testName"))
	case word == "passedbutrunaborted":
		r.batch.stopped("the run was aborted")
	}
	output := n.child("Output")
	attempt := newAttempt(outcome, parseTimeSpan(n.attr("duration")),
		output.text("ErrorInfo", "Message"), output.text("ErrorInfo", "StackTrace"), output.text("StdOut"), output.text("StdErr"))
	result := newResult("", n.attr("testName"), attempt)
	hasRows := r.parent == n
	r.parent = n.parent.parent
	if hasRows { // its rows are the tests, and it matters only if they do not explain its failure
		if outcome != flake.Failed || n.failed {
			return nil
		}
		result = runError("", result.Name, flake.SetupError, failure(cmp.Or(attempt.Message, unexplained), attempt.Output))
	}
	if outcome == flake.Failed {
		n.markFailed()
	}
	if strings.EqualFold(n.attr("outcome"), "NotRunnable") {
		n.markFailed()
		if err := r.batch.addUnrunnable("", result.Name, attempt.Message); err != nil {
			return err
		}
	}
	return r.batch.addTest(result)
}

// runInfo reads a message about the run. Some adapters log each failed test there too.
func (r *trxReader) runInfo(n *node) error {
	text, kind := n.text("Text"), flake.SetupError
	switch first := flake.FirstLine(text); {
	case !isTRXFailure(n.attr("outcome")), strings.HasPrefix(text, "[xUnit.net") && strings.HasSuffix(text, "[FAIL]"):
		return nil
	case strings.HasPrefix(first, "Exit code indicates failure"):
		r.exit = text
		return nil
	case strings.Contains(first, "aborted") || strings.Contains(first, "canceled") || n.attr("outcome") != "Error":
		kind, r.stopped = flake.IncompleteRun, true
	}
	n.markFailed()
	return r.batch.addRunError("", kind, failure(text, ""))
}

// parseTimeSpan reads .NET's [days.]hours:minutes:seconds.
func parseTimeSpan(text string) time.Duration {
	parts := strings.Split(strings.TrimSpace(text), ":")
	if len(parts) != 3 {
		return flake.NoDuration
	}
	days, hours, ok := strings.Cut(parts[0], ".")
	if !ok {
		days, hours = "0", days
	}
	total := 0.0
	for i, part := range []string{days, hours, parts[1], parts[2]} {
		value, ok := parseSeconds(part)
		if !ok {
			return flake.NoDuration
		}
		total += value.Seconds() * []float64{86400, 3600, 60, 1}[i]
	}
	return fromSeconds(total)
}
