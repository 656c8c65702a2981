package triage

import (
	"context"
	"fmt"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/rules"
	"github.com/inquest-ci/inquest/internal/store"
)

// maxInvestigatedTests bounds the frozen evidence of a run in which everything failed.
const maxInvestigatedTests = 2000

// Collect freezes an investigation's evidence: the windows of its tests, as they
// stood when it was claimed. A run is seen as of its own start, a test as of the
// newest result.
func (s *Service) Collect(ctx context.Context, inv store.Investigation) (flake.Stage, error) {
	tests, view, err := subjectTests(ctx, inv)
	if err != nil {
		return flake.Stage{}, err
	}
	fit := min(len(tests), maxInvestigatedTests)
	tests, unjudged := tests[:fit], tests[fit:]
	v, err := newViewpoint(ctx, inv.Snapshot, view)
	if err != nil {
		return flake.Stage{}, err
	}
	w, err := v.windowWithRelated(ctx, tests, inv.Run)
	if err == nil {
		err = v.AddExamples(ctx, w)
	}
	if err != nil {
		return flake.Stage{}, err
	}

	for _, test := range unjudged {
		w.Unjudged = append(w.Unjudged, test.Test)
	}
	results := 0
	for _, h := range w.Histories {
		results += len(h.Chains)
	}
	summary := fmt.Sprintf("Froze %s of %s from %s, up to %s.", flake.Plural(results, "result"), flake.Plural(len(tests), "test"),
		flake.Plural(len(w.Runs), "run"), w.AsOf.Format("2006-01-02 15:04 UTC"))
	if len(unjudged) > 0 {
		summary += fmt.Sprintf(" Past the limit, %s will block unjudged.", flake.Plural(len(unjudged), "more failing test"))
	}
	if len(tests) == 0 {
		summary = "The run has no failure, so there is no evidence to freeze."
	}
	return s.save(ctx, inv, flake.Stage{Name: flake.StageCollect, Status: flake.StageDone, Summary: summary}, store.Output{Evidence: w})
}

// windowWithRelated returns the tests' window, with the histories of any others
// that the decisions on a run need.
func (v viewpoint) windowWithRelated(ctx context.Context, tests []store.Test, runID string) (*flake.Window, error) {
	w, err := v.window(ctx, tests)
	if err != nil {
		return nil, err
	}
	signatures := rules.LoneSignatures(w, runID)
	if len(signatures) == 0 {
		return w, nil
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
	// Read together, so that all of the histories share one list of runs.
	if w, err = v.window(ctx, slices.Concat(tests, slices.Compact(related))); err != nil {
		return nil, err
	}
	w.Histories, w.Related = w.Histories[:len(tests)], w.Histories[len(tests):]
	return w, nil
}

func byName(a, b store.Test) int { return a.Compare(b.Test) }

func subjectTests(ctx context.Context, inv store.Investigation) ([]store.Test, View, error) {
	if inv.Test != "" {
		tests, err := inv.Snapshot.TestWithID(ctx, inv.Test)
		return tests, View{}, err
	}
	run, err := inv.Snapshot.Run(ctx, inv.Run)
	if err != nil {
		return nil, View{}, err
	}
	tests, err := inv.Snapshot.FailedIn(ctx, run)
	slices.SortFunc(tests, byName)
	return tests, View{AsOf: run.StartedAt}, err
}

// Judge applies the rules to the frozen evidence, and stores what they say.
func (s *Service) Judge(ctx context.Context, inv store.Investigation) (flake.Stage, store.Output, error) {
	if inv.Rules != rules.Version {
		return flake.Stage{}, store.Output{}, flake.Errorf(flake.ErrConflict, "this investigation was asked of %s and this worker has %s: ask again", inv.Rules, rules.Version)
	}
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
	stage, err := s.save(ctx, inv, flake.Stage{Name: flake.StageVerdict, Status: flake.StageDone, Summary: Headline(out.Findings, out.Failures)}, out)
	return stage, out, err
}

func (s *Service) save(ctx context.Context, inv store.Investigation, stage flake.Stage, out store.Output) (flake.Stage, error) {
	return stage, inv.SaveStage(ctx, stage, out, s.Now())
}
