// Package starter starts, awaits and cancels Inquest's workflows from any Go
// program that has a Temporal client. It owns their names, inputs and results,
// and is Inquest's one public Go API.
package starter

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
)

const (
	// TaskQueue is the queue that Inquest's workers poll.
	TaskQueue = "inquest"
	// InvestigateWorkflow takes a Request and returns a Result.
	InvestigateWorkflow = "Investigate"
)

// Options are the optional settings of Start and Rule.
type Options struct {
	// WorkflowID names the workflow; by default it gets a random id. If a workflow
	// with this id exists, running or not, Start returns it and starts nothing.
	WorkflowID string
	// TaskQueue replaces the default, TaskQueue.
	TaskQueue string
}

func (o Options) with(summary string) client.StartWorkflowOptions {
	return client.StartWorkflowOptions{
		ID: o.WorkflowID, TaskQueue: cmp.Or(o.TaskQueue, TaskQueue), WorkflowIDReusePolicy: enumspb.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE, StaticSummary: summary,
	}
}

// Start starts an investigation and returns the id of its workflow. Workflows
// that ask about the same uploads all give the same investigation, so Start is
// safe to repeat unless the request says Again.
func Start(ctx context.Context, c client.Client, req Request, opts Options) (string, error) {
	run, err := c.ExecuteWorkflow(ctx, opts.with(summary(req)), InvestigateWorkflow, req)
	if err != nil {
		return "", fmt.Errorf("start the investigation: %w", err)
	}
	return run.GetID(), nil
}

// Await waits for a workflow's result. If it was cancelled, terminated or failed,
// the error wraps the SDK's error for that.
func Await(ctx context.Context, c client.Client, workflowID string) (Result, error) {
	var result Result
	if err := c.GetWorkflow(ctx, workflowID, "").Get(ctx, &result); err != nil {
		return Result{}, fmt.Errorf("await the investigation: %w", err)
	}
	return result, nil
}

// Cancel asks a workflow to stop. It returns without waiting; the workflow then
// records that it was cancelled.
func Cancel(ctx context.Context, c client.Client, workflowID string) error {
	if err := c.CancelWorkflow(ctx, workflowID, ""); err != nil {
		return fmt.Errorf("cancel the investigation: %w", err)
	}
	return nil
}

// summary is the workflow's title in the Temporal UI. That is Markdown of at most
// 400 bytes, so the subject goes in a code span.
func summary(req Request) string {
	kind, subject := "run", req.Run
	if subject == "" {
		kind, subject = "test", req.Test
	}
	return fmt.Sprintf("Is the failure real? Investigates %s `%.50s`", kind, strings.NewReplacer("`", "'", "\n", " ").Replace(subject))
}
