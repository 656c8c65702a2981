package activities

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/starter"
)

func TestPassingJobsDoNotPushAnExcuseOutOfTheHistory(t *testing.T) {
	excused := flake.Answer{Pass: true, Failures: slices.Repeat([]flake.Failure{{Decision: flake.Excused}}, 5)}
	answers := []flake.Answer{excused, {Summary: "cut short"}}
	for i := range 30 {
		answers = append(answers, flake.Answer{Pass: true, Summary: fmt.Sprint(i)})
	}
	got := publicAnswers(answers)
	if len(got) != quotedAnswers || len(got[0].Decisions) != 5 || got[1].Summary != "cut short" || got[2].Summary != "12" {
		t.Errorf("got %+v", got)
	}

	got = publicAnswers(append([]flake.Answer{{Summary: "blocked"}}, slices.Repeat([]flake.Answer{excused}, 30)...))
	if len(got) != quotedAnswers || got[0].Summary != "blocked" || len(got[1].Decisions) != 2 {
		t.Errorf("got %+v", got)
	}
}

func TestAHistoryNamesEveryExcuseThatFitsAndQuotesNoOutput(t *testing.T) {
	const output = "what the test wrote"
	resultOf := func(excused int) starter.Result {
		inv := investigation.Investigation{Incidents: []investigation.IncidentEntry{{Error: output, Next: "Look"}}}
		inv.Brief, inv.Answers = output, []flake.Answer{{Problems: []flake.Problem{{Reason: "incomplete_run", Why: output}}}}
		for i := range excused {
			f := flake.Failure{Test: flake.NewTest("", "cart", fmt.Sprint(i)), Decision: flake.Excused, Reason: flake.ReasonKnownFlake, Signature: output}
			f.Evidence = []flake.Evidence{{Kind: flake.EvidenceFailure, Summary: output}, {Kind: flake.EvidenceRate, Summary: "3 flakes in 40 results"}}
			inv.Failures = append(inv.Failures, flake.Failure{Test: flake.NewTest("", "pay", fmt.Sprint(i)), Decision: flake.Blocking}, f)
		}
		return publicResult(inv)
	}
	if few := resultOf(300); len(few.Excused) != 300 || few.MoreExcused != 0 || len(few.Excused[0].Evidence) != 1 || !slices.Contains(few.Brief, "Blocks: incomplete_run") {
		t.Errorf("got %d excuses, the first %+v, and the brief %q", len(few.Excused), few.Excused[0], few.Brief)
	}
	many := resultOf(10_000)
	text, err := json.Marshal(many)
	if err != nil || len(many.Excused)+many.MoreExcused != 10_000 || len(text) > 512<<10 || strings.Contains(string(text), output) {
		t.Errorf("got %d excuses and %d more, in %d bytes: %v", len(many.Excused), many.MoreExcused, len(text), err)
	}
}
