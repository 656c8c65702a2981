package investigate

import (
	"context"
	"fmt"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/brief"
	"github.com/inquest-ci/inquest/internal/logic/rules"
	"github.com/inquest-ci/inquest/internal/service/evidence"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

// Collect freezes an investigation's evidence: the windows of its tests, as they
// stood when it was claimed. A run is seen as of its own start, a test as of the
// newest result.
func (s *Service) Collect(ctx context.Context, inv store.Investigation) (investigation.Stage, error) {
	tests, v, err := subjectTests(ctx, inv)
	if err != nil {
		return investigation.Stage{}, err
	}
	w, err := v.Collect(ctx, tests, inv.Run, store.Details, inv.CreatedAt)
	if err == nil {
		err = v.AddExamples(ctx, w)
	}
	if err == nil {
		err = v.AddChanges(ctx, w, runIn(w, inv.Run).Topic(w.DefaultBranch))
	}
	if err != nil {
		return investigation.Stage{}, err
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
	stage := investigation.Stage{Name: investigation.StageCollect, Status: investigation.StageDone, Summary: summary}
	return stage, inv.SaveStage(ctx, stage, store.Output{Evidence: w}, s.Now())
}

func subjectTests(ctx context.Context, inv store.Investigation) (tests []store.Test, v evidence.Viewpoint, err error) {
	snapshot, view := inv.Snapshot, evidence.View{}
	if inv.Test != "" {
		tests, err = snapshot.TestWithID(ctx, inv.Test)
	} else if run, missing := snapshot.Run(ctx, inv.Run); missing != nil {
		err = missing
	} else {
		snapshot, view = snapshot.Judging(run), evidence.View{AsOf: run.StartedAt}
		tests, err = snapshot.FailedIn(ctx, run)
	}
	if err == nil {
		v, err = evidence.From(ctx, snapshot, view)
	}
	return tests, v, err
}

// runIn finds a run in a window. An investigation of a test has none.
func runIn(w *flake.Window, id string) flake.Run {
	if i := slices.IndexFunc(w.Runs, func(r flake.Run) bool { return r.ID == id }); i >= 0 {
		return w.Runs[i]
	}
	return flake.Run{}
}

// Judge applies the rules to the frozen evidence, and stores what they say.
func (s *Service) Judge(ctx context.Context, inv store.Investigation) (investigation.Stage, store.Output, error) {
	if rules.Predate(inv.Rules) { // it is tried again, which may be on a newer worker
		return investigation.Stage{}, store.Output{}, flake.Errorf(flake.ErrUnavailable, "this investigation was asked of %s and this worker has %s: upgrade the worker", inv.Rules, rules.Version)
	}
	inv.Rules = rules.Version // it may have been asked before an upgrade
	w, err := inv.Evidence(ctx)
	if err != nil {
		return investigation.Stage{}, store.Output{}, err
	}
	run := runIn(w, inv.Run)
	out := store.Output{Findings: rules.Judge(w, run.Topic(w.DefaultBranch)), Failures: rules.Decide(w, inv.Run)}
	slices.SortFunc(out.Findings, rules.WorstFirst)
	if inv.Run != "" {
		if out.Answers, err = inv.Snapshot.Answers(ctx, inv.Run); err != nil {
			return investigation.Stage{}, store.Output{}, err
		}
	}
	judged := investigation.Investigation{InvestigationSummary: inv.InvestigationSummary, Tests: out.Findings, Failures: out.Failures, Answers: out.Answers}
	out.Incidents = brief.Incidents(judged, run, w.Changes)
	stage := investigation.Stage{Name: investigation.StageVerdict, Status: investigation.StageDone, Summary: brief.Summary(judged)}
	return stage, out, inv.SaveStage(ctx, stage, out, s.Now())
}
