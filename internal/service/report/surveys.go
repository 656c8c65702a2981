package report

import (
	"context"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/service/evidence"
	"github.com/inquest-ci/inquest/internal/store"
)

// Surveys caches the latest survey of a few branches and teams, so that searching and paging
// through one costs no more reading.
type Surveys struct {
	Books     *Books
	whole     *lru.Cache[surveyKey, *cachedSurvey]
	focused   *lru.Cache[surveyKey, *cachedSurvey]
	attention *lru.Cache[flake.ProjectRef, cachedAttention]
}

type surveyKey struct {
	flake.ProjectRef
	branch string
	focus  flake.Focus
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
	const few, many = 16, 10_000
	return Surveys{
		Books: &Books{cache: newCache[flake.ProjectRef, cachedBook](few)},
		whole: newCache[surveyKey, *cachedSurvey](few), focused: newCache[surveyKey, *cachedSurvey](few), attention: newCache[flake.ProjectRef, cachedAttention](many),
	}
}

func newCache[K comparable, V any](size int) *lru.Cache[K, V] {
	cache, _ := lru.New[K, V](size) // it fails only for a size below 1
	return cache
}

// lockEntry returns a view's entry, locked. That of an earlier time is not kept.
func lockEntry(cache *lru.Cache[surveyKey, *cachedSurvey], key surveyKey, view evidence.View) *cachedSurvey {
	entry := new(cachedSurvey)
	if view.AsOf.IsZero() {
		if held, ok, _ := cache.PeekOrAdd(key, entry); ok {
			entry = held
			cache.Get(key) // which marks it as used
		}
	}
	entry.Lock()
	return entry
}

// Of returns a project's survey from a view. Its findings have no owners.
func (s Surveys) Of(ctx context.Context, project store.Project, view evidence.View) (*Survey, error) {
	entry := lockEntry(s.whole, surveyKey{ProjectRef: project.ProjectRef, branch: view.Branch}, view)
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

// For is Of, with each test's owners, and with only what is in a focus.
func (s Surveys) For(ctx context.Context, project store.Project, view evidence.View, focus flake.Focus, now time.Time) (*Survey, error) {
	whole, err := s.sharedIfLatest(ctx, project, view, now)
	if err != nil {
		return nil, err
	}
	book, err := s.Books.Of(ctx, project, now)
	if err != nil {
		return nil, err
	}
	entry := lockEntry(s.focused, surveyKey{project.ProjectRef, view.Branch, focus}, view)
	defer entry.Unlock()
	if entry.survey == nil || entry.survey.team.of != whole || entry.survey.team.book != book {
		entry.survey, err = whole.narrow(ctx, book, focus)
	}
	return entry.survey, err
}

// sharedIfLatest is Of, but takes the cached survey for a time that no run is later than.
func (s Surveys) sharedIfLatest(ctx context.Context, project store.Project, view evidence.View, now time.Time) (*Survey, error) {
	snapshot, err := project.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	if newest, err := snapshot.Newest(ctx, store.EndOfTime); err != nil {
		return nil, err
	} else if view.AsOf.IsZero() || newest.After(view.AsOf) {
		return s.Of(ctx, project, view)
	}
	shared, err := s.Of(ctx, project, evidence.View{Branch: view.Branch})
	if err != nil {
		return nil, err
	}
	then := *shared
	then.isPast, then.until = now.Sub(view.AsOf) > time.Minute, view.AsOf
	return &then, nil
}
