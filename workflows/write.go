package workflows

import (
	"errors"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/inquest-ci/inquest/activities"
	"github.com/inquest-ci/inquest/internal/service/launch"
)

// restAfterLimit is how long a write that has given up on a rate limit keeps its workflow open,
// which keeps the dispatcher from starting another.
const restAfterLimit = 6 * time.Hour

// Write makes one write outside Inquest. Even a refusal is tried again, ever more slowly, as an
// operator may mend a token; and were the workflow to fail, the dispatcher would start another at once.
func Write(ctx workflow.Context, req launch.WriteRequest) (result launch.WriteResult, err error) {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		Summary:                "Make the write, if it is still due and allowed",
		StartToCloseTimeout:    15 * time.Minute,
		ScheduleToCloseTimeout: 24 * time.Hour,
		HeartbeatTimeout:       10 * time.Second,
		RetryPolicy:            &temporal.RetryPolicy{InitialInterval: 2 * time.Second, BackoffCoefficient: 3, MaximumInterval: 15 * time.Minute},
	})
	err = workflow.ExecuteActivity(ctx, activities.WriteName, req).Get(ctx, &result)
	if failure, ok := errors.AsType[*temporal.ApplicationError](err); ok && failure.Type() == activities.StillLimited {
		_ = workflow.Sleep(ctx, restAfterLimit) // cancelling only ends the rest early
	}
	return result, err
}
