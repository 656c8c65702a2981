package activities

import (
	"context"

	"github.com/inquest-ci/inquest/internal/logic/rules"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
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
	inv, err := a.resume(ctx, ref, investigation.StageVerdict)
	if err != nil {
		return Judged{}, classify(ctx, err)
	}
	ended, out, err := a.Investigations.Judge(ctx, inv)
	return Judged{
		Stage: publicStage(ended), Rules: rules.Version, Verdicts: countVerdicts(out.Findings),
		Tests: publicTests(out.Findings, out.Failures), GateAnswers: publicAnswers(out.Answers),
	}, classify(ctx, err)
}
