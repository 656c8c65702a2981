package rules

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"

	"github.com/inquest-ci/inquest/internal/flake"
)

// tally is a test's runs, oldest first, each as one of its points.
type tally struct {
	runs []point
	// flaked[i] counts the runs before the i-th in which the test flaked.
	flaked []int
}

// tallyOf counts a run once however many of its envs flaked, since they often do so together.
func tallyOf(results []point) tally {
	t := tally{runs: results, flaked: []int{0}}
	slices.SortStableFunc(t.runs, func(a, b point) int { return a.Run - b.Run }) // a run's flakes stay first
	t.runs = slices.CompactFunc(t.runs, func(a, b point) bool { return a.Run == b.Run })
	for i, p := range t.runs {
		if t.flaked = append(t.flaked, t.flaked[i]); p.hasFailure() {
			t.flaked[i+1]++
		}
	}
	return t
}

func (t tally) rate(from, to int) float64 {
	return float64(t.flaked[to]-t.flaked[from]) / float64(to-from)
}

// logChance is that of some runs going as they did, if they share one rate of which nothing is known.
func (t tally) logChance(from, to int) float64 {
	flakes := t.flaked[to] - t.flaked[from]
	return mathext.Lbeta(float64(flakes)+0.5, float64(to-from-flakes)+0.5) - math.Log(math.Pi)
}

// changePoint finds the run from which the rate is higher, and the runs that hold it with a chance of
// 95%. It reports whether a rise somewhere explains the runs far better than one steady rate.
func (t tally) changePoint() (likeliest, earliest, latest int, found bool) {
	n := len(t.runs)
	weights := slices.Repeat([]float64{math.Inf(-1)}, n)
	for i := minCleanResults; i < n; i++ {
		if t.rate(i, n) > t.rate(0, i) && t.flaked[n]-t.flaked[i] >= recurrences {
			weights[i] = t.logChance(0, i) + t.logChance(i, n)
		}
	}
	total := floats.LogSumExp(weights)
	if total-math.Log(float64(n))-t.logChance(0, n) < -math.Log(patternChance) {
		return 0, 0, 0, false
	}
	likeliest, earliest = floats.MaxIdx(weights), -1
	for sum := 0.0; ; latest++ {
		if sum += math.Exp(weights[latest] - total); earliest < 0 && sum >= ordinaryChance/2 {
			earliest = latest
		}
		if sum >= 1-ordinaryChance/2 {
			return likeliest, min(earliest, likeliest), max(latest, likeliest), true
		}
	}
}

// findRise says where a flake's rate jumped, if it did.
func (j *judgement) findRise() {
	if len(j.record.flakes) < recurrences {
		return
	}
	t := tallyOf(filter(j.record.results(), func(p point) bool { // other branches are in the record only if they flaked
		topic := p.run.Topic(j.window.DefaultBranch)
		return (topic == "" || topic == j.timeline.topic) && !p.isOfHunt()
	}))
	if len(t.runs) == 0 {
		return
	}
	at, earliest, latest, found := t.changePoint()
	if !found {
		return
	}
	good, bad := t.runs[earliest-1], t.runs[latest]
	rise := &flake.Rise{
		Since: t.runs[at].run.ID, Before: t.rate(0, at), After: t.rate(at, len(t.runs)),
		LastGoodCommit: good.run.Commit, Commits: []string{},
	}
	for _, p := range t.runs[earliest : latest+1] {
		if p.run.Commit != "" && p.run.Commit != rise.LastGoodCommit && !slices.Contains(rise.Commits, p.run.Commit) {
			rise.Commits = append(rise.Commits, p.run.Commit)
		}
	}
	j.Flakiness.Rise = rise
	jump := fmt.Sprintf("from %s of runs to %s", flake.Percent(rise.Before), flake.Percent(rise.After))
	j.Why += fmt.Sprintf(" Its rate rose %s around %s.", jump, date(t.runs[at]))
	j.cite(flake.EvidenceOnset, &t.runs[at], "Its flakes rose %s, most likely in %s; with a chance of 95%%, after %s and by %s.",
		jump, describeRun(t.runs[at]), describeRun(good), describeRun(bad))
}
