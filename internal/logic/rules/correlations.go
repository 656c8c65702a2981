package rules

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

const (
	// FewestCoincidences is how often something must go with a test's flakes to be
	// worth weighing.
	FewestCoincidences = 3
	// BesideTests is how many of the tests that fail with one a window needs.
	BesideTests = 20

	// factorChance shares patternChance among the seven factors. Each then shares
	// its part among the values that it tried (Bonferroni), so fewer than one flaky
	// test in a hundred gets a correlation by luck.
	factorChance = patternChance / 7
)

// correlate cites what a flaky test's flakes go with, beyond chance.
func (j *judgement) correlate(others func() company) {
	j.byValue(flake.ByEnv, runOf, "were on %s", func(p point, give valueSink) { give("", cmp.Or(p.Env, "the unnamed env")) })
	j.byValue(flake.ByTag, runOf, "were with %s", func(p point, give valueSink) {
		for name, value := range p.Tags {
			give(name, value)
		}
	})
	// One bad day is one event, however many runs it had.
	j.byValue(flake.ByWeekday, date, "were on a %s (UTC)", func(p point, give valueSink) { give("", p.run.StartedAt.UTC().Weekday().String()) })
	j.byValue(flake.ByPredecessor, runOf, "came right after %s", func(p point, give valueSink) {
		if p.Detail != nil && p.Detail.After != "" {
			give("", p.Detail.After)
		}
	})
	j.byAttempt()
	j.byDuration()
	j.byCompany(others)
}

// citeCorrelation keeps the first that is found of each factor.
func (j *judgement) citeCorrelation(factor flake.Factor, values []string, summary string, args ...any) {
	if slices.ContainsFunc(j.Evidence, func(e flake.Evidence) bool { return e.Factor == factor }) {
		return
	}
	e := evidence(j.ID, flake.EvidenceCorrelation, nil, summary, args...)
	e.ID, e.Factor, e.Values = e.ID+"-"+string(factor), factor, values
	j.Evidence = append(j.Evidence, e)
}

// onsets are the flakes that began a streak. Those that follow are not independent.
func (r *record) onsets() []point {
	onsets := slices.Concat(r.lone, filter(r.proofs, point.flaked))
	slices.SortFunc(onsets, byRun)
	return onsets
}

type valueSink func(name, value string)

// byValue weighs a factor that gives each result some named values. Flakes with
// one value and one unit count once. Except for env itself, a value is set against
// its share of the results in the flake's own env, so that it cannot stand in for one.
func (j *judgement) byValue(factor flake.Factor, unit func(point) string, phrase string, values func(point, valueSink)) {
	type key struct{ env, name, value string }
	stratum := func(p point) string {
		if factor == flake.ByEnv {
			return ""
		}
		return p.Env
	}
	var p point
	results, totals, tried := map[key]int{}, map[key]int{}, map[key]bool{}
	count := func(name, value string) { results[key{stratum(p), name, value}]++ }
	for _, p = range j.record.results() {
		values(p, count)
	}
	for k, n := range results {
		totals[key{k.env, k.name, ""}] += n
		tried[key{"", k.name, k.value}] = true
	}
	events, hits := map[string][]point{}, map[key]int{} // by name; by name and value
	counted := map[key]bool{}
	for _, p := range j.record.onsets() {
		values(p, func(name, value string) {
			if k := (key{unit(p), name, value}); !counted[k] {
				counted[k], events[name] = true, append(events[name], p)
				hits[key{"", name, value}]++
			}
		})
	}

	least, best, bestShare := factorChance/float64(len(tried)), key{}, 0.0
	for _, k := range slices.SortedFunc(maps.Keys(hits), func(a, b key) int { return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.value, b.value)) }) {
		if hits[k] < FewestCoincidences {
			continue
		}
		share := 0.0
		for _, p := range events[k.name] {
			share += float64(results[key{stratum(p), k.name, k.value}]) / float64(totals[key{stratum(p), k.name, ""}])
		}
		share /= float64(len(events[k.name]))
		if chance := binomialTail(len(events[k.name]), hits[k], min(share, 1)); chance < least {
			least, best, bestShare = chance, k, share
		}
	}
	if bestShare > 0 {
		value := best.value
		if best.name != "" {
			value = best.name + "=" + value
		}
		j.citeCorrelation(factor, []string{value}, "%d of %d separate flakes "+phrase+", against %s of its results.",
			hits[best], len(events[best.name]), flake.Clip(value, 200), flake.Percent(bestShare))
	}
}

// byAttempt sets a test's first retries beside its first attempts. A retry that
// always helps points to a cold start; one that seldom does, to the job's state.
func (j *judgement) byAttempt() {
	r := j.record
	retries, failed := 0, 0
	for _, p := range r.flakes {
		if len(p.Links) > 1 && p.Links[0].Outcome == flake.Failed {
			if retries++; p.Links[1].Outcome == flake.Failed {
				failed++
			}
		}
	}
	results := r.resultCount()
	low, high := wilson(len(r.flakes), results)
	const directions, summary = 2, "%d of its %d first retries failed, against %s of its first attempts."
	switch {
	case failed >= FewestCoincidences && binomialTail(retries, failed, high) < factorChance/directions:
		j.citeCorrelation(flake.ByAttempt, []string{"retry"}, summary, failed, retries, percent(len(r.flakes), results))
	case retries-failed >= FewestCoincidences && binomialTail(retries, retries-failed, 1-low) < factorChance/directions:
		j.citeCorrelation(flake.ByAttempt, []string{"first"}, summary, failed, retries, percent(len(r.flakes), results))
	}
}

// byDuration looks for flakes that take far longer, or far less long, than passes
// in their env: outside nine in ten of them, and by a factor of two from the median.
func (j *judgement) byDuration() {
	const oneIn, factor, noticeable, directions = 10, 2, 50 * time.Millisecond, 2
	passes := map[string][]time.Duration{}
	for _, p := range j.record.passes() {
		if p.Detail != nil && p.Detail.Duration >= 0 {
			passes[p.Env] = append(passes[p.Env], p.Detail.Duration)
		}
	}
	for _, durations := range passes {
		slices.Sort(durations)
	}
	var timed, slow, fast int
	for _, p := range j.record.onsets() {
		failure, _ := p.LastFailure()
		usual := passes[p.Env]
		if failure.Duration == 0 || len(usual) < oneIn {
			continue
		}
		timed++
		edge, median := len(usual)/oneIn, usual[len(usual)/2]
		switch took := failure.Duration; {
		case took > usual[len(usual)-edge] && took > factor*median && took > noticeable:
			slow++
		case took < usual[edge-1] && factor*took < median && median > noticeable:
			fast++
		}
	}
	value, words, count := "slower", "over twice", slow
	if fast > slow {
		value, words, count = "faster", "under half", fast
	}
	if count >= FewestCoincidences && binomialTail(timed, count, 1.0/oneIn) < factorChance/directions {
		j.citeCorrelation(flake.ByDuration, []string{value}, "%d of %d separate flakes took %s as long as its median pass.", count, timed, words)
	}
}

// cell is one env of one run.
type cell struct {
	run int
	env string
}
