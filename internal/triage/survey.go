package triage

import (
	"context"
	"slices"
	"sync"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/rules"
	"github.com/inquest-ci/inquest/internal/store"
)

// survey is the judgement of every test that has failed in a window. Requests share
// one, so none may change it.
type survey struct {
	flake.Scene
	from      viewpoint
	findings  []flake.Finding            // worst first
	failedIn  map[string]map[string]bool // by test id and env
	incidents []flake.Incident
	byRun     []flake.Bucket // of both of health's periods
	byEnv     []flake.EnvCounts
}

// surveys keeps the latest survey of a few branches, so that searching and paging
// through one costs no more reading.
type surveys struct {
	mu   sync.Mutex
	kept []*keptSurvey // the last to be asked for is last
}

type branchOf struct {
	flake.ProjectRef
	branch string
}

// keptSurvey is good until the project has another upload, or another entry in its
// audit log: nothing else can change a verdict. Its lock lets one request do the work.
type keptSurvey struct {
	sync.Mutex
	*survey
	of       branchOf
	revision int64
}

// place returns a branch's place, for which the least recently asked for may lose its own.
func (s *surveys) place(key branchOf) *keptSurvey {
	const most = 16
	s.mu.Lock()
	defer s.mu.Unlock()
	kept := &keptSurvey{of: key}
	if i := slices.IndexFunc(s.kept, func(k *keptSurvey) bool { return k.of == key }); i >= 0 {
		kept = s.kept[i]
		s.kept = slices.Delete(s.kept, i, i+1)
	} else if len(s.kept) == most {
		s.kept = slices.Delete(s.kept, 0, 1)
	}
	s.kept = append(s.kept, kept)
	return kept
}

func (s *Service) survey(ctx context.Context, ref flake.ProjectRef, view View) (*survey, error) {
	kept := new(keptSurvey)
	if view.AsOf.IsZero() {
		kept = s.surveys.place(branchOf{ref, view.Branch})
	}
	kept.Lock()
	defer kept.Unlock()

	project, err := s.Store.Project(ctx, ref)
	if err != nil {
		return nil, err
	}
	revision, err := project.Revision(ctx, "")
	if err != nil {
		return nil, err
	}
	snapshot, err := s.snapshot(ctx, ref) // after the revision, so that its policy is no older
	if err != nil {
		return nil, err
	}
	if kept.survey == nil || kept.revision != revision || kept.from.Through != snapshot.Through {
		kept.survey, err = newSurvey(ctx, snapshot, view)
		kept.revision = revision
	}
	return kept.survey, err
}

func newSurvey(ctx context.Context, snapshot store.Snapshot, view View) (*survey, error) {
	v, err := newViewpoint(ctx, snapshot, view)
	if err != nil {
		return nil, err
	}
	s := &survey{from: v, failedIn: map[string]map[string]bool{}, incidents: []flake.Incident{}}
	s.Scene = flake.Scene{Project: snapshot.Project.Project, Rules: rules.Version, Branch: v.branch, Runs: len(v.runs), OtherRuns: v.otherRuns}
	if v.asOf.IsZero() {
		return s, nil
	}
	s.AsOf = &v.asOf
	if s.Known, err = v.CountTests(ctx); err != nil {
		return nil, err
	}
	failed, err := v.FailedBetween(ctx, v.asOf.Add(-rules.WindowLength), v.asOf)
	if err != nil {
		return nil, err
	}
	w, err := v.window(ctx, failed, store.Details)
	if err != nil {
		return nil, err
	}
	s.findings = rules.Judge(w, v.topic)
	s.incidents = rules.Incidents(w, s.findings)
	slices.SortFunc(s.findings, rules.WorstFirst)
	for _, h := range w.Histories {
		s.failedIn[h.Test.ID] = map[string]bool{}
		for _, chain := range w.FailuresOf(&h) {
			if v.sees(w, chain) {
				s.failedIn[h.Test.ID][chain.Env] = true
			}
		}
	}
	if err := v.health(ctx, w, s); err != nil {
		return nil, err
	}
	return s, nil
}

// unfailed returns the tests that have no finding in the survey.
func (s *survey) unfailed(ctx context.Context) ([]store.Test, error) {
	if s.AsOf == nil {
		return nil, nil
	}
	tests, err := s.from.Tests(ctx)
	if err == nil {
		tests, err = s.from.Current(ctx, tests)
	}
	judged := map[string]bool{}
	for _, f := range s.findings {
		judged[f.ID] = true
	}
	return slices.DeleteFunc(tests, func(t store.Test) bool { return judged[t.ID] }), err
}
