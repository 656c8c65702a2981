package app

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	sdk "go.temporal.io/sdk/temporal"

	"github.com/inquest-ci/inquest/activities"
	"github.com/inquest-ci/inquest/internal/triage"
	"github.com/inquest-ci/inquest/starter"
	"github.com/inquest-ci/inquest/worker"
)

// Repair runs the Repair workflow in this process, on a task queue of this machine
// and checkout. If the same request was left unfinished, it takes that up. If ctx
// ends, it cancels the workflow and waits for it to clean up.
func (a *App) Repair(ctx context.Context, steps *activities.Repair, req starter.RepairRequest) (result starter.RepairResult, err error) {
	host, err := os.Hostname()
	if err != nil {
		return result, err
	}
	queue := fmt.Sprintf("inquest-repair-%.6x", sha256.Sum256(fmt.Appendf(nil, "%q", []string{host, steps.Checkout.Root, steps.Checkout.Folder, steps.Runner})))
	t, err := a.connect(ctx, triage.Work{Subject: queue})
	if err != nil {
		return result, err
	}
	run, err := t.Client.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID: fmt.Sprintf("repair-%.6x", sha256.Sum256(fmt.Appendf(nil, "%s %#v", queue, req))), TaskQueue: queue,
		WorkflowIDConflictPolicy: enumspb.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING, StaticSummary: "Find the flaky tests of a checkout, and what makes each fail",
	}, starter.RepairWorkflow, req)
	if err != nil {
		return result, fmt.Errorf("start the repair: %w", err)
	}
	stop, err := worker.StartRepair(t.Client, queue, steps)
	if err != nil {
		return result, err
	}
	defer stop()
	steps.Say("Temporal workflow " + run.GetID())

	err = run.Get(ctx, &result)
	if ctx.Err() != nil {
		steps.Say("cancelling, and cleaning up")
		patience, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
		defer cancel()
		if t.Client.CancelWorkflow(patience, run.GetID(), run.GetRunID()) == nil {
			_ = run.Get(patience, nil) // it ends as cancelled
		}
		return result, ctx.Err()
	}
	if failure, ok := errors.AsType[*sdk.ApplicationError](err); ok {
		return result, errors.New(failure.Message())
	}
	if sdk.IsCanceledError(err) {
		return result, fmt.Errorf("workflow %s was cancelled in Temporal", run.GetID())
	}
	return result, err
}
