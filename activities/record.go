package activities

import (
	"context"
	"errors"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/starter"
)

// Ending is how a workflow ended.
type Ending struct {
	Ref
	Status flake.Status `json:"status"`
	Error  string       `json:"error,omitempty"`
	// Skipped are the advisory stages that failed.
	Skipped []flake.Stage `json:"skipped,omitempty"`
}

// Record stores the outcome, with its provenance.
func (a *Investigation) Record(ctx context.Context, ending Ending) (starter.Result, error) {
	defer heartbeat(ctx)()
	inv, err := a.Triage.Resume(ctx, ending.ProjectRef, owner(ctx), ending.ID, ending.ClaimedBy, "")
	if ending.Status != flake.StatusCompleted && (errors.Is(err, flake.ErrNotFound) || errors.Is(err, flake.ErrInvalid)) {
		return starter.Result{Status: string(ending.Status), Summary: "This workflow owns no investigation, so there is nothing to record."}, nil
	}
	if err != nil {
		return starter.Result{}, classify(ctx, err)
	}
	full, err := a.Triage.End(ctx, inv, ending.Status, ending.Error, ending.Skipped)
	return publicResult(full), classify(ctx, err)
}
