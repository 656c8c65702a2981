package golang

import (
	"math/rand"
	"slices"

	"github.com/inquest-ci/inquest/internal/repo/repair"
)

// seedFor finds the -shuffle seed that runs some of a package's tests in an order.
// That flag is Go's only say in the order: it permutes all of the tests, and -run
// then picks from them. A seed for an exact order of more than a few cannot be
// found, so then any will do that keeps the last test last.
func seedFor(all, wanted []string, t repair.TestRun) (seed int64, shuffled bool) {
	if t.Shuffle {
		return t.Seed, true
	}
	isWanted := map[string]bool{}
	for _, name := range wanted {
		isWanted[name] = true
	}
	only := func(order []string) []string {
		return slices.DeleteFunc(order, func(name string) bool { return !isWanted[name] })
	}
	if slices.Equal(only(slices.Clone(all)), wanted) || len(only(slices.Clone(all))) < len(wanted) { // a patch may have removed one
		return 0, false
	}
	if slices.Equal(only(shuffle(all, t.Seed)), wanted) {
		return t.Seed, true
	}

	const fewEnough, tries = 5, 50_000
	for seed = t.Seed + 1; seed < t.Seed+tries; seed++ {
		order := only(shuffle(all, seed))
		if slices.Equal(order, wanted) || len(wanted) > fewEnough && order[len(order)-1] == wanted[len(wanted)-1] {
			break
		}
	}
	return seed, true
}

// shuffle does as package testing does.
func shuffle(tests []string, seed int64) []string {
	order := slices.Clone(tests)
	rand.New(rand.NewSource(seed)).Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	return order
}
