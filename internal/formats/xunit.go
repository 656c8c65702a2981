package formats

import (
	"bufio"
	"cmp"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

var (
	xunitOutcomes = vocabulary{passed: []string{"pass"}, failed: []string{"fail"}, skipped: []string{"skip", "notrun"}}
	xunitDialect  = xmlDialect{
		names: []string{"name", "type"},
		lists: []string{"assemblies", "assembly", "collection", "class", "errors"},
		parts: []string{"failure", "reason", "message", "stack-trace", "output"},
	}
)

// readXUnit reads xUnit.net's own XML, from version 1 to 3. It has no retries.
func readXUnit(b *Batch, in *bufio.Reader, kept *keeper) error {
	from, assemblyFrom := len(b.results), len(b.results)
	err := walkTree(in, kept, xunitDialect, func(n *node) error {
		switch {
		case n.name == "test":
			return addXUnitTest(b, n)
		case n.name == "error", n.name == "class" && n.child("failure") != nil: // a clean-up failed, or the runner did
			kind := flake.SetupError
			if n.attr("type") == "fatal" {
				kind = flake.IncompleteRun
			}
			return b.addRunError(assemblyName(cmp.Or(n.attr("name"), n.around("assembly", "name"))), kind, xunitFailure(n, flake.NoDuration))
		case n.name == "assembly":
			err := b.checkCount(n.claimed("failed", "errors"), b.failuresSince(assemblyFrom))
			assemblyFrom = len(b.results)
			return err
		default:
			return nil
		}
	})
	b.fold(from, distinct)
	return err
}

func addXUnitTest(b *Batch, n *node) error {
	outcome, err := xunitOutcomes.outcome(n.attr("result"))
	if err != nil {
		return err
	}
	duration, _ := parseSeconds(n.attr("time")) // a result matters more than its duration
	attempt := newAttempt(outcome, duration, cmp.Or(n.text("reason"), n.text("reason", "message")), "")
	if outcome == flake.Failed {
		attempt = xunitFailure(n, duration)
	}
	class := n.attr("type")
	return b.addTest(newResult(class, cmp.Or(strings.TrimPrefix(n.attr("name"), class+"."), n.attr("method")), attempt))
}

func xunitFailure(n *node, duration time.Duration) flake.Attempt {
	message := n.text("failure", "message")
	if f := n.child("failure"); f != nil {
		message = withType(f.attr("exception-type"), message)
	}
	return newAttempt(flake.Failed, duration, message, n.text("failure", "stack-trace"), n.text("output"))
}
