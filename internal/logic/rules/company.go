package rules

import (
	"iter"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
)

// company is the tests that have failed often enough, though not as one of a crowd, to fail together with another.
type company struct {
	companions []companion
	failedIn   map[cell][]int // the indexes of companions
}

// companion has, by env, the runs in which a test ran and those in which it failed.
type companion struct {
	test        flake.Test
	ran, failed map[string][]int32
}

func newCompany(w *flake.Window) company {
	all := company{failedIn: map[cell][]int{}}
	histories := slices.Concat(w.Histories, w.Beside)
	slices.SortFunc(histories, func(a, b flake.History) int { return a.Test.Compare(b.Test) })
	for _, h := range histories {
		failures := filter(w.FailuresOf(&h), func(c flake.Chain) bool { p := point{Chain: &c}; return p.hasFailure() && !p.inCrowd() })
		if len(failures) < FewestCoincidences {
			continue
		}
		for _, c := range failures {
			all.failedIn[cell{c.Run, c.Env}] = append(all.failedIn[cell{c.Run, c.Env}], len(all.companions))
		}
		all.companions = append(all.companions, companion{h.Test, runsByEnv(w.PlacesOf(&h)), runsByEnv(w.PlacesOf(&flake.History{Chains: failures}))})
	}
	return all
}

func runsByEnv(places iter.Seq2[int, string]) map[string][]int32 {
	runs := map[string][]int32{}
	for run, env := range places {
		runs[env] = append(runs[env], int32(run))
	}
	return runs
}

// rate is how often it failed in an env, from one run to another.
func (c companion) rate(env string, first, last int) float64 {
	count := func(runs []int32) int {
		from, _ := slices.BinarySearch(runs, int32(first))
		to, _ := slices.BinarySearch(runs, int32(last+1))
		return to - from
	}
	return float64(count(c.failed[env])) / float64(max(1, count(c.ran[env])))
}

// byCompany looks for a test that fails in the same jobs as this one flakes. Its
// usual rate is taken in the same env, over the time that this one has flaked.
func (j *judgement) byCompany(company func() company) {
	onsets := j.record.onsets()
	if len(onsets) < FewestCoincidences {
		return
	}
	together := make([]int, len(company().companions))
	for _, p := range onsets {
		for _, i := range company().failedIn[cell{p.Run, p.Env}] {
			together[i]++
		}
	}
	byEnv, least := groups(onsets, envOf), factorChance/float64(max(j.window.Failing, len(j.window.Histories)+len(j.window.Beside)))
	var name string
	var times int
	var usually float64
	for i, other := range company().companions {
		if together[i] < FewestCoincidences || other.test == j.Test {
			continue
		}
		share := 0.0
		for _, inEnv := range byEnv {
			share += other.rate(inEnv[0].Env, onsets[0].Run, last(onsets).Run) * float64(len(inEnv)) / float64(len(onsets))
		}
		if chance := binomialTail(len(onsets), together[i], min(share, 1)); chance < least {
			least, name, times, usually = chance, other.test.String(), together[i], share
		}
	}
	if times > 0 {
		j.citeCorrelation(flake.ByCoFailure, []string{name}, "%d of %d separate flakes came with a failure of %s, against %s of jobs.",
			times, len(onsets), flake.Clip(name, 200), flake.Percent(usually))
	}
}
