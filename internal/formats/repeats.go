package formats

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
)

// fold sorts the results from index from on, and hands each group that shares a
// name, in the order read, to resolve. It returns at most as many results.
// Sorting in place finds the groups with no index, which a large report could
// not afford.
func (b *Batch) fold(from int, resolve func(group []flake.Result) []flake.Result) {
	b.results = b.results[:from+len(foldResults(b.results[from:], resolve))]
}

func foldResults(records []flake.Result, resolve func(group []flake.Result) []flake.Result) []flake.Result {
	sort.Sort(byName(records))
	folded := records[:0]
	for len(records) > 0 {
		n := 1
		for n < len(records) && flake.CompareResults(records[0], records[n]) == 0 {
			n++
		}
		group := records[:n]
		if n > 1 {
			group = resolve(group)
		}
		folded, records = append(folded, group...), records[n:]
	}
	return folded
}

// byName sorts records by name and then position. It compares them where they are, as they are large to copy.
type byName []flake.Result

func (r byName) Len() int      { return len(r) }
func (r byName) Swap(i, j int) { r[i], r[j] = r[j], r[i] }

func (r byName) Less(i, j int) bool {
	if order := strings.Compare(r[i].Suite, r[j].Suite); order != 0 {
		return order < 0
	}
	return cmp.Or(strings.Compare(r[i].Name, r[j].Name), cmp.Compare(r[i].Position, r[j].Position)) < 0
}

// retried folds records that are one test's attempts, in order.
func retried(group []flake.Result) []flake.Result {
	return join(group, flake.Outcome.Then)
}

// repeated folds records of a test that ran several times whatever its result,
// as with `go test -count`. Any failure fails it, and the attempts are kept.
func repeated(group []flake.Result) []flake.Result {
	return join(group, flake.Outcome.Worse)
}

func join(group []flake.Result, combine func(flake.Outcome, flake.Outcome) flake.Outcome) []flake.Result {
	if !slices.ContainsFunc(group, flake.Result.HasFailure) {
		return worst(group)
	}
	chain := group[0]
	chain.Attempts = slices.Clone(chain.Chain())
	for _, next := range group[1:] {
		chain.Attempts = append(chain.Attempts, next.Chain()...)
		chain.Outcome = combine(chain.Outcome, next.Outcome)
		chain.Duration = next.Duration
		chain.RunError = max(chain.RunError, next.RunError)
	}
	return []flake.Result{chain}
}

// worst folds records that may be different tests. The worst one stands alone, so that
// another's pass is not taken for a recovery. It takes on the errors of other failures,
// so that a familiar one cannot hide them.
func worst(group []flake.Result) []flake.Result {
	kept := 0
	for i, r := range group {
		if group[kept].Outcome.Worse(r.Outcome) != group[kept].Outcome {
			kept = i
		}
	}
	var failures []flake.Attempt
	for _, r := range group {
		if r.Outcome == flake.Failed && r.Attempts[len(r.Attempts)-1].Outcome == flake.Failed {
			failures = append(failures, r.Attempts[len(r.Attempts)-1])
		}
	}
	if r := &group[kept]; len(failures) > 1 && r.Attempts[len(r.Attempts)-1] == failures[0] {
		r.Attempts[len(r.Attempts)-1] = sameAttempt(failures)
	}
	return group[kept : kept+1]
}

// numbered tells apart different tests that share a title.
func numbered(group []flake.Result) []flake.Result {
	for i := 1; i < len(group); i++ {
		group[i].Name = flake.Numbered(group[i].Name, i+1)
	}
	return group
}
