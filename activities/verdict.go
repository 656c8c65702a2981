package activities

import (
	"context"

	"github.com/inquest-ci/inquest/internal/logic/rules"
	"github.com/inquest-ci/inquest/internal/service/investigate"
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
	// A history from before these were given lacks them, and so replays without their commands.
	Index      *Index                  `json:"index,omitempty"`
	Bisections []investigate.Bisection `json:"bisections,omitempty"`
}

// Verdict applies the rules, and stores verdicts and decisions with their evidence.
func (a *Investigation) Verdict(ctx context.Context, ref Ref) (Judged, error) {
	inv, err := a.resume(ctx, ref, investigation.StageVerdict)
	if err != nil {
		return Judged{}, classify(ctx, err)
	}
	j, err := a.Investigations.Judge(ctx, inv)
	return Judged{
		Stage: publicStage(j.Stage), Rules: rules.Version, Verdicts: countVerdicts(j.Tests),
		Tests: publicTests(j.Tests, j.Failures), GateAnswers: publicAnswers(j.Answers), Index: a.index(j.Investigation, j.Branch), Bisections: j.Bisections,
	}, classify(ctx, err)
}
