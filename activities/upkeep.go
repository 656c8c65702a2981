package activities

import (
	"context"

	"go.temporal.io/sdk/activity"

	"github.com/inquest-ci/inquest/internal/service/launch"
	"github.com/inquest-ci/inquest/internal/service/upkeep"
)

// Upkeep holds the activity of the Upkeep workflow, which is registered under each job's name.
type Upkeep struct{ *upkeep.Service }

// Do does a job, and keeps its progress in the heartbeat for a retry. Every error is
// retried: a conflict is a person's change that came first.
func (a Upkeep) Do(ctx context.Context, req launch.UpkeepRequest) (launch.UpkeepResult, error) {
	var progress upkeep.Progress
	if activity.HasHeartbeatDetails(ctx) {
		if err := activity.GetHeartbeatDetails(ctx, &progress); err != nil {
			return launch.UpkeepResult{}, err
		}
	}
	save := func(p upkeep.Progress) { activity.RecordHeartbeat(ctx, p) }
	save(progress) // or a heartbeat before the first project's end would erase it
	summary, err := a.Run(ctx, req, progress, save)
	return launch.UpkeepResult{Summary: summary}, err
}
