// Package evidence reads from the store the windows that the rules judge.
package evidence

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/rules"
	"github.com/inquest-ci/inquest/internal/store"
)

// View is where and when tests are judged from. Its zero value is the default
// branch, as of the newest result.
type View struct {
	AsOf   time.Time
	Branch string
}

// Viewpoint is a View worked out for one project.
type Viewpoint struct {
	store.Snapshot
	AsOf          time.Time // zero if there is no run by then
	Start         time.Time // how far back the window reaches
	Since         time.Time // of the window's oldest run
	Branch, Topic string
	// Trunk is the default branch's name.
	Trunk string
	// Branches are the other topics of the window, the latest to run first.
	Branches []string
	// The window has runs on the branch, oldest first, and others.
	BranchRuns []rules.Matrix
	OtherRuns  int
	// LatestRun is the id of the branch's newest, or if it has none of the window's.
	LatestRun string
	clocks    map[string][]time.Time
	// When each run in the window started, dirty or not: on the default branch, and on the others.
	trunkStarts, topicStarts []time.Time
}

// From works out a view for a project.
func From(ctx context.Context, snapshot store.Snapshot, view View) (v Viewpoint, err error) {
	if err := flake.CheckLabel("branch", view.Branch); err != nil {
		return v, err
	}
	v.Snapshot = snapshot.SeenFrom(view.Branch)
	if view.AsOf.IsZero() {
		view.AsOf = store.EndOfTime
	}
	if v.AsOf, err = snapshot.Newest(ctx, view.AsOf); err != nil {
		return v, err
	}
	if v.Start, err = snapshot.WindowStart(ctx, v.AsOf); err != nil {
		return v, err
	}
	runs, err := snapshot.Runs(ctx, v.Start, v.AsOf)
	if err != nil {
		return v, err
	}
	defaultBranch, err := snapshot.DefaultBranch(ctx)
	if err != nil {
		return v, err
	}
	v.Trunk, v.clocks = defaultBranch, clocks(runs, defaultBranch)
	v.Branch, v.Topic = cmp.Or(view.Branch, defaultBranch), flake.Run{Branch: view.Branch}.Topic(defaultBranch)
	for _, run := range runs {
		if !run.Dirty && run.Topic(defaultBranch) == v.Topic {
			v.BranchRuns, v.LatestRun = append(v.BranchRuns, rules.Matrix{Run: run.Run, Envs: run.Envs, Components: run.Components}), run.ID
		} else if len(v.BranchRuns) == 0 {
			v.LatestRun = run.ID
		}
		if run.Topic(defaultBranch) == "" {
			v.trunkStarts = append(v.trunkStarts, run.StartedAt)
		} else {
			v.topicStarts = append(v.topicStarts, run.StartedAt)
		}
	}
	if v.OtherRuns, v.Branches = len(runs)-len(v.BranchRuns), latestTopics(runs, defaultBranch); len(runs) > 0 {
		v.Since = runs[0].StartedAt
	}
	if v.Topic == "" || len(v.BranchRuns) > 0 { // a pull request from a fork's main is a topic, and no branch
		return v, nil
	}
	known, err := snapshot.HasBranch(ctx, v.Topic)
	if err == nil && !known {
		others := ""
		if len(v.Branches) > 0 {
			others = ", and the latest others are " + strings.Join(v.Branches[:min(5, len(v.Branches))], ", ")
		}
		err = flake.Errorf(flake.ErrNotFound, "project %q has no run on branch %q: check the name; the default branch is %q%s", snapshot.Project.Project, v.Topic, defaultBranch, others)
	}
	return v, err
}

func latestTopics(runs []store.RunSummary, defaultBranch string) []string {
	const most = 100
	topics := []string{}
	for _, run := range slices.Backward(runs) {
		if topic := run.Topic(defaultBranch); topic != "" && len(topics) < most && !slices.Contains(topics, topic) {
			topics = append(topics, topic)
		}
	}
	return topics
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

// Histories returns the window of some tests.
func (v Viewpoint) Histories(ctx context.Context, tests []store.Test, depth store.Depth) (*flake.Window, error) {
	w, err := v.Window(ctx, tests, v.AsOf, depth)
	if err != nil {
		return nil, err
	}
	w.Clocks = v.clocks
	return w, nil
}

// Sees reports whether a chain is of a clean run on the viewpoint's branch, or on the default one.
func (v Viewpoint) Sees(w *flake.Window, chain flake.Chain) bool {
	run := w.Runs[chain.Run]
	topic := run.Topic(w.DefaultBranch)
	return !run.Dirty && (topic == "" || topic == v.Topic)
}

// Judge gives the verdicts on tests, a batch at a time to bound memory.
func (v Viewpoint) Judge(ctx context.Context, tests []store.Test) ([]flake.Finding, error) {
	const resultsPerBatch = 500_000
	findings := []flake.Finding{}
	for batch := range slices.Chunk(tests, resultsPerBatch/max(1, min(len(v.BranchRuns)+v.OtherRuns, rules.WindowResults))) {
		w, err := v.Histories(ctx, batch, store.Outcomes)
		if err != nil {
			return nil, err
		}
		findings = append(findings, rules.Judge(w, v.Topic)...)
	}
	return findings, nil
}

// Reach returns how far back a window that ends at a time is sure to have all of the
// branch's results, or the zero time if it never fills. The default branch can fill
// it, and all the others share one allowance.
func (v Viewpoint) Reach(end time.Time) time.Time {
	filledAt := func(starts []time.Time) time.Time {
		if n, _ := slices.BinarySearchFunc(starts, end.Add(1), time.Time.Compare); n >= rules.WindowResults {
			return starts[n-rules.WindowResults]
		}
		return time.Time{}
	}
	trunk, topics := filledAt(v.trunkStarts), filledAt(v.topicStarts)
	if v.Topic != "" && topics.After(trunk) {
		return topics
	}
	return trunk
}
