package rerun_test

import (
	"context"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/repo/rerun"
	"github.com/inquest-ci/inquest/internal/repo/runner"
)

// scripted is a job whose commands give some results in turn. In each, a word is a test, with !
// if it failed and ? if it was skipped. An exit code may come first; otherwise failures give 1.
type scripted struct {
	runs     []string
	recorded int
}

func execution(words string) (e rerun.Execution) {
	for _, word := range strings.Fields(words) {
		if code, err := strconv.Atoi(word); err == nil {
			e.Code = code
			continue
		}
		r := flake.Result{Name: word[:1], Outcome: map[string]flake.Outcome{"": flake.Passed, "!": flake.Failed, "?": flake.Skipped}[word[1:]]}
		if r.Outcome == flake.Failed {
			e.Code, r.Attempts = 1, []flake.Attempt{{Outcome: flake.Failed}}
		}
		e.Results = append(e.Results, r)
	}
	return e
}

func (s *scripted) Run(context.Context, runner.Rerun) (rerun.Execution, error) {
	next := s.runs[0]
	s.runs = s.runs[1:]
	return execution(next), nil
}

func (s *scripted) Record(_ context.Context, tests []flake.Test) error {
	s.recorded += len(tests)
	return nil
}

func (*scripted) Say(string) {}

func (*scripted) Warn(string) {}

func session(t *testing.T, how, runs string) (*rerun.Session, *scripted) {
	planner, err := runner.NewPlanner("", how, []string{"./ci.sh"}, func(string) string { return "" })
	if err != nil {
		t.Fatal(err)
	}
	job := &scripted{runs: strings.Split(runs, "|")}
	planner.Results, planner.Reports, job.runs = execution(job.runs[0]).Results, []runner.Report{{}}, job.runs[1:]
	return &rerun.Session{Job: job, Planner: planner, Budget: time.Hour}, job
}

var a = flake.Test{Name: "a"}

func TestWhatRerunsProve(t *testing.T) {
	for name, c := range map[string]struct{ how, runs, want string }{
		"a flake":                        {"auto", "a! b|a! b|a b", "recovered"},
		"a break":                        {"auto", "a! b|a! b|a! b", "failing"},
		"a later step":                   {"auto", "a! b|2 a b", "other"},
		"a test that had been skipped":   {"auto", "a! b?|a b!", "other"},
		"a test that had not run":        {"auto", "a!|a b!", "other"},
		"another flake, then the end":    {"auto", "a! b|a b!|a b", "recovered"},
		"another flake, then a step":     {"auto", "a! b|a b!|2 a b", "other"},
		"another flake each time":        {"auto", "a! b|a b!|a b!|a b!", "not rerun"},
		"a failure that is not rerun":    {"auto", "a! q!|a q!", "recovered"},
		"a selection that is overruled":  {"again {tests}", "b a!|a|b a", "recovered"},
		"a threshold that a part misses": {"again {tests}", "b a! c|2 b a|b a c", "recovered"},
		"a polluter":                     {"again {tests}", "b a!|b a!|b a!|a", "alone"},
	} {
		s, job := session(t, c.how, c.runs)
		if err := s.Prove(t.Context(), []flake.Test{a}, map[flake.Test]int{a: 2}); err != nil {
			t.Fatal(err)
		}
		got := "failing"
		switch {
		case s.OtherFailure != "":
			got = "other"
		case len(s.NotRerun) > 0:
			got = "not rerun"
		case len(s.PassAlone) > 0:
			got = "alone"
		case len(s.Recovered) > 0:
			got = "recovered"
		}
		if got != c.want || len(job.runs) > 0 || got == "not rerun" && job.recorded > 0 {
			t.Errorf("%s: got %s, with %d recorded and %q not run", name, got, job.recorded, job.runs)
		}
	}
}

func TestWhatRepeatsCount(t *testing.T) {
	for name, c := range map[string]struct {
		runs string
		want rerun.Count
	}{
		"steady":             {"b a|a|a|a|a", rerun.Count{Runs: 4}},
		"flaky":              {"b a|a|a!|a|a|a|a!", rerun.Count{Runs: 6, Failures: 2}},
		"crashing":           {"b a|a|139|a|a|a|a", rerun.Count{Runs: 6, Failures: 1}},
		"in need of another": {"b a|a!|a!|a!|a!|a!|b a|b a|b a|b a", rerun.Count{Runs: 4}},
	} {
		s, job := session(t, "again {tests}", c.runs)
		if counts, err := s.Repeat(t.Context(), []flake.Test{a}, 4, 6); err != nil || counts[a] != c.want || len(job.runs) > 0 {
			t.Errorf("%s: got %+v and %v, with %q not run", name, counts[a], err, job.runs)
		}
	}
}
