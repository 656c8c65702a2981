package hypothesis

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

// Model is something that answers a prompt.
type Model interface {
	// Name returns its provider's name, as an AI policy has it, and its own.
	Name() (provider, model string)
	Ask(ctx context.Context, prompt investigation.Prompt) (string, error)
}

// Open reports whether a finding has a cause left to find. It has none if the test
// is well, or if rules have put its failure down to an outage.
func Open(f flake.Finding) bool {
	has := func(kind flake.EvidenceKind) bool {
		return slices.ContainsFunc(f.Evidence, func(e flake.Evidence) bool { return e.Kind == kind })
	}
	return f.Verdict != flake.Stable && has(flake.EvidenceFailure) && !has(flake.EvidenceOutage)
}

// Ask puts the case to a model, and returns each reply as checked. If all of the
// first is rejected, the model is told why and asked once more.
func (c Case) Ask(ctx context.Context, model Model) (replies []Checked, err error) {
	const tries = 2
	var rejected []investigation.Rejection
	for try := 1; try <= tries; try++ {
		reply, err := model.Ask(ctx, c.prompt(rejected))
		if err != nil {
			return replies, err
		}
		checked := c.Check(reply)
		for i := range checked.Rejections {
			checked.Rejections[i].Try = try
		}
		if replies, rejected = append(replies, checked), checked.Rejections; len(checked.Hypotheses) > 0 || len(rejected) == 0 {
			break
		}
	}
	return replies, nil
}

// Greet checks that a model answers at all, with as few tokens as can be.
func Greet(ctx context.Context, model Model) error {
	reply, err := model.Ask(ctx, investigation.Prompt{
		System: "Reply with JSON alone.", User: `Reply with {"ok":true}`,
		Schema: []byte(`{"type":"object","additionalProperties":false,"required":["ok"],"properties":{"ok":{"type":"boolean"}}}`),
	})
	if err == nil && !strings.Contains(reply, `"ok"`) {
		err = errors.New("the model answered, but not with the JSON that it was asked for")
	}
	return err
}
