package triage

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/rules"
	"github.com/inquest-ci/inquest/internal/store"
)

// View is where and when tests are judged from. Its zero value is the default
// branch, as of the newest result.
type View struct {
	AsOf   time.Time
	Branch string
}

// endOfTime is later than every run.
var endOfTime = time.UnixMicro(math.MaxInt64)

// viewpoint is a View worked out for one project.
type viewpoint struct {
	store.Snapshot
	asOf          time.Time // zero if there is no run by then
	branch, topic string
	// The window has runs on the branch, oldest first, and others.
	runs      []rules.Matrix
	otherRuns int
	clocks    map[string][]time.Time
	// When each run in the window started, dirty or not: on the default branch, and on the others.
	trunkStarts, topicStarts []time.Time
}

func newViewpoint(ctx context.Context, snapshot store.Snapshot, view View) (v viewpoint, err error) {
	if err := flake.CheckLabel("branch", view.Branch); err != nil {
		return v, err
	}
	v.Snapshot = snapshot.SeenFrom(view.Branch)
	if view.AsOf.IsZero() {
		view.AsOf = endOfTime
	}
	if v.asOf, err = snapshot.Newest(ctx, view.AsOf); err != nil {
		return v, err
	}
	runs, err := snapshot.Runs(ctx, v.asOf.Add(-rules.WindowLength), v.asOf)
	if err != nil {
		return v, err
	}
	defaultBranch, err := snapshot.DefaultBranch(ctx)
	if err != nil {
		return v, err
	}
	v.clocks = clocks(runs, defaultBranch)
	v.branch, v.topic = cmp.Or(view.Branch, defaultBranch), flake.Run{Branch: view.Branch}.Topic(defaultBranch)
	for _, run := range runs {
		if !run.Dirty && run.Topic(defaultBranch) == v.topic {
			v.runs = append(v.runs, rules.Matrix{Run: run.Run, Envs: run.Envs})
		}
		if run.Topic(defaultBranch) == "" {
			v.trunkStarts = append(v.trunkStarts, run.StartedAt)
		} else {
			v.topicStarts = append(v.topicStarts, run.StartedAt)
		}
	}
	v.otherRuns = len(runs) - len(v.runs)
	if v.topic == "" || len(v.runs) > 0 { // a pull request from a fork's main is a topic, and no branch
		return v, nil
	}
	known, err := snapshot.HasBranch(ctx, v.topic)
	if err == nil && !known {
		err = flake.Errorf(flake.ErrNotFound, "project %q has no run on branch %q: check the name; the default branch is %q", snapshot.Project.Project, v.topic, defaultBranch)
	}
	return v, err
}

// clocks lists the runs in which each component's tests were due.
func clocks(runs []store.RunSummary, defaultBranch string) map[string][]time.Time {
	due := map[string][]time.Time{}
	for _, run := range runs {
		if run.Dirty || run.Topic(defaultBranch) != "" {
			continue
		}
		for _, component := range run.Components {
			due[component] = append(due[component], run.StartedAt)
		}
	}
	return due
}

func (v viewpoint) window(ctx context.Context, tests []store.Test, depth store.Depth) (*flake.Window, error) {
	w, err := v.Window(ctx, tests, v.asOf, depth)
	if err != nil {
		return nil, err
	}
	w.Clocks = v.clocks
	return w, nil
}

// sees reports whether a chain is of a clean run on the viewpoint's branch, or on the default one.
func (v viewpoint) sees(w *flake.Window, chain flake.Chain) bool {
	run := w.Runs[chain.Run]
	topic := run.Topic(w.DefaultBranch)
	return !run.Dirty && (topic == "" || topic == v.topic)
}
