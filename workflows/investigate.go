// Package workflows holds Inquest's Temporal workflows. They are deterministic,
// and histories recorded by earlier releases must replay.
//
// It exports only what Inquest's own wiring needs; other programs use package starter.
package workflows

import (
	"cmp"
	"errors"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/inquest-ci/inquest/activities"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/service/investigate"
	"github.com/inquest-ci/inquest/internal/service/launch"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/starter"
)

// Investigate answers "is this failure real?" for a run or a test.
func Investigate(ctx workflow.Context, req starter.Request) (starter.Result, error) {
	inv := beginInvestigating(ctx, req)

	collected, err := inv.collect(ctx)
	if answer := collected.Answer; answer != nil { // another workflow has investigated the same uploads
		return *answer, index(ctx, inv.req, answer.Verdicts, collected.Index)
	}
	if err == nil {
		err = inv.verdict(ctx)
	}
	// From here on stages only advise: one that fails is skipped, with its reason.
	for _, stage := range []step{
		{investigation.StageResearch, "Search the web for these failures, if a provider is configured"},
		{investigation.StageBrowse, "Capture allowlisted sources as evidence, if a provider is configured"},
		{investigation.StageHypothesize, "Propose causes that cite the evidence"},
		{investigation.StagePrioritize, "Rank what to look at first"},
		{investigation.StageBrief, "Write the brief for on-call"},
	} {
		if err == nil {
			err = inv.advise(ctx, stage)
		}
	}
	return inv.record(ctx, err)
}

// step is a stage, and what the Temporal UI says that it is about to do.
type step struct {
	name    investigation.StageName
	summary string
}

type investigating struct {
	req     starter.Request
	ref     activities.Ref
	skipped []investigation.Stage
}

func beginInvestigating(ctx workflow.Context, req starter.Request) *investigating {
	req.Org, req.Project = cmp.Or(req.Org, flake.DefaultOrg), cmp.Or(req.Project, flake.DefaultProject)
	// Whoever resets a workflow wants it done again, not its old answer.
	if info := workflow.GetInfo(ctx); info.FirstRunID != "" && info.FirstRunID != info.WorkflowExecution.RunID {
		req.Again = true
	}
	return &investigating{req: req, ref: activities.Ref{ProjectRef: flake.ProjectRef{Org: req.Org, Project: req.Project}}}
}

func (inv *investigating) collect(ctx workflow.Context) (none activities.Collected, _ error) {
	if err := index(ctx, inv.req, nil, nil); err != nil {
		return none, err
	}
	const longestWait, mostWaiting = 15 * time.Second, 3 * time.Hour
	began := workflow.Now(ctx)
	for awaited, wait := "", 250*time.Millisecond; ; wait = min(2*wait, longestWait) {
		var collected activities.Collected
		err := execute(ctx, string(investigation.StageCollect), "Claim the investigation and freeze its evidence", essentialAttempts, &collected, inv.req, awaited)
		if err != nil {
			return none, err
		}
		if awaited = collected.Await; awaited == "" {
			inv.ref = collected.Claim
			return collected, nil
		}
		if workflow.Now(ctx).Sub(began) > mostWaiting {
			return none, errors.New("investigation " + awaited + " of the same uploads has not ended in 3 hours: cancel it, and ask again")
		}
		timer := workflow.TimerOptions{Summary: "Wait for the workflow that is investigating the same uploads"}
		if err := workflow.NewTimerWithOptions(ctx, wait, timer).Get(ctx, nil); err != nil {
			return none, err
		}
	}
}

func (inv *investigating) verdict(ctx workflow.Context) error {
	var judged activities.Judged
	if err := execute(ctx, string(investigation.StageVerdict), "Apply the rules: is each failure real or flaky?", essentialAttempts, &judged, inv.ref); err != nil {
		return err
	}
	for _, b := range judged.Bisections {
		startBisection(ctx, b)
	}
	return index(ctx, inv.req, judged.Verdicts, judged.Index)
}

// startBisection does not wait for its answer, which it stores by itself. Nor does it mind an
// error: the likeliest is that an earlier investigation of the same break has started it.
func startBisection(ctx workflow.Context, b investigate.Bisection) {
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	ctx = workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{
		WorkflowID: b.WorkflowID, TaskQueue: b.TaskQueue, ParentClosePolicy: enumspb.PARENT_CLOSE_POLICY_ABANDON, StaticSummary: launch.BisectSummary,
	})
	_ = workflow.ExecuteChildWorkflow(ctx, starter.BisectWorkflow, b.Request).GetChildWorkflowExecution().Get(ctx, nil)
}

// advise returns an error only if the workflow is cancelled.
func (inv *investigating) advise(ctx workflow.Context, stage step) error {
	err := execute(ctx, string(stage.name), stage.summary, advisoryAttempts, nil, inv.ref)
	if err != nil {
		skipped := investigation.Stage{Name: stage.name, Status: investigation.StageSkipped, Reason: investigation.StageError, Summary: "It failed: " + cause(err)}
		if ctx.Err() != nil {
			skipped.Reason, skipped.Summary = investigation.StageCancelled, "The investigation was cancelled before this stage ended."
		}
		inv.skipped = append(inv.skipped, skipped)
	}
	return ctx.Err()
}

// record stores how the investigation ended, also when it was cancelled.
func (inv *investigating) record(ctx workflow.Context, problem error) (starter.Result, error) {
	ending := activities.Ending{Ref: inv.ref, Status: investigation.StatusCompleted, Skipped: inv.skipped}
	switch {
	case problem != nil && ctx.Err() != nil:
		ending.Status, problem = investigation.StatusCancelled, ctx.Err()
	case problem != nil:
		ending.Status, ending.Error = investigation.StatusFailed, cause(problem)
		// Without the activity's wrapping, the UI leads with what to do about it.
		problem = temporal.NewNonRetryableApplicationError(ending.Error, "InvestigationFailed", nil)
	}

	ctx, cancel := workflow.NewDisconnectedContext(ctx)
	defer cancel()
	var result starter.Result
	err := execute(ctx, activities.RecordName, "Record the outcome ("+string(ending.Status)+") and its provenance", essentialAttempts, &result, ending)
	return result, cmp.Or(problem, err)
}

// How often a transient error is tried. Ten attempts span about three minutes,
// which outlasts a restart of the database.
const (
	essentialAttempts = 10
	advisoryAttempts  = 4
)

func execute(ctx workflow.Context, activity, summary string, attempts int32, result any, inputs ...any) error {
	return executeWithin(ctx, 15*time.Minute, activity, summary, attempts, result, inputs...)
}

func executeWithin(ctx workflow.Context, limit time.Duration, activity, summary string, attempts int32, result any, inputs ...any) error {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		Summary:             summary,
		StartToCloseTimeout: limit,
		HeartbeatTimeout:    10 * time.Second, // how soon a dead worker is replaced
		WaitForCancellation: true,             // so that nothing is written after the record
		RetryPolicy:         &temporal.RetryPolicy{InitialInterval: time.Second, MaximumInterval: 30 * time.Second, MaximumAttempts: attempts},
	})
	return workflow.ExecuteActivity(ctx, activity, inputs...).Get(ctx, result)
}

// cause returns an activity's error as the activity put it.
func cause(err error) string {
	var failure *temporal.ApplicationError
	if errors.As(err, &failure) {
		return failure.Message()
	}
	return err.Error()
}
