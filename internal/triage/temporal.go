package triage

import (
	"context"
	"errors"
	"fmt"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/starter"
)

// Temporal is a connection, and the task queue on which a worker is polling.
type Temporal struct {
	Client    client.Client
	TaskQueue string
}

// Connector reaches Temporal.
type Connector func(context.Context, Work) (Temporal, error)

// Work is the workflow that a connection is wanted for, if it is to make progress.
// A command that runs its own engine polls a task queue named after the subject,
// so that it takes no backlog, and sees that workflow to its end.
type Work struct{ Subject, WorkflowID string }

func workOf(inv store.Investigation) Work {
	return Work{Subject: fmt.Sprintf("%s/%s/%s", inv.Snapshot.Org, inv.Project, inv.Subject), WorkflowID: inv.WorkflowID}
}

// ownerState is what has become of the workflow that owns an investigation.
type ownerState struct {
	// missing means that Temporal has no such workflow. Otherwise it has a status.
	missing bool
	status  flake.Status
	// stranded means that it is open on a task queue that nobody polls: the process
	// that ran it has died, and another now holds the engine.
	stranded bool
}

func (t Temporal) describe(ctx context.Context, owner store.Owner) (ownerState, error) {
	ctx, cancel := context.WithTimeout(ctx, temporalPatience)
	defer cancel()
	reply, err := t.Client.DescribeWorkflowExecution(ctx, owner.WorkflowID, owner.RunID)
	if _, missing := errors.AsType[*serviceerror.NotFound](err); missing {
		return ownerState{missing: true}, nil
	}
	if err != nil {
		return ownerState{}, unavailable(err)
	}
	switch reply.GetWorkflowExecutionInfo().GetStatus() {
	case enumspb.WORKFLOW_EXECUTION_STATUS_RUNNING, enumspb.WORKFLOW_EXECUTION_STATUS_PAUSED:
		return ownerState{status: flake.StatusRunning, stranded: reply.GetExecutionConfig().GetTaskQueue().GetName() != t.TaskQueue}, nil
	case enumspb.WORKFLOW_EXECUTION_STATUS_CANCELED:
		return ownerState{status: flake.StatusCancelled}, nil
	case enumspb.WORKFLOW_EXECUTION_STATUS_TERMINATED:
		return ownerState{status: flake.StatusTerminated}, nil
	default: // had it completed the investigation, nobody would be asking
		return ownerState{status: flake.StatusFailed}, nil
	}
}

func (t Temporal) start(ctx context.Context, inv store.Investigation) error {
	req := starter.Request{Org: inv.Snapshot.Org, Project: inv.Project, Run: inv.Run, Test: inv.Test}
	return ask(ctx, func(ctx context.Context) error {
		_, err := starter.Start(ctx, t.Client, req, starter.Options{WorkflowID: inv.WorkflowID, TaskQueue: t.TaskQueue})
		return err
	})
}

func (t Temporal) terminate(ctx context.Context, owner store.Owner, reason string) error {
	return ask(ctx, func(ctx context.Context) error {
		return ignoreClosed(t.Client.TerminateWorkflow(ctx, owner.WorkflowID, owner.RunID, reason))
	})
}

// identity says who started a workflow, as far as Temporal was told.
func (t Temporal) identity(ctx context.Context, owner store.Owner) (string, error) {
	first, err := t.Client.GetWorkflowHistory(ctx, owner.WorkflowID, owner.RunID, false, enumspb.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT).Next()
	if err != nil {
		return "", unavailable(err)
	}
	identity := first.GetWorkflowExecutionStartedEventAttributes().GetIdentity()
	if identity == "" || flake.CheckLabel("identity", identity) != nil {
		return "temporal", nil
	}
	return "temporal:" + identity, nil
}

// ignoreClosed drops the error for acting on a workflow that has just closed.
func ignoreClosed(err error) error {
	if _, closed := errors.AsType[*serviceerror.NotFound](err); closed {
		return nil
	}
	return err
}

// temporalPatience is how long the SDK may go on retrying a Temporal that is down.
const temporalPatience = 10 * time.Second

func ask(ctx context.Context, call func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, temporalPatience)
	defer cancel()
	return unavailable(call(ctx))
}

func unavailable(err error) error {
	if err == nil {
		return nil
	}
	return flake.Errorf(flake.ErrUnavailable, "no answer from Temporal (%w): try again when it is back", err)
}
