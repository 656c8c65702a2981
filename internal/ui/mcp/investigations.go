package mcp

import (
	"context"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

// longestWait is short of the minute after which agents and proxies tend to give up on a call.
const longestWait = 45 * time.Second

type investigationRequest struct {
	Run    string `json:"run,omitempty" jsonschema:"A CI run's id, as judge_run gives it. Give this or test."`
	Test   string `json:"test,omitempty" jsonschema:"A test's id; or its suite::name, or a part of that which only one test has."`
	NoWait bool   `json:"no_wait,omitempty" jsonschema:"Answer as soon as it has started."`
}

type investigationQuestion struct {
	ID string `json:"id" jsonschema:"From investigate."`
}

type investigationAnswer struct {
	Notice    string               `json:"notice"`
	ID        string               `json:"id"`
	Status    investigation.Status `json:"status" jsonschema:"queued, running, completed, cancelled, terminated or failed."`
	Incidents []incident           `json:"incidents" jsonschema:"One for each problem, worst first."`
	Tests     []verdict            `json:"tests" jsonschema:"What to look at first."`
	More      int                  `json:"more,omitempty" jsonschema:"Tests that are not listed."`
	Causes    []cause              `json:"causes"`
	Untrusted struct {
		Brief string `json:"brief,omitempty" jsonschema:"The answer, and what else the brief has beside its incidents."`
		Error string `json:"error,omitempty" jsonschema:"Why it did not complete."`
	} `json:"untrusted"`
}

// incident is an entry of the brief.
type incident struct {
	Decision  flake.Decision `json:"decision,omitempty"`
	Verdict   flake.Verdict  `json:"verdict"`
	TestID    string         `json:"test_id" jsonschema:"An example, for explain_test."`
	Tests     int            `json:"tests"`
	Untrusted struct {
		Lines []string `json:"lines"`
	} `json:"untrusted"`
}

func incidentOf(in investigation.IncidentEntry) incident {
	out := incident{Decision: in.Decision, Verdict: in.Verdict, TestID: in.Example.ID, Tests: len(in.Tests)}
	out.Untrusted.Lines = []string{quoteSentence(in.Heading())}
	for _, fact := range in.Facts() {
		out.Untrusted.Lines = append(out.Untrusted.Lines, quoteSentence(fact.String()))
	}
	return out
}

func (t tools) investigate(ctx context.Context, req investigationRequest) (investigationAnswer, error) {
	api, done, err := t.open(ctx)
	if err != nil {
		return investigationAnswer{}, err
	}
	inv, err := api.StartInvestigation(ctx, investigation.InvestigationRequest{Subject: investigation.Subject{Run: req.Run, Test: req.Test}})
	if err == nil && !req.NoWait {
		inv, err = await(ctx, api, inv)
	}
	if t.host == nil || !inv.Status.Open() {
		done()
		return investigationOf(inv), err
	}
	t.host(func(ctx context.Context) {
		defer done()
		_, _ = api.Await(ctx, inv.ID, func(investigation.Investigation) {}) // await_investigation tells how it went
	})
	return investigationOf(inv), err
}

func awaitInvestigation(ctx context.Context, api *client.Client, q investigationQuestion) (investigationAnswer, error) {
	if q.ID == "" {
		return investigationAnswer{}, flake.Errorf(flake.ErrInvalid, "say which investigation: give the id that investigate did")
	}
	inv, err := api.Investigation(ctx, q.ID)
	if err == nil {
		inv, err = await(ctx, api, inv)
	}
	return investigationOf(inv), err
}

// await returns the latest state that it has seen. Running out of time is no error.
func await(ctx context.Context, api *client.Client, latest investigation.Investigation) (investigation.Investigation, error) {
	if !latest.Status.Open() {
		return latest, nil
	}
	waiting, cancel := context.WithTimeout(ctx, longestWait)
	defer cancel()
	ended, err := api.Await(waiting, latest.ID, func(inv investigation.Investigation) { latest = inv })
	switch {
	case err == nil:
		return ended, nil
	case waiting.Err() != nil:
		return latest, ctx.Err()
	default:
		return latest, err
	}
}

func investigationOf(inv investigation.Investigation) investigationAnswer {
	const few = 5
	a := investigationAnswer{Notice: notice, ID: inv.ID, Status: inv.Status, Tests: first(few, inv.Ranked(), verdictOf), More: max(0, len(inv.Tests)-few)}
	var causes []investigation.Hypothesis
	for _, test := range a.Tests {
		for _, h := range inv.Hypotheses {
			if h.Test == test.TestID {
				causes = append(causes, h)
			}
		}
	}
	a.Causes, a.Incidents = first(few, causes, causeOf), first(few, inv.Incidents, incidentOf)
	a.Untrusted.Brief, a.Untrusted.Error = quote(strings.Join(inv.AroundEntries(), "\n"), passage), quoteSentence(inv.Error)
	return a
}
