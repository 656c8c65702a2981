package activities

import (
	"context"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/triage"
)

// Upkeep holds the activities of the Upkeep workflow, each named after its job.
type Upkeep struct{ Triage *triage.Service }

// SyncQuarantine brings every quarantine in line with its verdicts.
func (a *Upkeep) SyncQuarantine(ctx context.Context, _ flake.UpkeepRequest) (flake.UpkeepResult, error) {
	defer heartbeat(ctx)()
	return upkept(a.Triage.SyncQuarantines(ctx))
}

// ApplyRetention deletes what no policy keeps.
func (a *Upkeep) ApplyRetention(ctx context.Context, _ flake.UpkeepRequest) (flake.UpkeepResult, error) {
	defer heartbeat(ctx)()
	return upkept(a.Triage.ApplyRetention(ctx))
}

// ExportVerdicts sends completed investigations to the archive, if there is one.
func (a *Upkeep) ExportVerdicts(ctx context.Context, req flake.UpkeepRequest) (flake.UpkeepResult, error) {
	defer heartbeat(ctx)()
	return upkept(a.Triage.ExportVerdicts(ctx, req.Again))
}

// upkept leaves every error to be retried: a conflict is a person's change that came first.
func upkept(summary string, err error) (flake.UpkeepResult, error) {
	return flake.UpkeepResult{Summary: summary}, err
}
