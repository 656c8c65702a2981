package report

import (
	"context"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/hypothesis"
	"github.com/inquest-ci/inquest/internal/logic/rules"
	"github.com/inquest-ci/inquest/internal/service/evidence"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// Explain tells all that is known of one test, and stores nothing. Its causes are
// those of rules.
func Explain(ctx context.Context, project store.Project, query string, view evidence.View, now time.Time) (views.Explanation, error) {
	e, err := explain(ctx, project, query, view, now)
	return e.Explanation, err
}

// explained is an explanation, and what it was made from.
type explained struct {
	views.Explanation
	test   store.Test
	from   evidence.Viewpoint
	window *flake.Window
}

func explain(ctx context.Context, project store.Project, query string, view evidence.View, now time.Time) (explained, error) {
	snapshot, err := project.Snapshot(ctx)
	if err != nil {
		return explained{}, err
	}
	test, err := snapshot.FindCurrentTest(ctx, query)
	if err != nil {
		return explained{}, err
	}
	v, err := evidence.From(ctx, snapshot, view)
	if err != nil {
		return explained{}, err
	}
	if v.AsOf.IsZero() && view.AsOf.IsZero() {
		return explained{}, flake.Errorf(flake.ErrNotFound, "every run of project %q is excluded: send it another report, or include one again", project.Project)
	} else if v.AsOf.IsZero() {
		return explained{}, flake.Errorf(flake.ErrNotFound, "project %q has no run by %s: give a later time", project.Project, view.AsOf.Format(time.RFC3339))
	}
	w, err := v.Collect(ctx, []store.Test{test}, "", store.Details, now)
	if err == nil {
		err = v.AddExamples(ctx, w)
	}
	if err != nil {
		return explained{}, err
	}

	e := views.Explanation{Finding: rules.Judge(w, v.Topic)[0], Rules: rules.Version, AsOf: v.AsOf, History: recentSightings(w)}
	if e.Rulings = rules.RulingsInForce(w, &w.Histories[0], v.Topic); e.LastPassedAt != nil {
		e.SecondsSinceLastPass = new(int64(v.AsOf.Sub(*e.LastPassedAt).Seconds()))
	}
	e.Mode, e.Causes, e.Rejections = investigation.ByRules, hypothesis.FromRules(e.Finding), []investigation.Rejection{}
	return explained{e, test, v, w}, nil
}

func recentSightings(w *flake.Window) []views.Sighting {
	const perEnv = 60
	sightings, inEnv := []views.Sighting{}, map[string]int{}
	for _, chain := range slices.Backward(w.ChainsOf(&w.Histories[0])) {
		if inEnv[chain.Env]++; inEnv[chain.Env] > perEnv {
			continue
		}
		run := w.Runs[chain.Run]
		failure, _ := chain.LastFailure()
		s := views.Sighting{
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
