package rules

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/combin"
)

// place is some envs, or one value of a tag.
type place struct {
	name    string
	results int
}

// confinement finds a place that holds all of a test's flakes, where chance
// would not have put them, allowing for how many places could have been picked.
func confinement(r *record) (place, bool) {
	all := slices.Concat(r.flakes, r.passes)
	// Failures in a row are not independent, so each streak counts once.
	events := max(len(r.lone)+len(filter(r.proofs, point.flaked)), len(r.proofs))
	beyondChance := func(results int, logChoices float64) bool {
		share := float64(results) / float64(len(all))
		return float64(events)*math.Log(share)+logChoices < math.Log(patternChance)
	}

	envs := distinct(r.flakes, envOf)
	inEnvs := len(filter(all, func(p point) bool { return slices.Contains(envs, p.Env) }))
	if beyondChance(inEnvs, combin.LogGeneralizedBinomial(float64(len(distinct(all, envOf))), float64(len(envs)))) {
		return place{"in " + envList(envs), inEnvs}, true
	}

	tags := r.flakes[0].Tags
	for _, name := range slices.Sorted(maps.Keys(tags)) {
		valueOf := func(p point) string { return p.Tags[name] }
		if len(distinct(r.flakes, valueOf)) > 1 {
			continue
		}
		// A result without the tag may have had the same value.
		tagged := len(filter(all, func(p point) bool { return valueOf(p) == tags[name] || valueOf(p) == "" }))
		if beyondChance(tagged, math.Log(float64(len(tags)*len(distinct(all, valueOf))))) {
			return place{"with " + name + "=" + tags[name], tagged}, true
		}
	}
	return place{}, false
}
