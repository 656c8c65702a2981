// Package activities holds the steps of Inquest's workflows.
// Each is safe to repeat. What they take and return is written to the
// workflow's history, so it is ids and plain words, never test output.
//
// It exports only what Inquest's own wiring needs, and is no API for other programs.
package activities

import (
	"context"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/triage"
	"github.com/inquest-ci/inquest/starter"
)

// RecordName is the last activity's name. The others are named after their stages.
// Names are in histories, so they never change.
const RecordName = "record"

// Investigation holds the activities of the Investigate workflow.
type Investigation struct{ Triage *triage.Service }

// Ref tells a stage what its workflow has claimed.
type Ref struct {
	flake.ProjectRef
	ID string `json:"investigation"`
	// ClaimedBy is the workflow run that claimed it. After a reset that is not the
	// run which executes the stage.
	ClaimedBy string `json:"claimed_by_run"`
}

// stage runs one stage on the investigation that the workflow owns.
func stage[T any](ctx context.Context, a *Investigation, ref Ref, name flake.StageName, run func(store.Investigation) (T, error)) (result T, err error) {
	defer heartbeat(ctx)()
	inv, err := a.Triage.Resume(ctx, ref.ProjectRef, owner(ctx), ref.ID, ref.ClaimedBy, name)
	if err == nil {
		result, err = run(inv)
	}
	return result, classify(ctx, err)
}

func (a *Investigation) advise(ctx context.Context, ref Ref, name flake.StageName,
	run func(context.Context, store.Investigation) (flake.Stage, error),
) (starter.Stage, error) {
	return stage(ctx, a, ref, name, func(inv store.Investigation) (starter.Stage, error) {
		ended, ok, err := a.Triage.Advised(ctx, inv, name)
		if err == nil && !ok {
			ended, err = run(ctx, inv)
		}
		return publicStage(ended), err
	})
}

func owner(ctx context.Context) store.Owner {
	execution := activity.GetInfo(ctx).WorkflowExecution
	return store.Owner{WorkflowID: execution.ID, RunID: execution.RunID}
}

// heartbeat tells Temporal that the activity is alive until stop is called. The
// replies are how a cancellation reaches it.
func heartbeat(ctx context.Context) (stop func()) {
	ticker, done := time.NewTicker(time.Second), make(chan struct{})
	go func() {
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				activity.RecordHeartbeat(ctx)
			case <-done:
				return
			}
		}
	}()
	return func() { close(done) }
}

// classify stops retries that cannot succeed. Other errors are transient.
func classify(ctx context.Context, err error) error {
	switch {
	case err != nil && ctx.Err() != nil:
		return ctx.Err() // a driver may have called the cancellation something else
	case flake.Permanent(err):
		return temporal.NewNonRetryableApplicationError(err.Error(), "Permanent", nil)
	default:
		return err
	}
}
