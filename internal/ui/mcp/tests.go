package mcp

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// verdict is a finding without its evidence.
type verdict struct {
	TestID    string        `json:"test_id"`
	Verdict   flake.Verdict `json:"verdict" jsonschema:"regression, environment_break, broken, inconclusive, flaky or stable."`
	Traits    []flake.Trait `json:"traits,omitempty"`
	Results   int           `json:"results"`
	Failures  int           `json:"failures"`
	Flakiness *flakiness    `json:"flakiness,omitempty"`
	Untrusted struct {
		Test           string `json:"test"`
		Why            string `json:"why"`
		Error          string `json:"error,omitempty"`
		LastGoodCommit string `json:"last_good_commit,omitempty"`
		FirstBadCommit string `json:"first_bad_commit,omitempty"`
	} `json:"untrusted"`
}

type flakiness struct {
	Rate         float64 `json:"rate"`
	RedRuns      int     `json:"red_runs"`
	RerunMinutes float64 `json:"rerun_minutes"`
}

func verdictOf(f flake.Finding) verdict {
	v := verdict{TestID: f.ID, Verdict: f.Verdict, Traits: f.Traits, Results: f.Results, Failures: f.Failures}
	if k := f.Flakiness; k != nil {
		v.Flakiness = &flakiness{math.Round(k.Rate*1e4) / 1e4, k.RedRuns, math.Round(k.RerunMinutes*10) / 10}
	}
	u := &v.Untrusted
	u.Test, u.Why, u.Error = quoteLabel(f.String()), quoteSentence(f.Why), quoteLabel(f.Signature)
	u.LastGoodCommit, u.FirstBadCommit = quoteLabel(f.LastGoodCommit), quoteLabel(f.FirstBadCommit)
	return v
}

type cause struct {
	TestID    string             `json:"test_id"`
	Cause     string             `json:"cause"`
	Source    investigation.Mode `json:"source" jsonschema:"What proposed it: rules or model."`
	Untrusted struct {
		Summary string `json:"summary"`
		Next    string `json:"next"`
	} `json:"untrusted"`
}

func causeOf(h investigation.Hypothesis) cause {
	c := cause{TestID: h.Test, Cause: h.Cause, Source: h.Source}
	c.Untrusted.Summary, c.Untrusted.Next = quoteSentence(h.Summary), quoteSentence(h.Next)
	return c
}

type testQuestion struct {
	Test   string `json:"test" jsonschema:"A test's id; or its suite::name, or a part of that which only one test has."`
	Branch string `json:"branch,omitempty" jsonschema:"Judge as seen from this branch, not the default one."`
}

type testAnswer struct {
	Notice      string   `json:"notice"`
	Test        verdict  `json:"test"`
	Quarantined bool     `json:"quarantined,omitempty"`
	Recent      []string `json:"recent,omitempty" jsonschema:"The worst outcome of each recent run, oldest first."`
	Causes      []cause  `json:"causes"`
	Untrusted   struct {
		Evidence []string       `json:"evidence"`
		Errors   []errorExample `json:"errors" jsonschema:"The newest failure with each of its latest errors."`
	} `json:"untrusted"`
}

type errorExample struct {
	Failures int    `json:"failures"`
	Run      string `json:"run"`
	Env      string `json:"env,omitempty"`
	Text     string `json:"text"`
}

func explainTest(ctx context.Context, api *client.Client, q testQuestion) (testAnswer, error) {
	if q.Test == "" {
		return testAnswer{}, flake.Errorf(flake.ErrInvalid, "say which test: give its id, or a part of its name")
	}
	p, err := api.Profile(ctx, q.Test, client.View{Branch: q.Branch})
	if err != nil {
		return testAnswer{}, err
	}
	const recent = 20
	a := testAnswer{
		Notice: notice, Test: verdictOf(p.Finding), Quarantined: p.Quarantined != nil,
		Recent: first(recent, p.Recent[max(0, len(p.Recent)-recent):], flake.Outcome.String), Causes: first(3, p.Causes, causeOf),
	}
	a.Untrusted.Evidence = first(10, p.Evidence, func(e flake.Evidence) string { return quoteSentence(e.Summary) })
	a.Untrusted.Errors = first(3, p.Errors, func(e views.ErrorExample) errorExample {
		return errorExample{e.Failures, quoteLabel(e.Run), quoteLabel(e.Env), quote(e.Text(), passage)}
	})
	return a, nil
}

type flakesQuestion struct {
	Limit int `json:"limit,omitempty" jsonschema:"How many to list: 10 unless given, and 50 at most."`
}

type flakesAnswer struct {
	Notice string    `json:"notice"`
	Total  int       `json:"total" jsonschema:"All the flaky tests, listed or not."`
	Tests  []verdict `json:"tests"`
}

func listFlakes(ctx context.Context, api *client.Client, q flakesQuestion) (flakesAnswer, error) {
	const usual, most = 10, 50
	if q.Limit < 0 || q.Limit > most {
		return flakesAnswer{}, fmt.Errorf("the limit is %d: give one from 1 to %d", q.Limit, most)
	}
	list, err := api.Tests(ctx, client.View{}, views.TestQuery{Show: string(flake.Flaky), Sort: "cost"}, "", cmp.Or(q.Limit, usual))
	return flakesAnswer{notice, list.Total, first(most, list.Items, verdictOf)}, err
}
