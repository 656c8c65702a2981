package ranking_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/ranking"
)

// rows draws a test's results in each env: '.' passed, 'f' failed, 'r' recovered, ' ' absent.
func rows(envs ...string) []ranking.Row {
	w := &flake.Window{Runs: make([]flake.Run, len(envs[0]))}
	var h flake.History
	for run := range w.Runs {
		for env, drawn := range envs {
			chain := flake.Chain{Run: run, Env: fmt.Sprint(env), Outcome: flake.Outcome(drawn[run]), Links: []flake.Link{{Outcome: flake.Failed, Signature: "boom", Peers: 1}}}
			if drawn[run] == '.' {
				chain.Outcome, chain.Links = flake.Passed, nil
			}
			h.Chains = append(h.Chains, chain)
		}
	}
	return ranking.Rows(w, &h, "")
}

func TestAFailureLastsIfItRecursTwiceInOneEnv(t *testing.T) {
	for want, envs := range map[string][]string{
		"n":     {"f."},
		"nn":    {"rr"},
		"ynn":   {"fff."},
		"y??":   {"f f f"},
		"nn?":   {"f.f", ".f."},
		"ynn??": {"fff.ff", "f....."},
	} {
		got := ""
		for _, row := range rows(envs...) {
			got += map[[2]bool]string{{true, true}: "y", {true, false}: "n", {false, false}: "?"}[[2]bool{row.Known, row.Lasted}]
		}
		if got != want {
			t.Errorf("%q: got %s, want %s", envs, got, want)
		}
	}
}

func TestFeaturesSeeNothingLater(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var drawn [2][]byte
		for i := range 40 {
			drawn[i%2] = append(drawn[i%2], "..ffr "[random.IntN(6)])
		}
		whole := rows(string(drawn[0]), string(drawn[1]))
		for i, row := range rows(string(drawn[0][:12]), string(drawn[1][:12])) {
			if !slices.Equal(row.Features, whole[i].Features) || row.Known && row.Lasted != whole[i].Lasted {
				t.Fatalf("%q: run %d is %+v, and later %+v", drawn, row.Run, row, whole[i])
			}
		}
	}
}

func TestNoChanceOutranksADecision(t *testing.T) {
	findings := []flake.Finding{{Test: flake.Test{ID: "a"}}, {Test: flake.Test{ID: "b"}}, {Test: flake.Test{ID: "c"}}}
	worst := map[string]flake.Failure{"a": {Decision: flake.Blocking}, "b": {Decision: flake.Excused}, "c": {Decision: flake.Blocking}}
	if got := ranking.ByChance(findings, worst, map[string]float64{"a": 0.1, "b": 1, "c": 0.2}); got[0].ID+got[1].ID+got[2].ID != "cab" {
		t.Errorf("got %+v", got)
	}
}
