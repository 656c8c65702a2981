package rules

import (
	"slices"
	"sync"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/signature"
)

// RelatedTests is how many tests a window needs for each of LoneSignatures: those
// that last failed with it before the run.
const RelatedTests = 20

// LoneSignatures returns the errors of a run for which Decide
// wants to know whether other tests flake with them.
func LoneSignatures(w *flake.Window, runID string) []string {
	index := indexOf(w, runID)
	if index < 0 {
		return nil
	}
	signatures := slices.Concat(mapHistories(w, func(h *flake.History) []string {
		if run := pointsIn(w, h, index); failedAlone(run) {
			return []string{filter(run, point.hasFailure)[0].signature()}
		}
		return nil
	})...)
	slices.Sort(signatures)
	return slices.Compact(signatures)
}

// failedAlone reports whether a test failed in just one env of a run, passed in two
// or more others, and had an error that nothing else in its job had.
func failedAlone(run []point) bool {
	const otherEnvs = 2
	failures := filter(run, point.hasFailure)
	return len(run) > otherEnvs && len(failures) == 1 && failures[0].peers() == 1 && failures[0].signature() != ""
}

// otherTest is what a decision needs to know of a test other than its own.
type otherTest struct {
	signatures map[string]bool // of its earlier failures
	// flakesWith is empty unless it is known to flake.
	flakesWith func() *signature.Known
}

func (c *runContext) other(h *flake.History) *otherTest {
	if c.others[h] != nil {
		return c.others[h]
	}
	other := &otherTest{signatures: map[string]bool{}, flakesWith: sync.OnceValue(func() *signature.Known {
		if r := c.timelineOf(h).record(); r.established() {
			return new(r.errors) // a copy, so that the record's passes can be freed
		}
		return new(signature.Known)
	})}
	for _, chain := range c.window.FailuresOf(h) {
		if chain.Run < c.index {
			other.signatures[point{Chain: &chain}.signature()] = true
		}
	}
	c.others[h] = other
	return other
}

// otherFlake finds another test that is known to flake with the errors of a failure.
func (c *runContext) otherFlake(test flake.Test, failure flake.Link) (flake.Test, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, histories := range [][]flake.History{c.window.Related, c.window.Histories} {
		for i := range histories {
			h := &histories[i]
			if h.Test != test && !h.Test.RunError && c.other(h).signatures[failure.Signature] && c.other(h).flakesWith().Has(signature.InAnyTest(failure)) && !hasRuledReal(h, failure) {
				return h.Test, true
			}
		}
	}
	return flake.Test{}, false
}
