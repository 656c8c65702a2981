package launch

import (
	"context"
	"fmt"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/starter"
)

// StartInvestigation starts the workflow of an investigation that is queued.
func (c Connection) StartInvestigation(ctx context.Context, inv store.Investigation) error {
	req := starter.Request{Org: inv.Snapshot.Org, Project: inv.Project, Run: inv.Run, Test: inv.Test}
	return call(ctx, func(ctx context.Context) error {
		_, err := starter.Start(ctx, c.Client, req, starter.Options{WorkflowID: inv.WorkflowID, TaskQueue: c.TaskQueue})
		return err
	})
}

// StartWrite names the workflow after the write, so that only one is ever at work on it.
func (c Connection) StartWrite(ctx context.Context, req WriteRequest) error {
	return c.start(ctx, WriteWorkflow, req, client.StartWorkflowOptions{
		ID: fmt.Sprintf("act/%s/%s/%s/%.40s", req.Org, req.Project, req.Write, req.Subject), TaskQueue: c.TaskQueue,
		StaticSummary: "Make a write that the project's policy has permitted: " + req.Write,
	})
}

// StartRepair starts a repair on a checkout's queue, unless it is running. One for an issue runs only once.
func (c Connection) StartRepair(ctx context.Context, id, queue string, req starter.RepairRequest) error {
	options := client.StartWorkflowOptions{
		ID: id, TaskQueue: queue, StaticSummary: "Find the flaky tests of a checkout and what makes each fail; if asked, fix them",
	}
	if req.Issue != "" {
		options.WorkflowIDReusePolicy = enumspb.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE
		options.StaticSummary = "Fix a proven flake, and open a verified patch as a draft pull request"
	}
	return c.start(ctx, starter.RepairWorkflow, req, options)
}

// StartRuling starts the workflow whose history is to have a ruling that has been stored.
func (c Connection) StartRuling(ctx context.Context, ref flake.ProjectRef, r flake.IncidentRuling) error {
	input := starter.Ruling{Org: ref.Org, Project: ref.Project, Investigation: r.Investigation, Test: r.Subject, Kind: string(r.Kind), Undoes: r.Undoes, Reason: r.Reason, By: r.By}
	if r.ExpiresAt != nil {
		input.ExpiresAt = *r.ExpiresAt
	}
	return c.start(ctx, starter.RuleWorkflow, input, client.StartWorkflowOptions{
		ID: r.WorkflowID, TaskQueue: c.TaskQueue, WorkflowIDReusePolicy: enumspb.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE, StaticSummary: "Record a person's word on an investigation",
	})
}

// StartBisect starts a bisection on a checkout's queue, unless it is running.
func (c Connection) StartBisect(ctx context.Context, id, queue string, req starter.BisectRequest) error {
	return c.start(ctx, starter.BisectWorkflow, req, client.StartWorkflowOptions{ID: id, TaskQueue: queue, StaticSummary: BisectSummary})
}

// BisectSummary is that workflow's title in the Temporal UI.
const BisectSummary = "Find the commit that broke a test, or that made it flaky"

// start does nothing if the workflow's id is taken.
func (c Connection) start(ctx context.Context, name string, input any, options client.StartWorkflowOptions) error {
	return call(ctx, func(ctx context.Context) error {
		_, err := c.Client.ExecuteWorkflow(ctx, options, name, input)
		return err
	})
}
