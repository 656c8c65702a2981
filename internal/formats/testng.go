package formats

import (
	"bufio"
	"cmp"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
)

var (
	testNGOutcomes = vocabulary{passed: []string{"pass"}, failed: []string{"fail", "success_percentage_failure"}, skipped: []string{"skip"}}
	testNGDialect  = xmlDialect{
		names: []string{"name"},
		lists: []string{"testng-results", "suite", "test", "class"},
		parts: []string{"params", "param", "value", "exception", "message", "full-stacktrace", "short-stacktrace"},
	}
	// noArguments matches the trace of a data provider that failed, or is missing.
	noArguments = lazy.Compile(`org\.testng\.internal\.(?:\w+\.)*(?:invokeDataProvider|handleParameters)\(`)
)

// testNGReader reads testng-results.xml.
type testNGReader struct {
	batch *Batch
	// failures counts the failed calls.
	failures int
	// calls are those of the open class, which wait there for their retries.
	calls []testNGCall
	// contexts has each record's <suite> and <test>, which may run a class again with other settings.
	contexts [][2]string
}

// testNGCall is one invocation of a test method.
type testNGCall struct {
	method, arguments string
	retried           bool
	attempts          []flake.Attempt
}

func readTestNG(b *Batch, in *bufio.Reader, kept *keeper) error {
	r, from, first := &testNGReader{batch: b}, len(b.results), b.records
	if err := walkTree(in, kept, testNGDialect, r.closed); err != nil {
		return err
	}
	b.fold(from, func(group []flake.Result) []flake.Result {
		context := func(record flake.Result) string { return joinTitles(r.contexts[record.Position-first][:]...) }
		if slices.ContainsFunc(group, func(record flake.Result) bool { return context(record) != context(group[0]) }) {
			for i, record := range group {
				group[i].Name = cleanName(record.Name + " [" + context(record) + "]")
			}
		}
		return foldResults(group, distinct)
	})
	return nil
}

func (r *testNGReader) closed(n *node) error {
	switch {
	case n.name == "test-method":
		return r.method(n)
	case n.name == "class":
		return r.endClass(n)
	case n.parent == nil:
		if err := r.endClass(n); err != nil || n.claimed("failed") <= r.failures {
			return err
		}
		return r.add(n, uncounted(n.claimed("failed")-r.failures))
	default:
		return nil
	}
}

func (r *testNGReader) add(n *node, result flake.Result) error {
	r.contexts = append(r.contexts, [2]string{n.around("suite", "name"), n.around("test", "name")})
	return r.batch.addTest(result)
}

func (r *testNGReader) method(n *node) error {
	outcome, err := testNGOutcomes.outcome(n.attr("status"))
	if err != nil {
		return err
	}
	call := testNGCall{method: n.attr("name"), arguments: testNGArguments(n), retried: n.attr("retried") == "true"}
	if call.retried { // it is written as a skip
		outcome = flake.Failed
	}
	var message string
	exception := n.child("exception")
	if exception != nil {
		message = withType(exception.attr("class"), exception.text("message"))
	}
	trace := cmp.Or(exception.text("full-stacktrace"), exception.text("short-stacktrace"))
	attempt := newAttempt(outcome, parseMilliseconds(n.attr("duration-ms")), message, trace)
	if outcome == flake.Failed {
		r.failures++
	}

	switch {
	case n.attr("is-config") == "true" && outcome == flake.Failed:
		return r.add(n, runError(n.around("class", "name"), call.method, flake.SetupError, attempt))
	case n.attr("is-config") == "true":
		return nil
	case outcome == flake.Skipped && afterFailure.MatchString(message):
		r.batch.notRun(call.method)
	case outcome == flake.Skipped && noArguments.MatchString(trace) && !strings.Contains(trace, "SkipException"):
		if err := r.add(n, runError(n.around("class", "name"), "(suite)", flake.CollectionError, failure(call.method+" could not be run: "+message, trace))); err != nil {
			return err
		}
	}
	if len(r.calls) == maxRecords {
		return tooManyRecords()
	}
	call.attempts = []flake.Attempt{attempt}
	r.calls = append(r.calls, call)
	return nil
}

func testNGArguments(method *node) string {
	params := method.child("params")
	if params == nil || len(params.children) == 0 {
		return ""
	}
	values := make([]string, len(params.children))
	for i, param := range params.children {
		values[i] = param.text("value")
	}
	return "[" + strings.Join(values, ", ") + "]"
}

// endClass joins each retried call to its retry. That is the next call with its
// arguments, since rows can run in parallel. Where arguments do not print the same
// way twice, it is the next call of the method.
func (r *testNGReader) endClass(n *node) error {
	calls := joinRetried(r.calls, func(c testNGCall) string { return c.method + withoutAddresses(c.arguments) })
	calls = joinRetried(calls, func(c testNGCall) string { return c.method })
	r.calls = nil
	for _, c := range calls {
		if err := r.add(n, newResult(n.attr("name"), c.method+c.arguments, c.attempts...)); err != nil {
			return err
		}
	}
	return nil
}

// joinRetried moves the attempts of each retried call to the next call with the same key.
func joinRetried(calls []testNGCall, key func(testNGCall) string) []testNGCall {
	waiting := map[string]int{}
	for i, c := range calls {
		k := key(c)
		if earlier, ok := waiting[k]; ok {
			calls[i].attempts, calls[earlier].attempts = append(calls[earlier].attempts, c.attempts...), nil
			delete(waiting, k)
		}
		if c.retried {
			waiting[k] = i
		}
	}
	return slices.DeleteFunc(calls, func(c testNGCall) bool { return c.attempts == nil })
}
