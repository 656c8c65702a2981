package rules

import (
	"cmp"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
)

// WorstFirst orders findings by how soon someone should look at them: by
// verdict, where a flaky test that has really broken leads because people are
// used to ignoring it; then by how widely and how often they fail.
func WorstFirst(a, b flake.Finding) int {
	return cmp.Or(
		first(!a.Has(flake.Retired), !b.Has(flake.Retired)),
		first(a.Has(flake.WasFlaky), b.Has(flake.WasFlaky)),
		cmp.Compare(urgency(a), urgency(b)),
		cmp.Compare(len(b.FailingEnvs), len(a.FailingEnvs)),
		cmp.Compare(b.Failures*max(a.Results, 1), a.Failures*max(b.Results, 1)),
		a.Compare(b.Test),
	)
}

// urgency is the verdict's rank, except that a doubt about a test that passes
// now matters less than a known flake, and one about a test that never ran least.
func urgency(f flake.Finding) int {
	verdicts := flake.Verdicts()
	if f.Verdict == flake.Inconclusive && len(f.Evidence) == 0 {
		return 2 * len(verdicts)
	}
	if f.Verdict == flake.Inconclusive && len(f.FailingEnvs) == 0 {
		return 2*slices.Index(verdicts, flake.Flaky) + 1
	}
	return 2 * slices.Index(verdicts, f.Verdict)
}

// first orders true before false.
func first(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	default:
		return 1
	}
}

// CostliestFirst orders findings by what their flakes have cost: red runs, then minutes of re-runs.
func CostliestFirst(a, b flake.Finding) int {
	x, y := cmp.Or(a.Flakiness, new(flake.Flakiness)), cmp.Or(b.Flakiness, new(flake.Flakiness))
	return cmp.Or(cmp.Compare(y.RedRuns, x.RedRuns), cmp.Compare(y.RerunMinutes, x.RerunMinutes), a.Compare(b.Test))
}
