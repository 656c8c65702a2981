package rules_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/rules"
)

// simulate draws 140 daily runs of two tests in three envs, with every factor
// varying at random. Rate gives the first test's chance to flake in a result.
func simulate(random *rand.Rand, rate func(c flake.Chain, otherFailed bool) float64, alter func(*flake.Chain)) *flake.Window {
	w := results(passes(140), passes(140), passes(140)).window()
	other := flake.History{Test: flake.NewTest("", "cart", "other"), Chains: slices.Clone(w.Histories[0].Chains)}
	for i := range other.Chains {
		c := &w.Histories[0].Chains[i]
		c.Tags = map[string]string{"runner": fmt.Sprint(random.IntN(4)), "redis": fmt.Sprint(c.Run / 50)}
		c.Detail = &flake.Detail{After: fmt.Sprint("test", random.IntN(6)), Duration: time.Duration(random.ExpFloat64() * 1e9)}
		if random.Float64() < 0.1 {
			other.Chains[i].Outcome, other.Chains[i].Links = flake.Failed, []flake.Link{usual}
		}
		if random.Float64() < rate(*c, other.Chains[i].Outcome == flake.Failed) {
			c.Outcome, c.Links = flake.Failed, []flake.Link{usual}
			c.Links[0].Duration = c.Detail.Duration
			alter(c)
		}
	}
	w.Beside = []flake.History{other}
	return w
}

func correlations(w *flake.Window) (found []string) {
	for _, e := range rules.Judge(w, "")[0].Evidence {
		if e.Kind == flake.EvidenceCorrelation {
			found = append(found, string(e.Factor)+" "+e.Values[0])
		}
	}
	return found
}

func TestChanceAloneSeldomGivesACorrelation(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	const trials = 400
	lucky := 0
	for range trials {
		if len(correlations(simulate(random, func(flake.Chain, bool) float64 { return 0.06 }, func(*flake.Chain) {}))) > 0 {
			lucky++
		}
	}
	if lucky > trials/100 {
		t.Errorf("%d of %d tests got one", lucky, trials)
	}
}

func TestEachFactorIsFoundAndNoOther(t *testing.T) {
	where := func(holds func(c flake.Chain, otherFailed bool) bool) func(flake.Chain, bool) float64 {
		return func(c flake.Chain, otherFailed bool) float64 {
			if holds(c, otherFailed) {
				return 0.35
			}
			return 0.02
		}
	}
	even, asItIs := func(flake.Chain, bool) float64 { return 0.06 }, func(*flake.Chain) {}
	for want, c := range map[string]struct {
		rate  func(flake.Chain, bool) float64
		alter func(*flake.Chain)
	}{
		"env env1":               {where(func(c flake.Chain, _ bool) bool { return c.Env == "env1" }), asItIs},
		"tag runner=2":           {where(func(c flake.Chain, _ bool) bool { return c.Tags["runner"] == "2" }), asItIs},
		"weekday Thursday":       {where(func(c flake.Chain, _ bool) bool { return c.Run%7 == 0 }), asItIs},
		"predecessor test3":      {where(func(c flake.Chain, _ bool) bool { return c.Detail.After == "test3" }), asItIs},
		"co_failure cart::other": {where(func(_ flake.Chain, otherFailed bool) bool { return otherFailed }), asItIs},
		"duration slower":        {even, func(c *flake.Chain) { c.Links[0].Duration = time.Minute }},
		"duration faster":        {even, func(c *flake.Chain) { c.Links[0].Duration = time.Millisecond }},
		"attempt retry":          {even, func(c *flake.Chain) { c.Links = append(c.Links, c.Links[0]) }},
		"attempt first": {func(flake.Chain, bool) float64 { return 0.3 }, func(c *flake.Chain) {
			c.Outcome, c.Links = flake.Recovered, append(c.Links, flake.Link{Outcome: flake.Passed})
		}},
	} {
		if got := correlations(simulate(rand.New(rand.NewPCG(9, 10)), c.rate, c.alter)); !slices.Equal(got, []string{want}) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAFlakesRateDispersionAndCost(t *testing.T) {
	w := results(flaky+"..r.......", passes(50)).window()
	for i := range w.Histories[0].Chains {
		c := &w.Histories[0].Chains[i]
		c.Detail = &flake.Detail{JobDuration: 10 * time.Minute, FailedJob: c.Outcome == flake.Failed}
		if c.Outcome == flake.Recovered {
			c.Links = []flake.Link{{Outcome: flake.Failed, Signature: "timeout", Duration: 30 * time.Second}, {Outcome: flake.Passed}}
		}
	}
	f := rules.Judge(w, "")[0].Flakiness
	// 5 in 100, all in one of two equal envs: chi-squared is 2 × 2.5² / (2.5 × 0.95).
	for name, c := range map[string][2]float64{
		"rate": {f.Rate, 0.05}, "low": {f.Low, 0.02154}, "high": {f.High, 0.11175}, "dispersion": {*f.Dispersion, 5.26316},
		"red runs": {float64(f.RedRuns), 5}, "minutes": {f.RerunMinutes, 40.5},
	} {
		if math.Abs(c[0]-c[1]) > 1e-5 {
			t.Errorf("%s: got %v, want %v", name, c[0], c[1])
		}
	}
}

// several draws a window of tests named a, b and so on.
func several(histories ...history) *flake.Window {
	w := histories[0].window()
	w.Histories = nil
	for i, h := range histories {
		w.Histories = append(w.Histories, flake.History{Test: flake.NewTest("", "", string(rune('a'+i))), Chains: h.window().Histories[0].Chains})
	}
	return w
}

func TestAPeriodsCountsAndFixes(t *testing.T) {
	w := several(
		results(".f...f....", "...f......"),
		results("..........", ".f......r."),
		results(".......nnn", ".........."),
	)
	var runs []rules.Matrix
	for _, run := range w.Runs {
		runs = append(runs, rules.Matrix{Run: run, Envs: []string{w.Histories[0].Chains[0].Env, w.Histories[0].Chains[1].Env}})
	}
	p := rules.Measure(w, "", runs)
	fixes := p.Fixes
	got := fmt.Sprint(p.PassedRuns, p.Runs, p.PassedCells, p.Cells, p.FlakyRuns, p.Flakes, p.Failures, " ", fmt.Sprintf("%.3f", p.Multiplier))
	if want := "4 10 13 20 4 5 8 1.714"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got := fmt.Sprint(fixes[0].Name, fixes[0].RunsGreened, fixes[1].Name, fixes[1].RunsGreened, len(fixes)); got != "c3a5 2" {
		t.Errorf("got fixes %s", got)
	}
}

func TestOneOnsetWithSeveralErrorsIsOneIncident(t *testing.T) {
	w := several(results("...nnn"), results("...nnn"), results("...fff"), results(".fffff"), results("nnnnnn"))
	var got []string
	for _, i := range rules.Incidents(w, rules.Judge(w, "")) {
		got = append(got, fmt.Sprint(i.Kind, " ", i.Since, " ", i.Signature, " ", len(i.Tests)))
	}
	if want := "shared_onset r3 KeyError 3"; strings.Join(got, ";") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
