package report

import (
	"context"
	"slices"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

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
	byRun     []flake.Bucket             // of both of health's periods
	byEnv     []flake.EnvCounts
	isPast    bool // it is as of a time that was asked for
}

// Surveys caches the latest survey of a few branches, so that searching and paging
// through one costs no more reading.
type Surveys struct {
	cache *lru.Cache[branchOf, *cachedSurvey]
}

type branchOf struct {
	flake.ProjectRef
	branch string
}

// cachedSurvey is good until the project has another upload, or another entry in its
// audit log: nothing else can change a verdict. Its lock lets one request do the work.
type cachedSurvey struct {
	sync.Mutex
	survey   *Survey
	revision int64
}

// NewSurveys returns an empty cache.
func NewSurveys() Surveys {
	cache, _ := lru.New[branchOf, *cachedSurvey](16) // it fails only for a size below 1
	return Surveys{cache}
}

// Of returns a project's survey from a view.
func (s Surveys) Of(ctx context.Context, project store.Project, view evidence.View) (*Survey, error) {
	entry, key := new(cachedSurvey), branchOf{project.ProjectRef, view.Branch}
	if view.AsOf.IsZero() {
		if held, ok, _ := s.cache.PeekOrAdd(key, entry); ok {
			entry = held
			s.cache.Get(key) // which marks it as used
		}
	}
	entry.Lock()
	defer entry.Unlock()

	revision, err := project.Revision(ctx, "")
	if err == nil {
		project, err = project.Reload(ctx) // after the revision, so that its policy is no older
	}
	if err != nil {
		return nil, err
	}
	snapshot, err := project.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	if entry.survey == nil || entry.revision != revision || entry.survey.From.Through != snapshot.Through {
		entry.survey, err = newSurvey(ctx, snapshot, view)
		entry.revision = revision
	}
	return entry.survey, err
}

func newSurvey(ctx context.Context, snapshot store.Snapshot, view evidence.View) (*Survey, error) {
	v, err := evidence.From(ctx, snapshot, view)
	if err != nil {
		return nil, err
	}
	s := &Survey{From: v, isPast: !view.AsOf.IsZero(), failedIn: map[string]map[string]bool{}, Incidents: []flake.Incident{}}
	s.Basis = views.Basis{Project: snapshot.Project.Project, Rules: rules.Version, Branch: v.Branch, Runs: len(v.BranchRuns), OtherRuns: v.OtherRuns}
	if v.AsOf.IsZero() {
		return s, nil
	}
	s.AsOf = &v.AsOf
	if s.Known, err = v.CountTests(ctx); err != nil {
		return nil, err
	}
	failed, err := v.FailedInWindow(ctx, v.AsOf)
	if err != nil {
		return nil, err
	}
	w, err := v.Histories(ctx, failed, store.Details)
	if err != nil {
		return nil, err
	}
	s.Findings = rules.Judge(w, v.Topic)
	s.Incidents = rules.Incidents(w, s.Findings)
	slices.SortFunc(s.Findings, rules.WorstFirst)
	for _, h := range w.Histories {
		s.failedIn[h.Test.ID] = map[string]bool{}
		for _, chain := range w.FailuresOf(&h) {
			if v.Sees(w, chain) {
				s.failedIn[h.Test.ID][chain.Env] = true
			}
		}
	}
	if err := s.addHealth(ctx, w); err != nil {
		return nil, err
	}
	return s, nil
}

// Has reports whether a test has a finding in the survey.
func (s *Survey) Has(testID string) bool { return s.failedIn[testID] != nil }

// unfailed returns the tests that have no finding in the survey.
func (s *Survey) unfailed(ctx context.Context) ([]store.Test, error) {
	if s.AsOf == nil {
		return nil, nil
	}
	tests, err := s.From.Tests(ctx)
	if err == nil {
		tests, err = s.From.Current(ctx, tests)
	}
	return slices.DeleteFunc(tests, func(t store.Test) bool { return s.Has(t.ID) }), err
}
