package activities

import (
	"cmp"
	"context"
	"fmt"

	"go.temporal.io/sdk/activity"

	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/repo/checkout"
	"github.com/inquest-ci/inquest/starter"
)

// The names of the Bisect workflow's activities.
const (
	FindRangeName = "find_range"
	SearchName    = "search"
	ConcludeName  = "conclude"
)

// Search is a bisection as far as it has got. Each step is given the last one's, so a crash loses one step.
type Search struct {
	starter.BisectResult
	Request   starter.BisectRequest `json:"request"`
	Workspace string                `json:"workspace"`
	// Known is the test as the project or the runner knows it, once either does.
	Known flake.Test `json:"known"`
	// Whole means that the test is run with all the others, as it has not failed by itself.
	Whole  bool          `json:"whole,omitempty"`
	Blamed *flake.Commit `json:"blamed,omitempty"`
}

const mostCommits, mostRuns = 20_000, 5000

// FindRange checks a request, settles its commits, and makes a workspace.
func (a *Repair) FindRange(ctx context.Context, req starter.BisectRequest) (s Search, err error) {
	defer func() { err = classify(ctx, err) }()
	if req.MaxRuns = cmp.Or(req.MaxRuns, 1000); req.Test == "" || req.MaxRuns < 2 || req.MaxRuns > mostRuns {
		return s, flake.Errorf(flake.ErrInvalid, "give a test, and from 2 to %d runs", mostRuns)
	}
	profile, err := a.Project.Profile(ctx, req.Test, client.View{})
	if err != nil && !flake.Permanent(err) {
		return s, err
	} else if err != nil && req.Good == "" { // with a range, a run can tell which test is meant
		return s, fmt.Errorf("%w; or give a good commit", err)
	}
	if s.Known = profile.Test; s.Known.RunError {
		return s, flake.Errorf(flake.ErrInvalid, "%s is a build or set-up error, and commits that do not build are skipped: use git bisect", s.Known)
	}
	if good, bad := profile.Range(); req.Good == "" {
		if req.Good, req.Bad = good, cmp.Or(req.Bad, bad); good == "" {
			return s, flake.Errorf(flake.ErrInvalid, "the test's history does not show between which commits it began to fail: give a good commit, and a bad one unless that is HEAD")
		}
	}
	if s.Good, err = a.resolve(ctx, req.Good); err != nil {
		return s, err
	}
	if s.Bad, err = a.resolve(ctx, cmp.Or(req.Bad, "HEAD")); err != nil {
		return s, err
	}
	if req.OnlyMerged && !a.Checkout.IsMerged(ctx, s.Bad) && (!a.MayFetch || a.Checkout.Fetch(ctx) != nil || !a.Checkout.IsMerged(ctx, s.Bad)) {
		return s, flake.Errorf(flake.ErrInvalid, "commit %s is not merged into the checkout's branch or its upstream, so it is not run", flake.ShortCommit(s.Bad))
	}
	commits, err := a.Checkout.Range(ctx, s.Good, s.Bad, mostCommits)
	if err != nil {
		return s, err
	}
	workspace, err := checkout.NewWorkspace()
	s.Request, s.Workspace, s.Good, s.Commits = req, string(workspace), commits[0].ID, len(commits)-1
	s.Summary = "The range has " + flake.Plural(s.Commits, "commit") + "."
	return s, err
}

// resolve finds a commit. A worker's checkout is likely to lack the newest ones.
func (a *Repair) resolve(ctx context.Context, name string) (string, error) {
	commit, err := a.Checkout.Resolve(ctx, name)
	if err != nil && a.MayFetch && a.Checkout.Fetch(ctx) == nil {
		return a.Checkout.Resolve(ctx, name)
	}
	return commit, err
}

// Conclude removes a search's workspace, and stores its answer for the test's investigations.
func (a *Repair) Conclude(ctx context.Context, s Search) (err error) {
	a.searchers.Delete(s.Workspace)
	if s.Workspace != "" {
		err = checkout.Workspace(s.Workspace).Remove()
	}
	answer := flake.Bisection{
		Test: s.Known.ID, Bad: cmp.Or(s.Bad, s.Request.Bad), Outcome: flake.BisectOutcome(s.Outcome), Culprit: s.Blamed, Summary: flake.Clip(s.Summary, 1000),
		WorkflowID: activity.GetInfo(ctx).WorkflowExecution.ID,
	}
	if _, isID := flake.ParseTestID(s.Request.Test); isID && answer.Test == "" { // its range could not be found
		answer.Test = s.Request.Test
	}
	if answer.Test != "" && answer.Outcome != "" && flake.IsCommitID(answer.Bad) {
		if _, unsaved := a.Project.SaveSources(ctx, flake.Sources{Bisection: &answer}); unsaved != nil {
			a.Say("no investigation will have this answer: " + unsaved.Error())
		}
	}
	return classify(ctx, err)
}
