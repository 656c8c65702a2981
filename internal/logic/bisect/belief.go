package bisect

import (
	"cmp"
	"math"
	"slices"
)

// Belief is what a search's runs show.
type Belief struct {
	// First and Last bound the likeliest culprit. They differ if the commits before it cannot be
	// run, and are zero if it is likeliest that nothing changed.
	First, Last int
	Chance      float64
	// Next is the commit to run next, or -1 if no run could tell more.
	Next int
}

// rates is one guess at how often the test fails before the culprit and from it on.
type rates struct {
	before, after, prior float64
	// logs are of the chances of a failure and of a pass, before and then after.
	logs [4]float64
}

// Many tests never fail until they break, and most breaks fail every time. A change must at
// least triple the odds of a failure, or no number of runs could show that there was none.
var changed, unchanged = func() (changed, unchanged []rates) {
	const leastChange, chanceOfNone = 3, 0.1
	grid := []float64{0, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 1}
	weight := func(rate float64) float64 { return cmp.Or(map[float64]float64{0: 1.5, 1: 4}[rate], 1) }
	guess := func(before, after, prior float64) rates {
		return rates{before, after, prior, [4]float64{math.Log(before), math.Log(1 - before), math.Log(after), math.Log(1 - after)}}
	}
	for _, before := range grid {
		for _, after := range grid {
			if after > before && after >= 0.05 && after*(1-before) >= leastChange*before*(1-after) {
				changed = append(changed, guess(before, after, weight(before)*weight(after)))
			}
		}
		unchanged = append(unchanged, guess(before, before, weight(before)))
	}
	return scaled(changed, 1-chanceOfNone), scaled(unchanged, chanceOfNone)
}()

func scaled(guesses []rates, total float64) []rates {
	sum := 0.0
	for _, g := range guesses {
		sum += g.prior
	}
	for i := range guesses {
		guesses[i].prior *= total / sum
	}
	return guesses
}

// hypothesis is that one commit is the culprit, or that none is.
type hypothesis struct {
	// weight is a logarithm until all are known, and then a chance.
	weight float64
	// before and after are the rates that it expects.
	before, after float64
}

// weigh sums over some guesses, given the failures and passes before a commit and from it on.
func weigh(guesses []rates, counts [4]int) (h hypothesis) {
	logs := make([]float64, len(guesses))
	for i, g := range guesses {
		for j, n := range counts {
			if n > 0 { // a chance of zero does not count against what has not happened
				logs[i] += float64(n) * g.logs[j]
			}
		}
	}
	most, sum := slices.Max(logs), 0.0
	for i, g := range guesses {
		w := g.prior * math.Exp(logs[i]-most)
		sum, h.before, h.after = sum+w, h.before+w*g.before, h.after+w*g.after
	}
	return hypothesis{most + math.Log(sum), h.before / sum, h.after / sum}
}

// hypotheses has one for each commit as the culprit. The good commit's is that there is none.
func (s Search) hypotheses() []hypothesis {
	runs, failures := s.Total()
	counts := [4]int{0, 0, failures, runs - failures}
	all := []hypothesis{weigh(unchanged, counts)}
	for i, t := range s[:len(s)-1] {
		if i > 0 && t.Runs == 0 { // the runs on each side are the same
			all = append(all, all[i])
			continue
		}
		passes := t.Runs - t.Failures
		counts = [4]int{counts[0] + t.Failures, counts[1] + passes, counts[2] - t.Failures, counts[3] - passes}
		h := weigh(changed, counts)
		h.weight -= math.Log(float64(len(s) - 1))
		all = append(all, h)
	}
	most, sum := math.Inf(-1), 0.0
	for _, h := range all {
		most = max(most, h.weight)
	}
	for _, h := range all {
		sum += math.Exp(h.weight - most)
	}
	for i, h := range all {
		all[i].weight = math.Exp(h.weight-most) / sum
	}
	return all
}

// Believe says what the runs show.
func (s Search) Believe() (b Belief) {
	if _, first := s.edge(); first > 0 && !s[first].Unrunnable {
		if b = s[first:].Believe(); b.Last > 0 {
			b.First, b.Last = first+b.First, first+b.Last
		}
		return b
	}
	all := s.hypotheses()
	first, chance := 0, 0.0
	for i, h := range all {
		if chance += h.weight; s[i].Unrunnable {
			continue
		}
		if chance > b.Chance {
			b.First, b.Last, b.Chance = first, i, chance
		}
		first, chance = i+1, 0
	}
	b.Next = s.mostTelling(all)
	return b
}

// mostTelling returns the commit whose result has the most mutual information with the culprit.
func (s Search) mostTelling(all []hypothesis) int {
	var fails, doubt float64 // the chance that a run fails, and its entropy once the culprit is known
	for _, h := range all {
		fails, doubt = fails+h.weight*h.before, doubt+h.weight*entropy(h.before)
	}
	best, most := -1, 1e-12
	for i, h := range all {
		fails, doubt = fails+h.weight*(h.after-h.before), doubt+h.weight*(entropy(h.after)-entropy(h.before))
		if gain := entropy(fails) - doubt; gain > most && !s[i].Unrunnable {
			best, most = i, gain
		}
	}
	return best
}

func entropy(p float64) float64 {
	if p <= 0 || p >= 1 {
		return 0
	}
	return -p*math.Log(p) - (1-p)*math.Log(1-p)
}
