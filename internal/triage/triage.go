// Package triage holds Inquest's use cases. The API and the activities both call
// it, so every way in behaves alike.
package triage

import (
	"context"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/store"
)

// Service carries out the use cases.
type Service struct {
	Store *store.Store
	// Connect reaches Temporal. Only investigations call it.
	Connect Connector
	Now     func() time.Time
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

// SetPolicy replaces a project's policy, creating the project if need be.
func (s *Service) SetPolicy(ctx context.Context, ref flake.ProjectRef, policy flake.Policy) error {
	if err := flake.CheckLabel("default branch", policy.DefaultBranch); err != nil {
		return err
	}
	project, err := s.Store.EnsureProject(ctx, ref)
	if err != nil {
		return err
	}
	return project.SetPolicy(ctx, policy)
}

// findTest resolves a test's id, its suite::name, or a part of that. The closest
// kind of match wins, and must be the only one of its kind.
func findTest(ctx context.Context, snapshot store.Snapshot, query string) (store.Test, error) {
	tests, err := snapshot.TestWithID(ctx, query)
	if len(tests) == 1 {
		return tests[0], nil
	}
	if err == nil {
		tests, err = snapshot.Tests(ctx)
	}
	if err != nil {
		return store.Test{}, err
	}

	lower := strings.ToLower(query)
	for _, matches := range []func(name string) bool{
		func(name string) bool { return name == query },
		func(name string) bool { return strings.HasSuffix(name, "::"+query) },
		func(name string) bool { return strings.Contains(name, query) },
		func(name string) bool { return strings.Contains(strings.ToLower(name), lower) },
	} {
		var found store.Test
		var names []string
		for _, t := range tests {
			if matches(t.String()) {
				found, names = t, append(names, t.ID+"  "+t.String())
			}
		}
		if len(names) == 1 {
			return found, nil
		}
		if len(names) > 1 {
			const listed = 10
			return store.Test{}, flake.Errorf(flake.ErrInvalid, "%q matches %d tests: give more of the name, or an id, such as\n  %s",
				query, len(names), strings.Join(names[:min(listed, len(names))], "\n  "))
		}
	}
	return store.Test{}, flake.Errorf(flake.ErrNotFound, "project %q has no test matching %q: `inquest report --all` lists them", snapshot.Project.Project, query)
}
