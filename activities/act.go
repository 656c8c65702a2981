package activities

import (
	"context"

	"go.temporal.io/sdk/temporal"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/triage"
)

// WriteName is the name of the Act workflow's one activity.
const WriteName = "write"

// Act holds that activity.
type Act struct{ Triage *triage.Service }

// Write makes a write that the action gate has permitted.
func (a *Act) Write(ctx context.Context, req flake.ActRequest) (flake.ActResult, error) {
	defer heartbeat(ctx)()
	summary, err := a.Triage.Write(ctx, req)
	if wait := triage.RetryAfter(err); wait > 0 {
		err = temporal.NewApplicationErrorWithOptions(err.Error(), "RateLimited", temporal.ApplicationErrorOptions{NextRetryDelay: wait})
	}
	return flake.ActResult{Summary: summary}, err
}
