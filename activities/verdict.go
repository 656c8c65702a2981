package activities

import (
	"context"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/triage"
	"github.com/inquest-ci/inquest/starter"
)

// Judged is the result of Verdict.
type Judged struct {
	starter.Stage
	Rules       string               `json:"rules"`
	Verdicts    map[string]int       `json:"verdicts"`
	Tests       []starter.Test       `json:"tests"`
	GateAnswers []starter.GateAnswer `json:"gate_answers,omitempty"`
}

// Verdict applies the rules, and stores verdicts and decisions with their evidence.
func (a *Investigation) Verdict(ctx context.Context, ref Ref) (Judged, error) {
	return stage(ctx, a, ref, flake.StageVerdict, func(inv store.Investigation) (Judged, error) {
		ended, out, err := a.Triage.Judge(ctx, inv)
		return Judged{
			Stage: publicStage(ended), Rules: triage.RulesVersion, Verdicts: countVerdicts(out.Findings),
			Tests: publicTests(out.Findings, out.Failures), GateAnswers: publicAnswers(out.Answers),
		}, err
	})
}
