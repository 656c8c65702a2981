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
	register := func(name string, fn any) { w.RegisterActivityWithOptions(fn, activity.RegisterOptions{Name: name}) }
	register(activities.PrepareName, a.Prepare)
	register(activities.DetectName, a.Detect)
	register(activities.ReproduceName, a.Reproduce)
	register(activities.DiagnoseName, a.Diagnose)
	register(activities.PatchName, a.Patch)
	register(activities.VerifyName, a.Verify)
	register(activities.DeliverName, a.Deliver)
	register(activities.PullRequestName, a.PullRequest)
	register(activities.CleanUpName, a.CleanUp)
	if err := w.Start(); err != nil {
		return nil, fmt.Errorf("start the repair worker: %w", err)
	}
	return func() { w.Stop(); a.Close() }, nil
}
