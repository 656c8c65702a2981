package workflows

import (
	"fmt"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Upkeep does one job for every project.
func Upkeep(ctx workflow.Context, in Input[flake.UpkeepRequest]) (result flake.UpkeepResult, err error) {
	req := in.Request
	summary := map[string]string{
		flake.SyncQuarantine: "Admit, evict and release tests by their verdicts",
		flake.ApplyRetention: "Delete the reports and results that are past their projects' retention",
		flake.ExportVerdicts: "Send newly completed investigations to MongoDB, without test names",
	}[req.Job]
	if summary == "" {
		return result, temporal.NewNonRetryableApplicationError(
			fmt.Sprintf("unknown job %q: give %s, %s or %s", req.Job, flake.SyncQuarantine, flake.ApplyRetention, flake.ExportVerdicts), "Invalid", nil)
	}
	const attempts = 3 // its schedule will start it again
	err = executeWithin(ctx, 6*time.Hour, req.Job, summary, attempts, req, &result)
	return result, err
}
