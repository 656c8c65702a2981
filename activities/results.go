package activities

import (
	"fmt"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/triage"
	"github.com/inquest-ci/inquest/starter"
)

// namedTests is how many tests a history names.
const namedTests = 20

func publicResult(inv flake.Investigation) starter.Result {
	result := starter.Result{
		Summary: triage.Headline(inv.Tests, inv.Failures),
		ID:      inv.ID, Revision: inv.Revision, WorkflowID: inv.WorkflowID, Status: string(inv.Status), Rules: inv.Rules,
		Verdicts: countVerdicts(inv.Tests), Tests: publicTests(inv.Tests, inv.Failures), GateAnswers: publicAnswers(inv.Answers),
	}
	if inv.Status != flake.StatusCompleted {
		result.Summary = fmt.Sprintf("Recorded as %s, after %s.", inv.Status, flake.Plural(len(inv.Stages), "stage"))
	}
	for _, stage := range inv.Stages {
		result.Stages = append(result.Stages, publicStage(stage))
	}
	return result
}

func publicStage(s flake.Stage) starter.Stage {
	return starter.Stage{Name: string(s.Name), Status: string(s.Status), Reason: s.Reason, Summary: s.Summary, Provider: s.Provider}
}

func publicTests(findings []flake.Finding, failures []flake.Failure) []starter.Test {
	worst := flake.WorstFailures(failures)
	findings = flake.BlockingFirst(findings, worst)
	tests := []starter.Test{}
	for _, f := range findings[:min(namedTests, len(findings))] {
		tests = append(tests, starter.Test{
			Test: flake.Clip(f.String(), 300), ID: f.ID, Verdict: string(f.Verdict), Why: f.Why,
			Decision: string(worst[f.ID].Decision), DecisionWhy: worst[f.ID].Why,
		})
	}
	return tests
}

func publicAnswers(answers []flake.Answer) (public []starter.GateAnswer) {
	answers = answers[max(0, len(answers)-namedTests):]
	for _, a := range answers {
		answer := starter.GateAnswer{Pass: a.Pass, Summary: a.Summary, AnsweredAt: a.AnsweredAt}
		if a.Job != nil {
			answer.Job = flake.Clip(a.Job.String(), 300)
		}
		for _, f := range a.Failures[:min(len(a.Failures), namedTests/len(answers))] {
			answer.Decisions = append(answer.Decisions, fmt.Sprintf("%s: %s (%s). %s", flake.Clip(f.String(), 300), f.Decision, f.Reason, f.Why))
		}
		public = append(public, answer)
	}
	return public
}

func countVerdicts(findings []flake.Finding) map[string]int {
	counts := map[string]int{}
	for _, f := range findings {
		counts[string(f.Verdict)]++
	}
	return counts
}
