package triage

import (
	"cmp"
	"context"
	"math"
	"slices"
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
}

func newViewpoint(ctx context.Context, snapshot store.Snapshot, view View) (v viewpoint, err error) {
	if err := flake.CheckLabel("branch", view.Branch); err != nil {
		return v, err
	}
	v.Snapshot = snapshot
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
			v.runs = append(v.runs, rules.Matrix{Run: run.Run, Envs: len(run.Envs)})
		}
	}
	v.otherRuns = len(runs) - len(v.runs)
	if v.topic == "" {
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

// Report judges a project's tests. It lists those that need attention, or all.
func (s *Service) Report(ctx context.Context, ref flake.ProjectRef, view View, all bool) (flake.Report, error) {
	snapshot, err := s.snapshot(ctx, ref)
	if err != nil {
		return flake.Report{}, err
	}
	v, err := newViewpoint(ctx, snapshot, view)
	if err != nil {
		return flake.Report{}, err
	}
	report := flake.Report{Project: ref.Project, Rules: rules.Version, Branch: v.branch, Runs: len(v.runs), OtherRuns: v.otherRuns, Tests: []flake.Finding{}, Incidents: []flake.Incident{}}
	if v.asOf.IsZero() {
		return report, nil
	}
	report.AsOf = &v.asOf
	if report.Known, err = v.CountTests(ctx); err != nil {
		return flake.Report{}, err
	}

	failed, err := v.FailedBetween(ctx, v.asOf.Add(-rules.WindowLength), v.asOf)
	if err != nil {
		return flake.Report{}, err
	}
	w, err := v.window(ctx, failed, store.Details)
	if err != nil {
		return flake.Report{}, err
	}
	report.Tests = rules.Judge(w, v.topic)
	report.Incidents = rules.Incidents(w, report.Tests)
	if report.Health, err = v.health(ctx, w); err != nil {
		return flake.Report{}, err
	}

	if all {
		if report.Tests, err = v.judgeTheRest(ctx, report.Tests); err != nil {
			return flake.Report{}, err
		}
	} else {
		report.Tests = slices.DeleteFunc(report.Tests, func(f flake.Finding) bool { return f.Verdict == flake.Stable || f.Has(flake.Retired) })
	}
	slices.SortFunc(report.Tests, rules.WorstFirst)
	return report, nil
}

// judgeTheRest adds every test that has no finding yet, a batch at a time to
// bound memory.
func (v viewpoint) judgeTheRest(ctx context.Context, findings []flake.Finding) ([]flake.Finding, error) {
	tests, err := v.Tests(ctx)
	if err == nil {
		tests, err = v.Current(ctx, tests)
	}
	if err != nil {
		return nil, err
	}
	judged := map[string]bool{}
	for _, f := range findings {
		judged[f.ID] = true
	}
	const resultsPerBatch = 500_000
	batchSize := resultsPerBatch / min(len(v.runs)+v.otherRuns, rules.WindowResults)
	for batch := range slices.Chunk(slices.DeleteFunc(tests, func(t store.Test) bool { return judged[t.ID] }), batchSize) {
		w, err := v.window(ctx, batch, store.Outcomes)
		if err != nil {
			return nil, err
		}
		findings = append(findings, rules.Judge(w, v.topic)...)
	}
	return findings, nil
}

// Explain tells all that is known of one test, and stores nothing. Its causes are
// those of rules.
func (s *Service) Explain(ctx context.Context, ref flake.ProjectRef, query string, view View) (flake.Explanation, error) {
	snapshot, err := s.snapshot(ctx, ref)
	if err != nil {
		return flake.Explanation{}, err
	}
	test, err := findCurrentTest(ctx, snapshot, query)
	if err != nil {
		return flake.Explanation{}, err
	}
	v, err := newViewpoint(ctx, snapshot, view)
	if err != nil {
		return flake.Explanation{}, err
	}
	if v.asOf.IsZero() {
		return flake.Explanation{}, flake.Errorf(flake.ErrNotFound, "project %q has no run by %s: give a later time", ref.Project, view.AsOf.Format(time.RFC3339))
	}
	w, err := v.evidence(ctx, []store.Test{test}, "", store.Details, s.Now())
	if err == nil {
		err = v.AddExamples(ctx, w)
	}
	if err != nil {
		return flake.Explanation{}, err
	}

	e := flake.Explanation{Finding: rules.Judge(w, v.topic)[0], Rules: rules.Version, AsOf: v.asOf, History: recentSightings(w)}
	if e.LastPassedAt != nil {
		e.SecondsSinceLastPass = new(int64(v.asOf.Sub(*e.LastPassedAt).Seconds()))
	}
	err = s.explainCauses(ctx, &e, nil)
	return e, err
}

// ExplainWithModel is Explain, but looks for causes as an investigation does.
func (s *Service) ExplainWithModel(ctx context.Context, ref flake.ProjectRef, query string, view View) (flake.Explanation, error) {
	e, err := s.Explain(ctx, ref, query, view)
	if err == nil {
		err = s.explainCauses(ctx, &e, &asking{org: ref.Org})
	}
	return e, err
}

func (s *Service) explainCauses(ctx context.Context, e *flake.Explanation, ask *asking) error {
	stage, out, err := s.findCauses(ctx, []flake.Finding{e.Finding}, ask)
	e.Hypothesize, e.Causes, e.Rejections = stage, append([]flake.Hypothesis{}, out.Hypotheses...), append([]flake.Rejection{}, out.Rejections...)
	if e.Mode = flake.ByRules; stage.Status == flake.StageDone {
		e.Mode = flake.ByModel
	}
	return err
}

func recentSightings(w *flake.Window) []flake.Sighting {
	const perEnv = 60
	sightings, inEnv := []flake.Sighting{}, map[string]int{}
	for _, chain := range slices.Backward(w.Histories[0].Chains) {
		if inEnv[chain.Env]++; inEnv[chain.Env] > perEnv {
			continue
		}
		run := w.Runs[chain.Run]
		failure, _ := chain.LastFailure()
		s := flake.Sighting{
			Run: run.ID, Commit: run.Commit, Branch: run.Branch, StartedAt: run.StartedAt,
			Env: chain.Env, Outcome: chain.Outcome, Signature: failure.Signature,
		}
		for _, link := range chain.Links {
			s.Attempts = append(s.Attempts, link.Outcome)
		}
		sightings = append(sightings, s)
	}
	slices.Reverse(sightings)
	return sightings
}
