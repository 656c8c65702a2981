package eval

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/inquest-ci/inquest/internal/formats"
	"github.com/inquest-ci/inquest/internal/logic/hypothesis"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

func quiet(int, int) {}

// A case that no reply could get right would count against every model.
func TestEveryCaseCanBeAnsweredAsExpected(t *testing.T) {
	for _, c := range cases {
		f := c.finding()
		var claims []string
		for _, e := range f.Evidence {
			for _, kind := range strings.Fields("quote concentration follows onset same_commit interleaved") {
				for _, value := range append([]string{e.Commit, e.Text}, e.Values...) {
					claims = append(claims, fmt.Sprintf(`{"kind":%q,"evidence":%q,"value":%q}`, kind, e.ID, value))
				}
			}
		}
		if !hypothesis.Open(f) || !slices.ContainsFunc(claims, func(claim string) bool {
			return len(hypothesis.NewCase(f, true).Check(`{"hypotheses":[{"cause":"`+c.causes[0]+`","claims":[`+claim+`]}]}`).Hypotheses) > 0
		}) {
			t.Errorf("%s: nothing supports %s in %+v", c.name, c.causes[0], f)
		}
	}
}

type model func(p investigation.Prompt) (string, error)

func (model) Name() (string, string) { return "some", "model" }

func (m model) Ask(_ context.Context, p investigation.Prompt) (string, error) { return m(p) }

func TestRatesOfAModelThatInventsANumberAtFirst(t *testing.T) {
	rate := regexp.MustCompile(`\w+-rate`)
	r, err := Hypotheses(t.Context(), model(func(p investigation.Prompt) (string, error) {
		summary := "It fails 97% of the time."
		if strings.Contains(p.User, "Reply again") {
			summary = "It varies."
		}
		return `{"hypotheses":[{"cause":"nondeterminism","summary":"` + summary + `","claims":[{"kind":"interleaved","evidence":"` + rate.FindString(p.User) + `"}]}]}`, nil
	}), 2, quiet)
	// Eight of the ten cases are flaky, and one of those has no better cause. The other two are asked twice.
	if got := fmt.Sprintf("%d %.1f %.1f %.1f %.2f %.2f %.2f", r.Asked, r.Valid, r.ValidAfterRetry, r.Expected, r.Rejected, r.InventedNumber, r.FalseClaims); err != nil || got != "20 0.8 0.8 0.1 0.33 0.83 0.33" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestAProviderThatKeepsFailingIsGivenUpOn(t *testing.T) {
	asked := 0
	if _, err := Hypotheses(t.Context(), model(func(investigation.Prompt) (string, error) { asked++; return "", errors.New("down") }), 5, quiet); err == nil || asked != 3 {
		t.Errorf("got %v after %d", err, asked)
	}
}

type ranker func(train, rows [][]float64) []float64

func (r ranker) Predict(_ context.Context, train [][]float64, _ []bool, rows [][]float64) ([]float64, error) {
	return r(train, rows), nil
}

func TestRankingsAreScoredAfterTheSplit(t *testing.T) {
	// Every ten runs a new test breaks for three, and the first of those meets a frequent
	// flake, which blocks too, as its error is always new.
	csv := "run,test,outcome,message\n"
	for run := range 200 {
		outcome := map[bool]string{true: "failed", false: "passed"}
		csv += fmt.Sprintf("%d,flaky,%s,%[5]s\n%[1]d,z%[3]d,%[4]s,boom\n", run, outcome[run%5 == 0], run/10, outcome[run%10 >= 5 && run%10 < 8], strings.Repeat("x", run+1))
	}
	history, err := formats.ReadHistory("history", strings.NewReader(csv), time.Now())
	if err != nil {
		t.Fatal(err)
	}
	r, err := Ranking(t.Context(), slices.Collect(history.Uploads), ranker(func(train, rows [][]float64) []float64 {
		if len(train) != 28+42 || len(rows) != 12 {
			t.Errorf("%d rows to learn from, and %d to predict", len(train), len(rows))
		}
		chances := make([]float64, len(rows))
		for i := range rows { // the flake, which has failed before
			chances[i] = rows[i][7]
		}
		return chances
	}), quiet)
	if got := fmt.Sprint(r.Runs, r.Rankings); err != nil || got != "6 [{failure_count 0 0} {streak 0 0} {rules 1 1} {tabpfn 0 0}]" {
		t.Errorf("got %s, %v", got, err)
	}
}
