package activities

import (
	"context"
	"errors"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/starter"
)

// Ending is how a workflow ended.
type Ending struct {
	Ref
	Status investigation.Status `json:"status"`
	Error  string               `json:"error,omitempty"`
	// Skipped are the advisory stages that failed.
	Skipped []investigation.Stage `json:"skipped,omitempty"`
}

// Record stores the outcome, with its provenance.
func (a *Investigation) Record(ctx context.Context, ending Ending) (starter.Result, error) {
	inv, err := a.resume(ctx, ending.Ref, "")
	if ending.Status != investigation.StatusCompleted && (errors.Is(err, flake.ErrNotFound) || errors.Is(err, flake.ErrInvalid)) {
		return starter.Result{Status: string(ending.Status), Summary: "This workflow owns no investigation, so there is nothing to record."}, nil
	}
	if err != nil {
		return starter.Result{}, classify(ctx, err)
	}
	full, err := a.Investigations.End(ctx, inv, ending.Status, ending.Error, ending.Skipped)
	return publicResult(full), classify(ctx, err)
}
