package workflows

import (
	"cmp"

	"go.temporal.io/sdk/workflow"

	"github.com/inquest-ci/inquest/activities"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/starter"
)

// Bisect finds the commit that broke a test, or that made it flaky.
func Bisect(ctx workflow.Context, in Input[starter.BisectRequest]) (starter.BisectResult, error) {
	s := activities.Search{Request: in.Request}
	err := work(ctx, activities.FindRangeName, "Find the commits to search, and make a disposable workspace", in.Request, &s)
	for err == nil && s.Outcome == "" {
		var next activities.Search
		if err = work(ctx, activities.SearchName, "Run the test on the commits that tell the most. "+s.Summary, s, &next); err == nil {
			s = next
		}
	}
	if err != nil && ctx.Err() == nil {
		s.Outcome, s.Summary = string(flake.CannotRun), "The bisection failed: "+cause(err)+"."
	}
	err = plainly(ctx, "BisectFailed", err)

	ctx, cancel := workflow.NewDisconnectedContext(ctx)
	defer cancel()
	if s.Runs == nil {
		s.Runs = []starter.CommitRuns{}
	}
	return s.BisectResult, cmp.Or(err, work(ctx, activities.ConcludeName, "Store the answer, and remove the workspace", s, nil))
}
