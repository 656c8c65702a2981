package formats

import (
	"bufio"
	"cmp"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
)

// nunitOutcomes has the words of versions 3 and 2.
var nunitOutcomes = vocabulary{
	passed:  []string{"passed", "success"},
	failed:  []string{"failed", "failure", "error", "cancelled"},
	skipped: []string{"skipped", "inconclusive", "ignored", "notrunnable", "warning"},
}

var nunitDialect = xmlDialect{
	names: []string{"name", "fullname", "classname"},
	lists: []string{"test-run", "test-results", "test-suite", "results"},
	parts: []string{"failure", "reason", "message", "stack-trace", "output"},
}

// readNUnit reads NUnit 2 and 3, and the tools that write their formats, such as
// Pester and Unity. NUnit writes only the last attempt of a retried test.
func readNUnit(b *Batch, in *bufio.Reader, kept *keeper) error {
	from, rootFrom := len(b.results), len(b.results)
	err := walkTree(in, kept, nunitDialect, func(n *node) (err error) {
		switch n.name {
		case "test-case":
			err = addNUnitCase(b, n)
		case "test-suite", "test-run":
			err = addNUnitSuite(b, n)
		}
		if err == nil && n.parent == nil {
			err = b.checkCount(n.claimed("failed", "failures", "errors"), b.failuresSince(rootFrom))
			rootFrom = len(b.results)
		}
		return err
	})
	b.fold(from, distinct)
	return err
}

func nunitAttempt(n *node) (flake.Attempt, error) {
	word, _, _ := strings.Cut(n.attr("result"), "(") // Unity writes Failed(Child)
	switch {
	case word != "":
	case strings.EqualFold(n.attr("executed"), "false"): // before 2.5, there are only these flags
		word = "skipped"
	case strings.EqualFold(n.attr("success"), "false"):
		word = "failed"
	case strings.EqualFold(n.attr("executed"), "true"), strings.EqualFold(n.attr("success"), "true"):
		word = "passed"
	}
	word, _, _ = strings.Cut(word, ":") // and Skipped:Ignored
	outcome, err := nunitOutcomes.outcome(word)
	duration, _ := parseSeconds(cmp.Or(n.attr("duration"), n.attr("time"))) // a result matters more than its duration
	return newAttempt(outcome, duration, cmp.Or(n.text("failure", "message"), n.text("reason", "message")), n.text("failure", "stack-trace"), n.text("output")), err
}

func addNUnitCase(b *Batch, n *node) error {
	attempt, err := nunitAttempt(n)
	if err != nil {
		return err
	}
	if attempt.Outcome == flake.Failed {
		n.markFailed()
	}
	if n.attr("label") == "Cancelled" || n.attr("result") == "Cancelled" {
		b.stopped("NUnit cancelled " + flake.Clip(n.attr("name"), 300))
	}

	// Unlike classname, the full name has a fixture's arguments.
	name := n.attr("name")
	suite, ok := strings.CutSuffix(n.attr("fullname"), "."+name)
	switch {
	case ok:
	case n.has("fullname") || n.has("classname"):
		suite = cmp.Or(n.attr("classname"), n.around("test-suite", "fullname"))
	default: // version 2 has the full name alone
		suite, name = splitMember(name)
		suite = cmp.Or(suite, assemblyName(n.around("test-suite", "name")))
	}
	if attempt.Outcome == flake.Skipped && (n.attr("result") == "NotRunnable" || n.attr("runstate") == "NotRunnable" || n.attr("label") == "Invalid") {
		n.markFailed()
		if err := b.addUnrunnable(suite, name, attempt.Message); err != nil {
			return err
		}
	}
	return b.addTest(newResult(suite, name, attempt))
}

// addNUnitSuite records a suite's own failure: one in its set-up or teardown, or
// one that nothing in it explains.
func addNUnitSuite(b *Batch, n *node) error {
	attempt, _ := nunitAttempt(n) // a suite need not have an outcome
	site := n.attr("site")
	own := site == "SetUp" || site == "TearDown" || strings.Contains(attempt.Message, "TearDown : ") && site != "Parent"
	if !n.has("result") && n.child("failure") == nil { // before 2.5, an ignored test made its suite no success
		return nil
	}
	if attempt.Outcome != flake.Failed || !own && (n.failed || site == "Parent") {
		return nil
	}
	n.markFailed()
	kind := flake.SetupError
	if n.attr("label") == "Invalid" {
		kind = flake.CollectionError
	}
	return b.addRunError(nunitScope(n), kind, attempt)
}

// nunitScope is what the suites of the tests in a suite start with.
func nunitScope(n *node) string {
	name := cmp.Or(n.attr("fullname"), n.attr("name"))
	if n.has("fullname") && n.attr("type") != "Assembly" {
		return name
	}
	for outer := n.parent; outer != nil && n.attr("type") == "TestFixture"; outer = outer.parent {
		if outer.attr("type") == "Namespace" {
			name = outer.attr("name") + "." + name
		}
	}
	return assemblyName(name)
}

// splitMember splits a .NET name at its last dot that is not among arguments.
func splitMember(full string) (class, member string) {
	at, depth, quoted := -1, 0, false
	for i := 0; i < len(full)-1; i++ {
		switch c := full[i]; {
		case quoted && c == '\\':
			i++
		case c == '"' && depth > 0:
			quoted = !quoted
		case quoted:
		case c == '(' || c == '<':
			depth++
		case c == ')' || c == '>':
			depth--
		case c == '.' && depth == 0 && full[i+1] != ' ':
			at = i
		}
	}
	return full[:max(0, at)], full[at+1:]
}
