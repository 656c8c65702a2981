// Package launch starts Inquest's workflows, and asks after them. No other part of Inquest starts one.
package launch

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	commonpb "go.temporal.io/api/common/v1"
	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

// Connection is a connection, and the task queue on which a worker is polling.
type Connection struct {
	Client               client.Client
	Namespace, TaskQueue string
}

// Connector reaches Temporal.
type Connector func(context.Context, Work) (Connection, error)

// Work is the workflow that a connection is wanted for, if it is to make progress.
// A command that runs its own engine polls a task queue named after the subject,
// so that it takes no backlog, and sees that workflow to its end.
type Work struct{ Subject, WorkflowID string }

// State is what has become of the workflow that owns an investigation.
type State struct {
	// Missing means that Temporal has no such workflow. Otherwise it has a status.
	Missing bool
	Status  investigation.Status
	// Stranded means that it is open on a task queue that nobody polls: the process
	// that ran it has died, and another now holds the engine.
	Stranded bool
}

// Describe says what has become of a workflow.
func (c Connection) Describe(ctx context.Context, owner store.Owner) (State, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	reply, err := c.Client.DescribeWorkflowExecution(ctx, owner.WorkflowID, owner.RunID)
	if _, missing := errors.AsType[*serviceerror.NotFound](err); missing {
		return State{Missing: true}, nil
	}
	if err != nil {
		return State{}, unavailable(err)
	}
	switch reply.GetWorkflowExecutionInfo().GetStatus() {
	case enumspb.WORKFLOW_EXECUTION_STATUS_RUNNING, enumspb.WORKFLOW_EXECUTION_STATUS_PAUSED:
		return State{Status: investigation.StatusRunning, Stranded: reply.GetExecutionConfig().GetTaskQueue().GetName() != c.TaskQueue}, nil
	case enumspb.WORKFLOW_EXECUTION_STATUS_CANCELED:
		return State{Status: investigation.StatusCancelled}, nil
	case enumspb.WORKFLOW_EXECUTION_STATUS_TERMINATED:
		return State{Status: investigation.StatusTerminated}, nil
	default: // had it completed the investigation, nobody would be asking
		return State{Status: investigation.StatusFailed}, nil
	}
}

// Terminate ends a workflow at once, unless it has just closed.
func (c Connection) Terminate(ctx context.Context, owner store.Owner, reason string) error {
	return call(ctx, func(ctx context.Context) error {
		return ignoreClosed(c.Client.TerminateWorkflow(ctx, owner.WorkflowID, owner.RunID, reason))
	})
}

// throughAPI is the reason that Temporal is given for a cancel by one of Inquest's own callers.
const throughAPI = "asked through Inquest"

// Cancel asks a workflow to stop, unless it has just closed. Its history names the caller.
func (c Connection) Cancel(ctx context.Context, workflowID, caller string) error {
	return call(ctx, func(ctx context.Context) error {
		_, err := c.Client.WorkflowService().RequestCancelWorkflowExecution(ctx, &workflowservice.RequestCancelWorkflowExecutionRequest{
			Namespace: c.Namespace, WorkflowExecution: &commonpb.WorkflowExecution{WorkflowId: workflowID}, Identity: caller, Reason: throughAPI, RequestId: rand.Text(),
		})
		return ignoreClosed(err)
	})
}

// Identity says who started a workflow, as far as Temporal was told.
func (c Connection) Identity(ctx context.Context, owner store.Owner) (string, error) {
	first, err := c.history(ctx, owner).Next()
	return nameOf(first.GetWorkflowExecutionStartedEventAttributes().GetIdentity()), unavailable(err)
}

// Stopper says likewise who cancelled or terminated it.
func (c Connection) Stopper(ctx context.Context, owner store.Owner) (string, error) {
	for events := c.history(ctx, owner); events.HasNext(); {
		event, err := events.Next()
		if err != nil {
			return "", unavailable(err)
		}
		if cancel := event.GetWorkflowExecutionCancelRequestedEventAttributes(); cancel.GetCause() == throughAPI && flake.CheckLabel("identity", cancel.GetIdentity()) == nil {
			return cancel.GetIdentity(), nil
		} else if end := event.GetWorkflowExecutionTerminatedEventAttributes(); cancel != nil || end != nil {
			return nameOf(cancel.GetIdentity() + end.GetIdentity()), nil
		}
	}
	return nameOf(""), nil
}

func (c Connection) history(ctx context.Context, owner store.Owner) client.HistoryEventIterator {
	return c.Client.GetWorkflowHistory(ctx, owner.WorkflowID, owner.RunID, false, enumspb.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
}

func nameOf(identity string) string {
	if identity == "" || flake.CheckLabel("identity", identity) != nil {
		return "temporal"
	}
	return "temporal:" + identity
}

// IsPolled reports whether a worker has lately asked a task queue for work.
func (c Connection) IsPolled(ctx context.Context, queue string) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	reply, err := c.Client.DescribeTaskQueue(ctx, queue, enumspb.TASK_QUEUE_TYPE_WORKFLOW)
	return len(reply.GetPollers()) > 0, unavailable(err)
}

// ignoreClosed drops the error for acting on a workflow that has just closed.
func ignoreClosed(err error) error {
	if _, closed := errors.AsType[*serviceerror.NotFound](err); closed {
		return nil
	}
	return err
}

// callTimeout is how long the SDK may go on retrying a Temporal that is down.
const callTimeout = 10 * time.Second

func call(ctx context.Context, do func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return unavailable(do(ctx))
}

func unavailable(err error) error {
	if err == nil {
		return nil
	}
	return flake.Errorf(flake.ErrUnavailable, "no answer from Temporal (%w): try again when it is back", err)
}
