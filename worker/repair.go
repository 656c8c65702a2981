package worker

import (
	"fmt"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"

	"github.com/inquest-ci/inquest/activities"
	"github.com/inquest-ci/inquest/starter"
	"github.com/inquest-ci/inquest/workflows"
)

// StartRepair polls one checkout's task queue until stop is called. It runs one
// activity at a time, since tests that share a machine can fail one another.
func StartRepair(c client.Client, taskQueue string, a *activities.Repair) (stop func(), err error) {
	options := options(time.Hour)
	options.MaxConcurrentActivityExecutionSize = 1
	w := worker.New(c, taskQueue, options)
	registerWorkflow(w, starter.RepairWorkflow, workflows.Repair)
	registerWorkflow(w, workflows.RepairTestName, workflows.RepairTest)
	register(w, activities.PrepareName, a.Prepare)
	register(w, activities.DetectName, a.Detect)
	register(w, activities.ReproduceName, a.Reproduce)
	register(w, activities.DiagnoseName, a.Diagnose)
	register(w, activities.PatchName, a.Patch)
	register(w, activities.VerifyName, a.Verify)
	register(w, activities.DeliverName, a.Deliver)
	register(w, activities.PullRequestName, a.PullRequest)
	register(w, activities.CleanUpName, a.CleanUp)

	registerWorkflow(w, starter.BisectWorkflow, workflows.Bisect)
	register(w, activities.FindRangeName, a.FindRange)
	register(w, activities.SearchName, a.Search)
	register(w, activities.ConcludeName, a.Conclude)
	if err := w.Start(); err != nil {
		return nil, fmt.Errorf("start the repair worker: %w", err)
	}
	return func() { w.Stop(); a.Close() }, nil
}
