package activities

import (
	"context"

	"go.temporal.io/sdk/temporal"

	"github.com/inquest-ci/inquest/internal/triage"
	"github.com/inquest-ci/inquest/starter"
)

// WriteName is the name of the Act workflow's one activity.
const WriteName = "write"

// Act holds that activity.
type Act struct{ Triage *triage.Service }

// Write makes a write that the action gate has permitted.
func (a *Act) Write(ctx context.Context, req starter.ActRequest) (starter.ActResult, error) {
	defer heartbeat(ctx)()
	summary, err := a.Triage.Write(ctx, req)
	if wait := triage.RetryAfter(err); wait > 0 {
		err = temporal.NewApplicationErrorWithOptions(err.Error(), "RateLimited", temporal.ApplicationErrorOptions{NextRetryDelay: wait})
	}
	return starter.ActResult{Summary: summary}, err
}
