package app

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/gofrs/flock"
	enumspb "go.temporal.io/api/enums/v1"
	temporalclient "go.temporal.io/sdk/client"
	sdk "go.temporal.io/sdk/temporal"

	"github.com/inquest-ci/inquest/activities"
	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/repo/bisection"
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
	// Commands are for bisections. MayFetch lets one fetch commits that the checkout lacks.
	Commands bisection.Commands
	MayFetch bool
	Project  *client.Client
}

// queue names a task queue that belongs to this machine and checkout, and to one kind of poller.
func (r RepairConfig) queue(poller string) (string, error) {
	host, err := os.Hostname()
	return fmt.Sprintf("inquest-repair-%.6x", sha256.Sum256(fmt.Appendf(nil, "%q", []string{host, r.Checkout.Dir(), poller}))), err
}

func (a *App) startRepairWorker(c temporalclient.Client, queue string, r RepairConfig) (stop func(), err error) {
	steps := &activities.Repair{
		Checkout: r.Checkout, Runner: r.Runner, OwnPatch: r.OwnPatch, Commands: r.Commands, MayFetch: r.MayFetch,
		Project: r.Project, Model: a.service.Advice.Model, Say: a.config.Notice,
	}
	if steps.GitHub, err = GitHub(a.config.Getenv); err != nil {
		return nil, err
	}
	return worker.StartRepair(c, queue, steps)
}

// Repair runs the Repair workflow in this process.
func (a *App) Repair(ctx context.Context, r RepairConfig, req starter.RepairRequest) (starter.RepairResult, error) {
	return runInCheckout[starter.RepairResult](ctx, a, r, "repair", req, launch.Connection.StartRepair)
}

// Bisect runs the Bisect workflow in this process.
func (a *App) Bisect(ctx context.Context, r RepairConfig, req starter.BisectRequest) (starter.BisectResult, error) {
	return runInCheckout[starter.BisectResult](ctx, a, r, "bisect", req, launch.Connection.StartBisect)
}

// runInCheckout runs a workflow with a worker of its own. If the same request was left unfinished,
// it takes that up. If ctx ends, it cancels the workflow and waits for it to clean up.
func runInCheckout[Result, Request any](ctx context.Context, a *App, r RepairConfig, kind string, req Request,
	start func(c launch.Connection, ctx context.Context, id, queue string, req Request) error,
) (result Result, err error) {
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
		return result, errors.Join(err, flake.Errorf(flake.ErrConflict, "another hunt, fix or bisect is running in %s: let it end first, since their tests could fail one another", r.Checkout.Dir()))
	}
	t, err := a.connect(ctx, launch.Work{Subject: queue})
	if err != nil {
		return result, err
	}
	asked := fmt.Appendf(nil, "%s %q %q %#v", queue, r.Runner, r.OwnPatch, req)
	asked = append(asked, r.Commands.Setup+strings.Join(r.Commands.Test, " ")...)
	id := fmt.Sprintf("%s-%.6x", kind, sha256.Sum256(asked))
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
		a.config.Notice("cleaning up after a different hunt, fix or bisect that was killed")
		_ = t.Client.GetWorkflow(ctx, abandoned, "").Get(ctx, nil) // it ends as cancelled
	}
	if err := os.WriteFile(a.config.path(queue+".last"), []byte(id), 0o600); err != nil {
		return result, err
	}
	if err := start(t, ctx, id, queue, req); err != nil {
		return result, err
	}
	a.config.Notice("Temporal workflow " + id)
	return await[Result](ctx, a, t.Client, t.Client.GetWorkflow(ctx, id, ""))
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

func await[Result any](ctx context.Context, a *App, c temporalclient.Client, run temporalclient.WorkflowRun) (result Result, err error) {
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

// RepairQueue is where a checkout's Repair and Bisect workflows are to be started.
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
