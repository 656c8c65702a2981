package rules

import (
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/signature"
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
	var signatures []string
	for i := range w.Histories {
		if run := pointsIn(w, &w.Histories[i], index); failedAlone(run) {
			signatures = append(signatures, filter(run, point.hasFailure)[0].signature())
		}
	}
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

// otherFlake finds another test that is known to flake with the errors of a failure.
func (c *runContext) otherFlake(test flake.Test, failure flake.Link) (flake.Test, bool) {
	for _, histories := range [][]flake.History{c.window.Related, c.window.Histories} {
		for i := range histories {
			h := &histories[i]
			if h.Test == test || h.Test.RunError || !slices.ContainsFunc(h.Chains, func(chain flake.Chain) bool {
				return chain.Run < c.index && point{Chain: &chain}.signature() == failure.Signature
			}) {
				continue
			}
			if c.others[h] == nil {
				c.others[h] = c.timelineOf(h).record()
			}
			if r := c.others[h]; r.errors.Has(signature.InAnyTest(failure)) && r.established() {
				return h.Test, true
			}
		}
	}
	return flake.Test{}, false
}
