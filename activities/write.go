package activities

import (
	"context"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/service"
	"github.com/inquest-ci/inquest/internal/service/launch"
	"github.com/inquest-ci/inquest/internal/service/outbound"
)

// WriteName is the name of the write workflow's one activity.
const WriteName = "write"

// StillLimited is the type of its error once it has given up waiting for a rate limit.
const StillLimited = "StillLimited"

// Outbound holds that activity.
type Outbound struct{ *service.Services }

// Write makes a write that the planner has permitted.
func (a *Outbound) Write(ctx context.Context, req launch.WriteRequest) (launch.WriteResult, error) {
	project, err := a.Store.Project(ctx, flake.ProjectRef{Org: req.Org, Project: req.Project})
	if err != nil {
		return launch.WriteResult{}, err
	}
	summary, err := a.Outbound.Write(ctx, project, req)
	if wait, giveUp := outbound.RetryAfter(err, int(activity.GetInfo(ctx).Attempt)); giveUp {
		err = temporal.NewNonRetryableApplicationError(err.Error(), StillLimited, nil)
	} else if wait > 0 {
		err = temporal.NewApplicationErrorWithOptions(err.Error(), "RateLimited", temporal.ApplicationErrorOptions{NextRetryDelay: wait})
	}
	return launch.WriteResult{Summary: summary}, err
}
