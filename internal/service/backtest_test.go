package service_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/formats"
	"github.com/inquest-ci/inquest/internal/logic/rules"
	"github.com/inquest-ci/inquest/internal/measure/backtest"
)

// madeUpHistory has flakes with shared errors, a break, topic branches, re-runs
// and collection errors, over more than one window.
func madeUpHistory() string {
	random := rand.New(rand.NewPCG(5, 6))
	var csv strings.Builder
	csv.WriteString("run,attempt,commit,branch,started_at,env,suite,test,outcome,message\n")
	for run := range 60 {
		started := time.Date(2025, 1, 1+4*run, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
		branch := []string{"main", "main", "main", "topic"}[run%4]
		for _, env := range []string{"a", "b", "c"} {
			row := func(attempt int, suite, test, outcome, message string) {
				fmt.Fprintf(&csv, "%d,%d,c%d,%s,%s,%s,%s,%s,%s,%s\n", run, attempt, run/2, branch, started, env, suite, test, outcome, message)
			}
			if random.IntN(40) == 0 {
				row(1, "", "shop", "failed", "collection failure")
				continue
			}
			for test, percent := range []int{0, 1, 2, 5, 20} {
				if test == 0 && run > 50 {
					row(1, "shop.cart", "0", "failed", "wrong total")
				} else if random.IntN(100) >= percent {
					row(1, "shop.cart", fmt.Sprint(test), "passed", "")
				} else if row(1, "shop.cart", fmt.Sprint(test), "failed", []string{"timeout", "refused"}[random.IntN(5)/4]); random.IntN(5) == 0 {
					row(2, "shop.cart", fmt.Sprint(test), "passed", "")
				}
			}
		}
	}
	return csv.String()
}

func replay(t *testing.T, history string, perJob bool) []backtest.Run {
	uploads := slices.Collect(must(formats.ReadHistory("history", strings.NewReader(history), time.Now())).Uploads)
	return must(backtest.Replay(t.Context(), uploads, backtest.Options{PerJob: perJob, Progress: func(int) {}}))
}

// A backtest is worth something only if it decides as the product does.
func TestABacktestDecidesAsAnInvestigationDoes(t *testing.T) {
	s := newService(t)
	must(s.Import(t.Context(), project, "history", strings.NewReader(madeUpHistory())))
	reasons := map[string]bool{}
	for _, run := range replay(t, madeUpHistory(), false) {
		if diff := cmp.Diff(investigate(t, s, run.ID).Failures, run.Failures); diff != "" {
			t.Errorf("run %s (-investigation +backtest):\n%s", run.ID, diff)
		}
		for _, f := range run.Failures {
			reasons[f.Reason] = true
		}
	}
	for _, reason := range []string{"recovered", "known_flake", "known_error", "failing_on_default_branch", "run_error", "no_flake_history"} {
		if !reasons[reason] {
			t.Errorf("the history never calls for %s", reason)
		}
	}
}

func TestPerJobAJobSeesOnlyThoseBeforeIt(t *testing.T) {
	var history strings.Builder
	history.WriteString("run,job,env,test,outcome,message\n")
	for run := range 40 {
		for job, env := range []string{"z", "y", "x", "w"} {
			outcome := "passed"
			if run == 39 || run == 8*job {
				outcome = "failed"
			}
			fmt.Fprintf(&history, "%d,%d,%s,a,%s,timeout\n", run, job, env, outcome)
		}
	}
	for perJob, want := range map[bool]string{false: "", true: "zy"} {
		excused := ""
		for _, f := range replay(t, history.String(), perJob)[39].Failures {
			if f.Decision == flake.Excused {
				excused += f.Env
			}
		}
		if excused != want {
			t.Errorf("per job %t: excused %q, want %q", perJob, excused, want)
		}
	}
}

// Here the window's caps decide: the only flakes are either just inside them or just past them.
func TestABacktestHasTheStoresWindowAtItsCaps(t *testing.T) {
	for name, c := range map[string]struct {
		flakesOn, fillers, judged string
		filled                    int
		want                      flake.Decision
	}{
		"the default branch has room":         {"trunk", "trunk", "trunk", rules.WindowResults - 60, flake.Excused},
		"the default branch is full":          {"trunk", "trunk", "trunk", rules.WindowResults, flake.Blocking},
		"other branches cannot crowd it":      {"trunk", "fork:busy", "trunk", rules.WindowResults + 100, flake.Excused},
		"nor the branch that it is seen from": {"mine", "trunk", "mine", rules.WindowResults + 100, flake.Excused},
	} {
		history, runs := "run,attempt,commit,branch,started_at,test,outcome,message\n", 0
		add := func(branch string, outcomes ...string) {
			runs++
			for i, outcome := range outcomes {
				started := time.Date(2025, 1, 1, runs, 0, 0, 0, time.UTC).Format(time.RFC3339)
				history += fmt.Sprintf("%d,%d,c%[1]dx,%[3]s,%s,a,%s,timeout\n", runs, i+1, branch, started, outcome)
			}
		}
		for range 25 {
			add(c.flakesOn, "failed", "passed")
			add(c.flakesOn, "passed")
		}
		for range c.filled {
			add(c.fillers, "passed")
		}
		add(c.judged, "failed")

		s := newService(t)
		must(s.Import(t.Context(), project, "history", strings.NewReader(history)))
		stored, replayed := investigate(t, s, fmt.Sprint(runs)).Failures, replay(t, history, false)[runs-1].Failures
		if diff := cmp.Diff(stored, replayed); diff != "" || stored[0].Decision != c.want {
			t.Errorf("%s: got %+v (-investigation +backtest):\n%s", name, stored, diff)
		}
	}
}

func TestASlowProjectRemembersAFlakeByRunsAndABusyOneByDays(t *testing.T) {
	for runs, want := range map[int]flake.Decision{60: flake.Excused, 3 * rules.WindowResults: flake.Blocking} {
		// The test runs 60 times in 300 days. In the busy project, another test runs in between.
		history := "run,attempt,commit,started_at,test,outcome,message\n"
		for i := range runs + 1 {
			started := time.Date(2025, 1, 1, i*300*24/runs, 0, 0, 0, time.UTC).Format(time.RFC3339)
			row := func(attempt int, test, outcome string) {
				history += fmt.Sprintf("%d,%d,c%[1]dx,%[3]s,%s,%s,timeout\n", i, attempt, started, test, outcome)
			}
			switch {
			case i == 0:
				row(1, "a", "failed")
				row(2, "a", "passed")
			case i == runs:
				row(1, "a", "failed")
			case i%(runs/60) == 0:
				row(1, "a", "passed")
			default:
				row(1, "b", "passed")
			}
		}
		s := newService(t)
		must(s.Import(t.Context(), project, "history", strings.NewReader(history)))
		stored, replayed := investigate(t, s, fmt.Sprint(runs)).Failures, replay(t, history, false)[runs].Failures
		if diff := cmp.Diff(stored, replayed); diff != "" || stored[0].Decision != want {
			t.Errorf("in %d runs: got %+v (-investigation +backtest):\n%s", runs, stored, diff)
		}
	}
}
