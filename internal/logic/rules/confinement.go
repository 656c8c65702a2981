package rules

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/inquest-ci/inquest/internal/flake"
)

// place is some envs, or one value of a tag.
type place struct {
	factor flake.Factor
	values []string
	// name fits in a one-line reason; detail is for the evidence.
	name, detail string
	results      int
	holds        func(point) bool
}

// confinement finds a place that holds all of a test's flakes, where chance
// would not have put them, allowing for how many places could have been picked.
func confinement(r *record) (place, bool) {
	all := r.results()
	// Failures in a row are not independent, so each streak counts once.
	events := max(len(r.lone)+countOf(r.proofs, point.flaked), len(r.proofs))
	beyondChance := func(results int, logChoices float64) bool {
		share := float64(results) / float64(len(all))
		const largestPlace = 0.7 // nearly everywhere is no place to start looking
		return share <= largestPlace && float64(events)*math.Log(share)+logChoices < math.Log(patternChance)
	}

	envs := distinct(r.flakes, envOf)
	inThose := func(p point) bool { return slices.Contains(envs, p.Env) }
	inEnvs := countOf(all, inThose)
	if beyondChance(inEnvs, combin.LogGeneralizedBinomial(float64(len(distinct(all, envOf))), float64(len(envs)))) {
		return place{flake.ByEnv, envs, "in " + someEnvs(envs, len(distinct(all, envOf))), "in " + envList(envs), inEnvs, inThose}, true
	}

	tags := r.flakes[0].Tags
	for _, name := range slices.Sorted(maps.Keys(tags)) {
		valueOf := func(p point) string { return p.Tags[name] }
		if name == flake.PackagesTag || len(distinct(r.flakes, valueOf)) > 1 {
			continue
		}
		// A result without the tag may have had the same value.
		hasValue := func(p point) bool { return valueOf(p) == tags[name] || valueOf(p) == "" }
		tagged := countOf(all, hasValue)
		if beyondChance(tagged, math.Log(float64(len(tags)*len(distinct(all, valueOf))))) {
			with := "with " + name + "=" + tags[name]
			return place{flake.ByTag, []string{name + "=" + tags[name]}, with, with, tagged, hasValue}, true
		}
	}
	return place{}, false
}
