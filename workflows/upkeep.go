package workflows

import (
	"fmt"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/inquest-ci/inquest/internal/service/launch"
)

// Upkeep does one job for every project.
func Upkeep(ctx workflow.Context, in Input[launch.UpkeepRequest]) (result launch.UpkeepResult, err error) {
	req := in.Request
	summary := map[string]string{
		launch.SyncQuarantine: "Admit, evict and release tests by their verdicts",
		launch.ApplyRetention: "Delete the reports and results that are past their projects' retention",
		launch.ExportVerdicts: "Send newly completed investigations to MongoDB, without test names",
		launch.SendReviews:    "Send the weekly reviews of the projects that allow them",
	}[req.Job]
	if summary == "" {
		return result, temporal.NewNonRetryableApplicationError(
			fmt.Sprintf("unknown job %q: give %s, %s, %s or %s", req.Job, launch.SyncQuarantine, launch.ApplyRetention, launch.ExportVerdicts, launch.SendReviews), "Invalid", nil)
	}
	attempts := int32(3)               // its schedule will start it again
	if req.Job == launch.SendReviews { // but only after a week
		attempts = 30
	}
	err = executeWithin(ctx, 6*time.Hour, req.Job, summary, attempts, &result, req)
	return result, err
}
