// Package workflows holds Inquest's Temporal workflows. They are deterministic,
// and histories recorded by earlier releases must replay.
//
// It exports only what Inquest's own wiring needs; other programs use package starter.
package workflows

import (
	"cmp"
	"errors"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/inquest-ci/inquest/activities"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/starter"
)

// Investigate answers "is this failure real?" for a run or a test.
func Investigate(ctx workflow.Context, req starter.Request) (starter.Result, error) {
	inv := newInvestigation(ctx, req)

	answer, err := inv.collect(ctx)
	if answer != nil { // another workflow has investigated the same uploads
		return *answer, inv.index(ctx, answer.Verdicts)
	}
	if err == nil {
		err = inv.verdict(ctx)
	}
	// From here on stages only advise: one that fails is skipped, with its reason.
	for _, stage := range []step{
		{flake.StageResearch, "Search the web for these failures, if a provider is configured"},
		{flake.StageBrowse, "Capture allowlisted sources as evidence, if a provider is configured"},
		{flake.StageHypothesize, "Propose causes that cite the evidence"},
		{flake.StagePrioritize, "Rank what to look at first"},
		{flake.StageBrief, "Write the brief for on-call"},
	} {
		if err == nil {
			err = inv.advise(ctx, stage)
		}
	}
	return inv.record(ctx, err)
}

// step is a stage, and what the Temporal UI says that it is about to do.
type step struct {
	name    flake.StageName
	summary string
}

type investigation struct {
	req     starter.Request
	ref     activities.Ref
	skipped []flake.Stage
}

func newInvestigation(ctx workflow.Context, req starter.Request) *investigation {
	req.Org, req.Project = cmp.Or(req.Org, flake.DefaultOrg), cmp.Or(req.Project, flake.DefaultProject)
	// Whoever resets a workflow wants it done again, not its old answer.
	if info := workflow.GetInfo(ctx); info.FirstRunID != "" && info.FirstRunID != info.WorkflowExecution.RunID {
		req.Again = true
	}
	return &investigation{req: req, ref: activities.Ref{ProjectRef: flake.ProjectRef{Org: req.Org, Project: req.Project}}}
}

func (inv *investigation) collect(ctx workflow.Context) (*starter.Result, error) {
	if err := inv.index(ctx, nil); err != nil {
		return nil, err
	}
	var collected activities.Collected
	err := execute(ctx, string(flake.StageCollect), "Claim the investigation and freeze its evidence", essentialAttempts, inv.req, &collected)
	if err == nil {
		inv.ref = collected.Claim
	}
	return collected.Answer, err
}

func (inv *investigation) verdict(ctx workflow.Context) error {
	var judged activities.Judged
	if err := execute(ctx, string(flake.StageVerdict), "Apply the rules: is each failure real or flaky?", essentialAttempts, inv.ref, &judged); err != nil {
		return err
	}
	return inv.index(ctx, judged.Verdicts)
}

// advise returns an error only if the workflow is cancelled.
func (inv *investigation) advise(ctx workflow.Context, stage step) error {
	err := execute(ctx, string(stage.name), stage.summary, advisoryAttempts, inv.ref, nil)
	if err != nil {
		skipped := flake.Stage{Name: stage.name, Status: flake.StageSkipped, Reason: flake.StageError, Summary: "It failed: " + cause(err)}
		if ctx.Err() != nil {
			skipped.Reason, skipped.Summary = flake.StageCancelled, "The investigation was cancelled before this stage ended."
		}
		inv.skipped = append(inv.skipped, skipped)
	}
	return ctx.Err()
}

// record stores how the investigation ended, also when it was cancelled.
func (inv *investigation) record(ctx workflow.Context, problem error) (starter.Result, error) {
	ending := activities.Ending{Ref: inv.ref, Status: flake.StatusCompleted, Skipped: inv.skipped}
	switch {
	case problem != nil && ctx.Err() != nil:
		ending.Status, problem = flake.StatusCancelled, ctx.Err()
	case problem != nil:
		ending.Status, ending.Error = flake.StatusFailed, cause(problem)
		// Without the activity's wrapping, the UI leads with what to do about it.
		problem = temporal.NewNonRetryableApplicationError(ending.Error, "InvestigationFailed", nil)
	}

	ctx, cancel := workflow.NewDisconnectedContext(ctx)
	defer cancel()
	var result starter.Result
	err := execute(ctx, activities.RecordName, "Record the outcome ("+string(ending.Status)+") and its provenance", essentialAttempts, ending, &result)
	return result, cmp.Or(problem, err)
}

// How often a transient error is tried. Ten attempts span about three minutes,
// which outlasts a restart of the database.
const (
	essentialAttempts = 10
	advisoryAttempts  = 4
)

func execute(ctx workflow.Context, activity, summary string, attempts int32, input, result any) error {
	return executeWithin(ctx, 15*time.Minute, activity, summary, attempts, input, result)
}

func executeWithin(ctx workflow.Context, limit time.Duration, activity, summary string, attempts int32, input, result any) error {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		Summary:             summary,
		StartToCloseTimeout: limit,
		HeartbeatTimeout:    10 * time.Second, // how soon a dead worker is replaced
		WaitForCancellation: true,             // so that nothing is written after the record
		RetryPolicy:         &temporal.RetryPolicy{InitialInterval: time.Second, MaximumInterval: 30 * time.Second, MaximumAttempts: attempts},
	})
	return workflow.ExecuteActivity(ctx, activity, input).Get(ctx, result)
}

// cause returns an activity's error as the activity put it.
func cause(err error) string {
	var failure *temporal.ApplicationError
	if errors.As(err, &failure) {
		return failure.Message()
	}
	return err.Error()
}
