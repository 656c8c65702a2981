package activities

import (
	"fmt"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/brief"
	"github.com/inquest-ci/inquest/internal/repo/repair"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/starter"
)

// How much of an investigation its history holds.
const (
	namedTests      = 20
	quotedAnswers   = 20
	quotedDecisions = 40 // shared among those answers
)

func publicResult(inv investigation.Investigation) starter.Result {
	result := starter.Result{
		Summary: brief.Summary(inv),
		ID:      inv.ID, Revision: inv.Revision, WorkflowID: inv.WorkflowID, Status: string(inv.Status), Rules: inv.Rules,
		Verdicts: countVerdicts(inv.Tests), Tests: publicTests(inv.Tests, inv.Failures), GateAnswers: publicAnswers(inv.Answers),
	}
	result.Excused, result.MoreExcused = publicExcuses(inv)
	if inv.Brief != "" {
		result.Brief = strings.Split(brief.WithoutOutput(inv), "\n")[1:] // the first line is the summary
	}
	for _, h := range inv.Hypotheses {
		if i := slices.IndexFunc(result.Tests, func(t starter.Test) bool { return t.ID == h.Test }); i >= 0 {
			result.Tests[i].Causes = append(result.Tests[i].Causes, h.Cause)
		}
	}
	if inv.Status != investigation.StatusCompleted {
		result.Summary = fmt.Sprintf("Recorded as %s, after %s.", inv.Status, flake.Plural(len(inv.Stages), "stage"))
	}
	if inv.Status == investigation.StatusCancelled {
		result.Summary += " It was " + inv.Error + "."
	}
	for _, stage := range inv.Stages {
		result.Stages = append(result.Stages, publicStage(stage))
	}
	return result
}

func publicStage(s investigation.Stage) starter.Stage {
	return starter.Stage{Name: string(s.Name), Status: string(s.Status), Reason: s.Reason, Summary: s.Summary, Provider: s.Provider}
}

func publicTests(findings []flake.Finding, failures []flake.Failure) []starter.Test {
	worst := flake.WorstFailures(failures)
	findings = flake.BlockingFirst(findings, worst)
	tests := []starter.Test{}
	for _, f := range findings[:min(namedTests, len(findings))] {
		tests = append(tests, starter.Test{
			Test: flake.Clip(f.String(), 300), ID: f.ID, Verdict: string(f.Verdict), Why: f.Why,
			Decision: string(worst[f.ID].Decision), DecisionReason: worst[f.ID].Reason, DecisionWhy: worst[f.ID].Why,
		})
	}
	return tests
}

func publicAnswers(answers []flake.Answer) (public []starter.GateAnswer) {
	answers = tellingAnswers(answers)
	withFailures := 0
	for _, a := range answers {
		withFailures += min(1, len(a.Failures))
	}
	for _, a := range answers {
		answer := starter.GateAnswer{Pass: a.Pass, Summary: a.Summary, AnsweredAt: a.AnsweredAt}
		if a.Job != nil {
			answer.Job = flake.Clip(a.Job.String(), 300)
		}
		for _, f := range a.Failures[:min(len(a.Failures), quotedDecisions/max(1, withFailures))] {
			answer.Decisions = append(answer.Decisions, fmt.Sprintf("%s: %s (%s). %s", flake.Clip(f.String(), 300), f.Decision, f.Reason, f.Why))
		}
		public = append(public, answer)
	}
	return public
}

// tellingAnswers cuts answers down to what a history holds. Those with nothing to decide
// go first, then the other passes, and of each kind the oldest.
func tellingAnswers(answers []flake.Answer) []flake.Answer {
	answers = slices.Clone(answers)
	for _, dispensable := range []func(flake.Answer) bool{
		func(a flake.Answer) bool { return a.Pass && len(a.Failures) == 0 },
		func(a flake.Answer) bool { return a.Pass },
	} {
		for len(answers) > quotedAnswers {
			i := slices.IndexFunc(answers, dispensable)
			if i < 0 {
				break
			}
			answers = slices.Delete(answers, i, i+1)
		}
	}
	return answers[max(0, len(answers)-quotedAnswers):]
}

func countVerdicts(findings []flake.Finding) map[string]int {
	counts := map[string]int{}
	for _, f := range findings {
		counts[string(f.Verdict)]++
	}
	return counts
}

func publicFlake(f repair.Flake) starter.Flake {
	public := starter.Flake{
		Test: f.Test, Suite: f.Suite, Name: f.Name, Kind: f.Kind, Why: f.Why, Polluters: f.Polluters, Together: f.Together, Needs: f.Needs,
		SecondRun: f.SecondRun, Race: f.Race, Load: f.Load, Reproduce: f.Reproduce, Failures: f.Failures, Runs: f.Runs, Rate: f.Rate,
		Diagnoses: make([]starter.Diagnosis, len(f.Diagnoses)),
	}
	for i, d := range f.Diagnoses {
		public.Diagnoses[i] = starter.Diagnosis{Cause: d.Cause, Source: d.Source}
		for _, line := range d.Lines {
			public.Diagnoses[i].Lines = append(public.Diagnoses[i].Lines, starter.Line(line))
		}
	}
	return public
}
