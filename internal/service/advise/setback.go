package advise

import (
	"context"
	"errors"
	"fmt"

	"github.com/inquest-ci/inquest/internal/provider"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

// setback is why a stage did not get its provider's help. Its zero value is none.
type setback struct{ reason, why string }

// permit returns the setback, if any, in calling a provider that a variable configures.
func permit(policy settings.AIPolicy, name string, configured bool, variable string) setback {
	switch {
	case !configured:
		return setback{investigation.NotConfigured, variable + " is not set"}
	case !policy.Enabled:
		return setback{investigation.PolicyOff, "The org's AI policy is off (see `inquest admin ai-policy`)"}
	case !policy.Allows(name):
		return setback{investigation.PolicyOff, "The org's AI policy does not allow " + name}
	default:
		return setback{}
	}
}

// setbackOf turns a provider's failure into a setback. Any other error is returned.
func setbackOf(err error) (setback, error) {
	if failure, ok := errors.AsType[*provider.Error](err); ok {
		return setback{failure.Reason, failure.Error()}, nil
	}
	return setback{}, err
}

// end gives a stage its status, and a summary that goes on from the setback's words.
func (b setback) end(stage investigation.Stage, status investigation.StageStatus, then string, args ...any) investigation.Stage {
	stage.Status, stage.Reason, stage.Summary = status, b.reason, b.why+". "+fmt.Sprintf(then, args...)
	return stage
}

func done(stage investigation.Stage, summary string, args ...any) investigation.Stage {
	stage.Status, stage.Summary = investigation.StageDone, fmt.Sprintf(summary, args...)
	return stage
}

func (s *Service) skip(ctx context.Context, inv store.Investigation, stage investigation.Stage, b setback, then string) (investigation.Stage, error) {
	return s.save(ctx, inv, b.end(stage, investigation.StageSkipped, "%s", then), store.Output{})
}
