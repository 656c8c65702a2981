package starter

import (
	"context"
	"fmt"
	"time"

	"go.temporal.io/sdk/client"
)

// ProgressQuery is answered with a Progress by each of Inquest's workflows.
const ProgressQuery = "progress"

// Progress is how far a workflow has got.
type Progress struct {
	// Doing is the step that it is at, in plain words, and Since when that began.
	Doing string    `json:"doing"`
	Since time.Time `json:"since"`
	// Steps counts those before it, and Done has the last ten.
	Steps int      `json:"steps_done"`
	Done  []string `json:"done"`
}

// ProgressOf asks a workflow. That needs a worker on its task queue.
func ProgressOf(ctx context.Context, c client.Client, workflowID string) (p Progress, err error) {
	answer, err := c.QueryWorkflow(ctx, workflowID, "", ProgressQuery)
	if err == nil {
		err = answer.Get(&p)
	}
	if err != nil {
		return Progress{}, fmt.Errorf("ask for the workflow's progress: %w", err)
	}
	return p, nil
}
