package triage

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/rules"
	"github.com/inquest-ci/inquest/internal/store"
)

// maxJudgedTests bounds the evidence of a run in which everything failed.
const maxJudgedTests = 2000

// Collect freezes an investigation's evidence: the windows of its tests, as they
// stood when it was claimed. A run is seen as of its own start, a test as of the
// newest result.
func (s *Service) Collect(ctx context.Context, inv store.Investigation) (flake.Stage, error) {
	tests, v, err := subjectTests(ctx, inv)
	if err != nil {
		return flake.Stage{}, err
	}
	w, err := v.evidence(ctx, tests, inv.Run, store.Details, inv.CreatedAt)
	if err == nil {
		err = v.AddExamples(ctx, w)
	}
	if err != nil {
		return flake.Stage{}, err
	}

	results := 0
	for _, h := range w.Histories {
		results += len(w.ChainsOf(&h))
	}
	summary := fmt.Sprintf("Froze %s of %s from %s, up to %s.", flake.Plural(results, "result"), flake.Plural(len(w.Histories), "test"),
		flake.Plural(len(w.Runs), "run"), flake.FormatTime(w.AsOf))
	if len(w.Unjudged) > 0 {
		summary += fmt.Sprintf(" Past the limit, %s will block unjudged.", flake.Plural(len(w.Unjudged), "more failing test"))
	}
	if len(tests) == 0 {
		summary = "The run has no failure, so there is no evidence to freeze."
	}
	return s.save(ctx, inv, flake.Stage{Name: flake.StageCollect, Status: flake.StageDone, Summary: summary}, store.Output{Evidence: w})
}

// evidence returns the tests' window as it stands at now, with the histories of any
// others that the decisions on a run need, and at depth those that correlations do.
func (v viewpoint) evidence(ctx context.Context, tests []store.Test, runID string, depth store.Depth, now time.Time) (*flake.Window, error) {
	slices.SortFunc(tests, byName)
	fit := min(len(tests), maxJudgedTests)
	tests, unjudged := tests[:fit], tests[fit:]
	w, err := v.window(ctx, tests, depth)
	if err != nil {
		return nil, err
	}
	related, err := v.related(ctx, w, runID)
	if err != nil {
		return nil, err
	}
	var beside []store.Test
	var failing int
	if depth == store.Details {
		if beside, failing, err = v.beside(ctx, w, tests); err != nil {
			return nil, err
		}
	}
	if len(related)+len(beside) > 0 {
		// Read together, so that all of the histories share one list of runs.
		if w, err = v.window(ctx, slices.Concat(tests, related, beside), depth); err != nil {
			return nil, err
		}
		w.Histories, w.Related, w.Beside = w.Histories[:fit], w.Histories[fit:fit+len(related)], w.Histories[fit+len(related):]
	}
	w.Failing = failing
	for _, test := range unjudged {
		w.Unjudged = append(w.Unjudged, test.Test)
	}
	return w, v.AddOverrides(ctx, w, now)
}

// related returns the other tests that have failed as a run's have.
func (v viewpoint) related(ctx context.Context, w *flake.Window, runID string) ([]store.Test, error) {
	signatures := rules.LoneSignatures(w, runID)
	if len(signatures) == 0 {
		return nil, nil
	}
	run, err := v.Run(ctx, runID)
	if err != nil {
		return nil, err
	}
	var related []store.Test
	for _, signature := range signatures {
		others, err := v.FailedWith(ctx, signature, run, rules.RelatedTests)
		if err != nil {
			return nil, err
		}
		related = append(related, others...)
	}
	slices.SortFunc(related, byName)
	return slices.Compact(related), nil
}

// beside returns the other tests that often fail with the window's first few flaky
// ones, and how many tests have failed at all.
func (v viewpoint) beside(ctx context.Context, w *flake.Window, tests []store.Test) (beside []store.Test, failing int, err error) {
	const mostFlaky = 20
	flaky := 0
	for i := 0; i < len(w.Histories) && flaky < mostFlaky; i++ {
		if !rules.IsFlaky(w, &w.Histories[i], v.topic) {
			continue
		}
		others, err := v.FailedBeside(ctx, tests[i], v.asOf)
		if err != nil {
			return nil, 0, err
		}
		flaky, beside = flaky+1, append(beside, others...)
	}
	if flaky == 0 {
		return nil, 0, nil
	}
	if beside, err = v.Current(ctx, beside); err != nil {
		return nil, 0, err
	}
	slices.SortFunc(beside, byName)
	all, err := v.FailedBetween(ctx, v.asOf.Add(-rules.WindowLength), v.asOf)
	return slices.DeleteFunc(slices.Compact(beside), func(t store.Test) bool { return slices.Contains(tests, t) }), len(all), err
}

func byName(a, b store.Test) int { return a.Compare(b.Test) }

func subjectTests(ctx context.Context, inv store.Investigation) (tests []store.Test, v viewpoint, err error) {
	snapshot, view := inv.Snapshot, View{}
	if inv.Test != "" {
		tests, err = snapshot.TestWithID(ctx, inv.Test)
	} else if run, missing := snapshot.Run(ctx, inv.Run); missing != nil {
		err = missing
	} else {
		snapshot, view = snapshot.Judging(run), View{AsOf: run.StartedAt}
		tests, err = snapshot.FailedIn(ctx, run)
	}
	if err == nil {
		v, err = newViewpoint(ctx, snapshot, view)
	}
	return tests, v, err
}

// RulesVersion names the rules that Judge applies, whichever were asked for.
const RulesVersion = rules.Version

// Judge applies the rules to the frozen evidence, and stores what they say.
func (s *Service) Judge(ctx context.Context, inv store.Investigation) (flake.Stage, store.Output, error) {
	if rules.Predate(inv.Rules) { // it is tried again, which may be on a newer worker
		return flake.Stage{}, store.Output{}, flake.Errorf(flake.ErrUnavailable, "this investigation was asked of %s and this worker has %s: upgrade the worker", inv.Rules, rules.Version)
	}
	inv.Rules = rules.Version // it may have been asked before an upgrade
	w, err := inv.Evidence(ctx)
	if err != nil {
		return flake.Stage{}, store.Output{}, err
	}
	topic := ""
	if i := slices.IndexFunc(w.Runs, func(r flake.Run) bool { return r.ID == inv.Run }); i >= 0 {
		topic = w.Runs[i].Topic(w.DefaultBranch)
	}
	out := store.Output{Findings: rules.Judge(w, topic), Failures: rules.Decide(w, inv.Run)}
	slices.SortFunc(out.Findings, rules.WorstFirst)
	if inv.Run != "" {
		if out.Answers, err = inv.Snapshot.Answers(ctx, inv.Run); err != nil {
			return flake.Stage{}, store.Output{}, err
		}
	}
	stage, err := s.save(ctx, inv, flake.Stage{Name: flake.StageVerdict, Status: flake.StageDone, Summary: Headline(out.Findings, out.Failures)}, out)
	return stage, out, err
}
