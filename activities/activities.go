// Package activities holds the steps of Inquest's workflows.
// Each is safe to repeat. What they take and return is written to the
// workflow's history, so it is ids and plain words, never test output.
//
// It exports only what Inquest's own wiring needs, and is no API for other programs.
package activities

import (
	"context"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/service"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

// RecordName is the last activity's name. The others are named after their stages.
// Names are in histories, so they never change.
const RecordName = "record"

// Investigation holds the activities of the Investigate and Rule workflows.
type Investigation struct {
	*service.Services
	// Searchable means that the namespace has the optional search attributes.
	Searchable bool
}

// Ref tells a stage what its workflow has claimed.
type Ref struct {
	flake.ProjectRef
	ID string `json:"investigation"`
	// ClaimedBy is the workflow run that claimed it. After a reset that is not the
	// run which executes the stage.
	ClaimedBy string `json:"claimed_by_run"`
}

// resume returns the investigation that the workflow owns, before a stage or, with none, before its end.
func (a *Investigation) resume(ctx context.Context, ref Ref, stage investigation.StageName) (store.Investigation, error) {
	project, err := a.Store.Project(ctx, ref.ProjectRef)
	if err != nil {
		return store.Investigation{}, err
	}
	return a.Investigations.Resume(ctx, project, owner(ctx), ref.ID, ref.ClaimedBy, stage)
}

func owner(ctx context.Context) store.Owner {
	execution := activity.GetInfo(ctx).WorkflowExecution
	return store.Owner{WorkflowID: execution.ID, RunID: execution.RunID}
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
