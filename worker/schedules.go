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
	const day, week = 24 * time.Hour, 7 * 24 * time.Hour
	const mondayMorning = 4*day + 8*time.Hour // intervals count from a Thursday's start, in UTC
	jobs := map[string]client.ScheduleIntervalSpec{
		launch.SyncQuarantine: {Every: time.Hour}, launch.ApplyRetention: {Every: day}, launch.SendReviews: {Every: week, Offset: mondayMorning},
	}
	if exporting {
		jobs[launch.ExportVerdicts] = client.ScheduleIntervalSpec{Every: 5 * time.Minute}
	}
	for job, interval := range jobs {
		id, first := "inquest-"+job, time.Now().Add(min(interval.Every, day)/2)
		_, err := c.ScheduleClient().Create(ctx, client.ScheduleOptions{
			ID:            id,
			Spec:          client.ScheduleSpec{Intervals: []client.ScheduleIntervalSpec{interval}, StartAt: first},
			Action:        &client.ScheduleWorkflowAction{ID: id, Workflow: launch.UpkeepWorkflow, Args: []any{launch.UpkeepRequest{Job: job}}, TaskQueue: starter.TaskQueue},
			CatchupWindow: interval.Every, // after an outage, once is enough
		})
		if err != nil && !errors.Is(err, temporal.ErrScheduleAlreadyRunning) {
			return fmt.Errorf("create the schedule %s: %w", id, err)
		}
	}
	return nil
}
