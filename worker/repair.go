package worker

import (
	"fmt"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/inquest-ci/inquest/activities"
	"github.com/inquest-ci/inquest/starter"
	"github.com/inquest-ci/inquest/workflows"
)

// StartRepair polls one checkout's task queue until stop is called. It runs one
// activity at a time, since tests that share a machine can fail one another.
func StartRepair(c client.Client, taskQueue string, a *activities.Repair) (stop func(), err error) {
	options := options()
	options.MaxConcurrentActivityExecutionSize = 1
	w := worker.New(c, taskQueue, options)
	w.RegisterWorkflowWithOptions(workflows.Repair, workflow.RegisterOptions{Name: starter.RepairWorkflow})
	w.RegisterActivityWithOptions(a.Prepare, activity.RegisterOptions{Name: activities.PrepareName})
	w.RegisterActivityWithOptions(a.Detect, activity.RegisterOptions{Name: activities.DetectName})
	w.RegisterActivityWithOptions(a.Reproduce, activity.RegisterOptions{Name: activities.ReproduceName})
	w.RegisterActivityWithOptions(a.CleanUp, activity.RegisterOptions{Name: activities.CleanUpName})
	if err := w.Start(); err != nil {
		return nil, fmt.Errorf("start the repair worker: %w", err)
	}
	return w.Stop, nil
}
