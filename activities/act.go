package activities

import (
	"context"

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
	return starter.ActResult{Summary: summary}, err
}
