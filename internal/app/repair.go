package app

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/gofrs/flock"
	enumspb "go.temporal.io/api/enums/v1"
	temporalclient "go.temporal.io/sdk/client"
	sdk "go.temporal.io/sdk/temporal"

	"github.com/inquest-ci/inquest/activities"
	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/repo/checkout"
	"github.com/inquest-ci/inquest/internal/service/launch"
	"github.com/inquest-ci/inquest/starter"
	"github.com/inquest-ci/inquest/worker"
)

// RepairConfig is a checkout whose tests may be run.
type RepairConfig struct {
	Checkout checkout.Checkout
	// Runner is "pytest" or "go", or empty to tell by the folder.
	Runner string
	// OwnPatch, if set, is a diff to verify in the place of any other patch.
	OwnPatch []byte
	Project  *client.Client
}

// queue names a task queue that belongs to this machine and checkout, and to one kind of poller.
func (r RepairConfig) queue(poller string) (string, error) {
	host, err := os.Hostname()
	return fmt.Sprintf("inquest-repair-%.6x", sha256.Sum256(fmt.Appendf(nil, "%q", []string{host, r.Checkout.Dir(), poller}))), err
}

func (a *App) startRepairWorker(c temporalclient.Client, queue string, r RepairConfig) (stop func(), err error) {
	steps := &activities.Repair{Checkout: r.Checkout, Runner: r.Runner, OwnPatch: r.OwnPatch, Project: r.Project, Model: a.service.Advice.Model, Say: a.config.Notice}
	if steps.GitHub, err = GitHub(a.config.Getenv); err != nil {
		return nil, err
	}
	return worker.StartRepair(c, queue, steps)
}

// Repair runs the Repair workflow in this process. If the same request was left
// unfinished, it takes that up. If ctx ends, it cancels the workflow and waits for it
// to clean up.
func (a *App) Repair(ctx context.Context, r RepairConfig, req starter.RepairRequest) (result starter.RepairResult, err error) {
	queue, err := r.queue("command")
	if err != nil {
		return result, err
	}
	if err := a.config.makeDataDir(); err != nil {
		return result, err
	}
	turn := flock.New(a.config.path(queue + ".lock"))
	defer turn.Close()
	if free, err := turn.TryLock(); !free {
		return result, errors.Join(err, flake.Errorf(flake.ErrConflict, "another hunt or fix is running in %s: let it end first, since their tests could fail one another", r.Checkout.Dir()))
	}
	t, err := a.connect(ctx, launch.Work{Subject: queue})
	if err != nil {
		return result, err
	}
	id := fmt.Sprintf("repair-%.6x", sha256.Sum256(fmt.Appendf(nil, "%s %q %q %#v", queue, r.Runner, r.OwnPatch, req)))
	abandoned, err := a.abandon(ctx, t.Client, queue, id)
	if err != nil {
		return result, err
	}
	stop, err := a.startRepairWorker(t.Client, queue, r)
	if err != nil {
		return result, err
	}
	defer stop()
	if abandoned != "" {
		a.config.Notice("cleaning up after a different hunt or fix that was killed")
		_ = t.Client.GetWorkflow(ctx, abandoned, "").Get(ctx, nil) // it ends as cancelled
	}
	if err := os.WriteFile(a.config.path(queue+".last"), []byte(id), 0o600); err != nil {
		return result, err
	}
	if err := t.StartRepair(ctx, id, queue, req); err != nil {
		return result, err
	}
	a.config.Notice("Temporal workflow " + id)
	return a.await(ctx, t.Client, t.Client.GetWorkflow(ctx, id, ""))
}

// abandon cancels the queue's last workflow, and returns its id, if that is still open and is not the one wanted.
func (a *App) abandon(ctx context.Context, c temporalclient.Client, queue, wanted string) (string, error) {
	last, _ := os.ReadFile(a.config.path(queue + ".last")) // there may have been none
	if len(last) == 0 || string(last) == wanted {
		return "", nil
	}
	state, err := c.DescribeWorkflowExecution(ctx, string(last), "")
	if err != nil || state.GetWorkflowExecutionInfo().GetStatus() != enumspb.WORKFLOW_EXECUTION_STATUS_RUNNING {
		return "", ctx.Err() // it has ended, perhaps so long ago that it is forgotten
	}
	return string(last), c.CancelWorkflow(ctx, string(last), "")
}

func (a *App) await(ctx context.Context, c temporalclient.Client, run temporalclient.WorkflowRun) (result starter.RepairResult, err error) {
	err = run.Get(ctx, &result)
	if ctx.Err() != nil {
		a.config.Notice("cancelling, and cleaning up")
		bounded, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
		defer cancel()
		if c.CancelWorkflow(bounded, run.GetID(), run.GetRunID()) == nil {
			_ = run.Get(bounded, nil) // it ends as cancelled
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

// RepairQueue is where a checkout's Repair workflows are to be started.
type RepairQueue struct {
	Dir       string `json:"dir"`
	TaskQueue string `json:"task_queue"`
}

// WorkOnRepairs polls a task queue for each checkout, until ctx ends.
func (a *App) WorkOnRepairs(ctx context.Context, checkouts []RepairConfig, ready func([]RepairQueue) error) error {
	c, err := a.join(ctx)
	if err != nil {
		return err
	}
	defer c.Close()
	var queues []RepairQueue
	for _, r := range checkouts {
		queue, err := r.queue("worker")
		if err != nil {
			return err
		}
		stop, err := a.startRepairWorker(c, queue, r)
		if err != nil {
			return err
		}
		defer stop()
		queues = append(queues, RepairQueue{r.Checkout.Dir(), queue})
	}
	if err := ready(queues); err != nil {
		return err
	}
	<-ctx.Done()
	return nil
}
