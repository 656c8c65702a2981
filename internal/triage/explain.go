package triage

import (
	"context"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/rules"
	"github.com/inquest-ci/inquest/internal/store"
)

// Explain tells all that is known of one test, and stores nothing. Its causes are
// those of rules.
func (s *Service) Explain(ctx context.Context, ref flake.ProjectRef, query string, view View) (flake.Explanation, error) {
	e, err := s.explain(ctx, ref, query, view)
	return e.Explanation, err
}

// explained is an explanation, and what it was made from.
type explained struct {
	flake.Explanation
	test   store.Test
	from   viewpoint
	window *flake.Window
}

func (s *Service) explain(ctx context.Context, ref flake.ProjectRef, query string, view View) (explained, error) {
	snapshot, err := s.snapshot(ctx, ref)
	if err != nil {
		return explained{}, err
	}
	test, err := findCurrentTest(ctx, snapshot, query)
	if err != nil {
		return explained{}, err
	}
	v, err := newViewpoint(ctx, snapshot, view)
	if err != nil {
		return explained{}, err
	}
	if v.asOf.IsZero() && view.AsOf.IsZero() {
		return explained{}, flake.Errorf(flake.ErrNotFound, "every run of project %q is excluded: send it another report, or include one again", ref.Project)
	} else if v.asOf.IsZero() {
		return explained{}, flake.Errorf(flake.ErrNotFound, "project %q has no run by %s: give a later time", ref.Project, view.AsOf.Format(time.RFC3339))
	}
	w, err := v.evidence(ctx, []store.Test{test}, "", store.Details, s.Now())
	if err == nil {
		err = v.AddExamples(ctx, w)
	}
	if err != nil {
		return explained{}, err
	}

	e := flake.Explanation{Finding: rules.Judge(w, v.topic)[0], Rules: rules.Version, AsOf: v.asOf, History: recentSightings(w)}
	if e.LastPassedAt != nil {
		e.SecondsSinceLastPass = new(int64(v.asOf.Sub(*e.LastPassedAt).Seconds()))
	}
	err = s.explainCauses(ctx, &e, nil)
	return explained{e, test, v, w}, err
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
	for _, chain := range slices.Backward(w.ChainsOf(&w.Histories[0])) {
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
