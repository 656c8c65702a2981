package investigate

import (
	"cmp"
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
	repository, err := evidence.RepositoryOf(ctx, v.Project, s.GitHub, s.Now())
	if err != nil {
		return investigation.Stage{}, err
	}
	w, err := gather(ctx, v, repository, tests, inv.Run, inv.CreatedAt)
	if err != nil {
		return investigation.Stage{}, err
	}

	results := 0
	for _, h := range w.Histories {
		for range w.PlacesOf(&h) {
			results++
		}
	}
	summary := fmt.Sprintf("Froze %s of %s from %s, up to %s.", flake.Plural(results, "result"), flake.Plural(len(w.Histories), "test"),
		flake.Plural(len(w.Runs), "run"), flake.FormatTime(w.AsOf))
	if len(w.Unjudged) > 0 {
		summary += fmt.Sprintf(" Past the limit, %s will block unjudged.", flake.Plural(len(w.Unjudged), "more failing test"))
	}
	if repository.Problem != nil {
		summary += " Some commits are unknown: " + repository.Problem.Error() + "."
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

// Judgement is what the verdict stage has found.
type Judgement struct {
	investigation.Investigation
	Stage investigation.Stage
	// Branch is that of its run, or else the default one.
	Branch     string
	Bisections []Bisection
}

// Judge applies the rules to the frozen evidence, and stores what they say.
func (s *Service) Judge(ctx context.Context, inv store.Investigation) (j Judgement, err error) {
	if rules.Predate(inv.Rules) { // it is tried again, which may be on a newer worker
		return j, flake.Errorf(flake.ErrUnavailable, "this investigation was asked of %s and this worker has %s: upgrade the worker", inv.Rules, rules.Version)
	}
	inv.Rules = rules.Version // it may have been asked before an upgrade
	w, err := inv.Evidence(ctx)
	if err != nil {
		return j, err
	}
	run, project := runIn(w, inv.Run), inv.Snapshot.Project
	j.InvestigationSummary, j.Branch = inv.InvestigationSummary, cmp.Or(run.Branch, w.DefaultBranch)
	j.Tests, j.Failures = rules.Judge(w, run.Topic(w.DefaultBranch)), rules.Decide(w, inv.Run)
	slices.SortFunc(j.Tests, rules.WorstFirst)
	if inv.Run != "" {
		if j.Answers, err = inv.Snapshot.Answers(ctx, inv.Run); err != nil {
			return j, err
		}
	}
	repository, err := evidence.RepositoryOf(ctx, project, s.GitHub, s.Now())
	if err == nil {
		j.Incidents, err = incidentsOf(ctx, repository, j.Investigation, w)
	}
	if err == nil {
		j.Bisections, err = s.planBisections(ctx, project, run, run.Topic(w.DefaultBranch), j.Incidents)
	}
	if err != nil {
		return j, err
	}
	j.Stage = investigation.Stage{Name: investigation.StageVerdict, Status: investigation.StageDone, Summary: brief.Summary(j.Investigation)}
	return j, inv.SaveStage(ctx, j.Stage, store.Output{Findings: j.Tests, Failures: j.Failures, Answers: j.Answers, Incidents: j.Incidents}, s.Now())
}
