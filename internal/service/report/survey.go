package report

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/rules"
	"github.com/inquest-ci/inquest/internal/service/evidence"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// Survey is the judgement of every test that has failed in a window. Requests share
// one, so none may change it.
type Survey struct {
	views.Basis
	From      evidence.Viewpoint
	Findings  []flake.Finding // worst first
	Incidents []flake.Incident
	failedIn  map[string]map[string]bool // by test id and env
	failingIn map[string][]string        // by test id, the runs of its failures that are the newest in their envs
	byRun     []flake.Bucket             // of both of health's periods
	byEnv     []flake.EnvCounts
	isPast    bool      // it is as of a time that was asked for
	until     time.Time // that time, or else the newest run's
	team      team
}

func newSurvey(ctx context.Context, snapshot store.Snapshot, view evidence.View) (*Survey, error) {
	v, err := evidence.From(ctx, snapshot, view)
	if err != nil {
		return nil, err
	}
	s := &Survey{From: v, isPast: !view.AsOf.IsZero(), until: cmp.Or(view.AsOf, v.AsOf), failedIn: map[string]map[string]bool{}, failingIn: map[string][]string{}, Incidents: []flake.Incident{}}
	s.Basis = views.Basis{Project: snapshot.Project.Project, Rules: rules.Version, Branch: v.Branch, Runs: len(v.BranchRuns), OtherRuns: v.OtherRuns}
	if v.AsOf.IsZero() {
		return s, nil
	}
	s.AsOf, s.Since = &v.AsOf, v.Since
	if s.Known, err = v.CountTests(ctx); err != nil {
		return nil, err
	}
	w, err := s.window(ctx, store.Details)
	if err != nil {
		return nil, err
	}
	s.Findings = rules.Judge(w, v.Topic)
	s.Incidents = rules.Incidents(w, s.Findings)
	for i, h := range w.Histories {
		s.failedIn[h.Test.ID] = map[string]bool{}
		newest := map[string]string{}
		for _, chain := range w.FailuresOf(&h) {
			if v.Sees(w, chain) {
				s.failedIn[h.Test.ID][chain.Env], newest[chain.Env] = true, w.Runs[chain.Run].ID
			}
		}
		for _, env := range s.Findings[i].FailingEnvs {
			if !s.Findings[i].Has(flake.Retired) {
				s.failingIn[h.Test.ID] = append(s.failingIn[h.Test.ID], newest[env])
			}
		}
	}
	slices.SortFunc(s.Findings, rules.WorstFirst)
	if err := s.addHealth(ctx, w); err != nil {
		return nil, err
	}
	return s, nil
}

// window reads the viewpoint's, with each of the team's tests that failed in it.
func (s *Survey) window(ctx context.Context, depth store.Depth) (*flake.Window, error) {
	failed, err := s.From.FailedInWindow(ctx, s.From.AsOf)
	if err != nil {
		return nil, err
	}
	return s.From.Histories(ctx, s.team.among(failed), depth)
}

// Has reports whether a test has a finding in the survey.
func (s *Survey) Has(testID string) bool { return s.failedIn[testID] != nil }

// unfailed returns the team's tests that have no finding in the survey. None of them has failed in a period.
func (s *Survey) unfailed(ctx context.Context) ([]store.Test, error) {
	if s.AsOf == nil || s.Focus.Days > 0 {
		return nil, nil
	}
	tests, err := s.From.Tests(ctx)
	if err == nil {
		tests, err = s.From.Current(ctx, tests)
	}
	return slices.DeleteFunc(tests, func(t store.Test) bool { return s.Has(t.ID) || !s.team.has(t.ID) }), err
}

// judge gives the findings of tests that have none in the survey.
func (s *Survey) judge(ctx context.Context, tests []store.Test) ([]flake.Finding, error) {
	findings, err := s.From.Judge(ctx, tests)
	return s.team.addOwners(findings), err
}
