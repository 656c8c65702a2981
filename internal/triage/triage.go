// Package triage holds Inquest's use cases. The API and the activities both call
// it, so every way in behaves alike.
package triage

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/provider/github"
	"github.com/inquest-ci/inquest/internal/store"
)

// Service carries out the use cases.
type Service struct {
	Store *store.Store
	// Connect reaches Temporal. Only investigations call it.
	Connect Connector
	Now     func() time.Time
	Providers
	// Archive, if set, is where upkeep exports to.
	Archive Archive
	// GitHub, if set, is what the action gate writes there with.
	GitHub *github.Client
	// PublicURL is where users reach the API, if that is known.
	PublicURL string
	// OnFault, if set, is told of the system's own failures.
	OnFault func(flake.Fault)

	surveys surveys
	planned sync.Map // the store.Mark at which the action gate last planned each flake.ProjectRef
}

// Fault tells whoever listens of a failure of the system.
func (s *Service) Fault(fault flake.Fault) {
	if s.OnFault != nil {
		s.OnFault(fault)
	}
}

func (s *Service) snapshot(ctx context.Context, ref flake.ProjectRef) (store.Snapshot, error) {
	project, err := s.Store.Project(ctx, ref)
	if err != nil {
		return store.Snapshot{}, err
	}
	return project.Snapshot(ctx)
}

// Policy returns a project's policy.
func (s *Service) Policy(ctx context.Context, ref flake.ProjectRef) (flake.Policy, error) {
	project, err := s.Store.Project(ctx, ref)
	return project.Policy, err
}

// findCurrentTest is findTest, except that it follows a test to its newest name.
func findCurrentTest(ctx context.Context, snapshot store.Snapshot, query string) (store.Test, error) {
	return matchTest(ctx, snapshot, query, func(tests []store.Test) ([]store.Test, error) { return snapshot.Current(ctx, tests) })
}

// findTest resolves a test's id, its suite::name, or a part of that. The closest
// kind of match wins, and must be the only one of its kind.
func findTest(ctx context.Context, snapshot store.Snapshot, query string) (store.Test, error) {
	return matchTest(ctx, snapshot, query, func(tests []store.Test) ([]store.Test, error) { return tests, nil })
}

// matchTest passes the tests that match through rename before it counts them.
func matchTest(ctx context.Context, snapshot store.Snapshot, query string, rename func([]store.Test) ([]store.Test, error)) (store.Test, error) {
	tests, err := snapshot.TestWithID(ctx, query)
	if err == nil && len(tests) == 0 {
		tests, err = snapshot.Tests(ctx)
	}
	if err != nil {
		return store.Test{}, err
	}

	lower := strings.ToLower(query)
	for _, matches := range []func(name string) bool{
		func(name string) bool { return name == query || len(tests) == 1 && tests[0].ID == query },
		func(name string) bool { return strings.HasSuffix(name, "::"+query) },
		func(name string) bool { return strings.HasSuffix(name, query) && strings.Contains(query, "::") },
		func(name string) bool { return strings.Contains(name, query) },
		func(name string) bool { return strings.Contains(strings.ToLower(name), lower) },
	} {
		found, err := rename(slices.DeleteFunc(slices.Clone(tests), func(t store.Test) bool { return !matches(t.String()) }))
		if err != nil {
			return store.Test{}, err
		}
		if len(found) == 1 {
			return found[0], nil
		}
		var names []string
		for _, t := range found {
			names = append(names, t.ID+"  "+t.String())
		}
		if len(names) > 1 {
			const listed = 10
			return store.Test{}, flake.Errorf(flake.ErrInvalid, "%q matches %d tests: give more of the name, or an id, such as\n  %s",
				query, len(names), strings.Join(names[:min(listed, len(names))], "\n  "))
		}
	}
	return store.Test{}, flake.Errorf(flake.ErrNotFound, "project %q has no test matching %q: `inquest report --all` lists them", snapshot.Project.Project, query)
}
