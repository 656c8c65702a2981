package worker

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/inquest-ci/inquest/internal/service/launch"
	"github.com/inquest-ci/inquest/starter"
)

// EnsureSchedules creates the schedules of upkeep that the namespace lacks. One that
// exists is left as an operator has paused or changed it.
func EnsureSchedules(ctx context.Context, c client.Client, exporting bool) error {
	jobs := map[string]time.Duration{launch.SyncQuarantine: time.Hour, launch.ApplyRetention: 24 * time.Hour}
	if exporting {
		jobs[launch.ExportVerdicts] = 5 * time.Minute
	}
	for job, every := range jobs {
		id, first := "inquest-"+job, time.Now().Add(every/2)
		_, err := c.ScheduleClient().Create(ctx, client.ScheduleOptions{
			ID:            id,
			Spec:          client.ScheduleSpec{Intervals: []client.ScheduleIntervalSpec{{Every: every}}, StartAt: first},
			Action:        &client.ScheduleWorkflowAction{ID: id, Workflow: launch.UpkeepWorkflow, Args: []any{launch.UpkeepRequest{Job: job}}, TaskQueue: starter.TaskQueue},
			CatchupWindow: every, // after an outage, once is enough
		})
		if err != nil && !errors.Is(err, temporal.ErrScheduleAlreadyRunning) {
			return fmt.Errorf("create the schedule %s: %w", id, err)
		}
	}
	return nil
}
