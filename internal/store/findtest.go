package store

import (
	"context"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
)

// FindCurrentTest is FindTest, except that it follows a test to its newest name.
func (s Snapshot) FindCurrentTest(ctx context.Context, query string) (Test, error) {
	return s.matchTest(ctx, query, func(tests []Test) ([]Test, error) { return s.Current(ctx, tests) })
}

// FindTest resolves a test's id, its suite::name, or a part of that. The closest
// kind of match wins, and must be the only one of its kind.
func (s Snapshot) FindTest(ctx context.Context, query string) (Test, error) {
	return s.matchTest(ctx, query, func(tests []Test) ([]Test, error) { return tests, nil })
}

// matchTest passes the tests that match through rename before it counts them.
func (s Snapshot) matchTest(ctx context.Context, query string, rename func([]Test) ([]Test, error)) (Test, error) {
	tests, err := s.TestWithID(ctx, query)
	if err == nil && len(tests) == 0 {
		tests, err = s.Tests(ctx)
	}
	if err != nil {
		return Test{}, err
	}

	lower := strings.ToLower(query)
	for _, matches := range []func(name string) bool{
		func(name string) bool { return name == query || len(tests) == 1 && tests[0].ID == query },
		func(name string) bool { return strings.HasSuffix(name, "::"+query) },
		func(name string) bool { return strings.HasSuffix(name, query) && strings.Contains(query, "::") },
		func(name string) bool { return strings.Contains(name, query) },
		func(name string) bool { return strings.Contains(strings.ToLower(name), lower) },
	} {
		found, err := rename(slices.DeleteFunc(slices.Clone(tests), func(t Test) bool { return !matches(t.String()) }))
		if err != nil {
			return Test{}, err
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
			return Test{}, flake.Errorf(flake.ErrInvalid, "%q matches %d tests: give more of the name, or an id, such as\n  %s",
				query, len(names), strings.Join(names[:min(listed, len(names))], "\n  "))
		}
	}
	return Test{}, flake.Errorf(flake.ErrNotFound, "project %q has no test matching %q: `inquest report --all` lists them", s.Project.Project, query)
}

// CompareTests orders tests by name.
func CompareTests(a, b Test) int { return a.Compare(b.Test) }
