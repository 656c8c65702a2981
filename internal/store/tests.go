package store

import (
	"context"
	"fmt"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Test is a stored test.
type Test struct {
	flake.Test
	id, firstUpload int64
}

// tests returns the snapshot's tests that meet a condition, whose arguments
// start at $3.
func (s Snapshot) tests(ctx context.Context, condition string, args ...any) ([]Test, error) {
	var tests []Test
	var t Test
	var names flake.Test
	err := each(ctx, s.store.db, `
		SELECT id, first_upload_id, component, suite, name, run_error FROM tests
		WHERE project_id = $1 AND first_upload_id <= $2 AND `+condition,
		append([]any{s.id, s.Through}, args...), []any{&t.id, &t.firstUpload, &names.Component, &names.Suite, &names.Name, &names.RunError},
		func() error {
			t.Test = flake.NewTest(names.Component, names.Suite, names.Name)
			t.RunError = names.RunError
			tests = append(tests, t)
			return nil
		})
	if err != nil {
		return nil, fmt.Errorf("list tests: %w", err)
	}
	return tests, nil
}

// Tests returns every test.
func (s Snapshot) Tests(ctx context.Context) ([]Test, error) { return s.tests(ctx, `TRUE`) }

// CountTests counts every test.
func (s Snapshot) CountTests(ctx context.Context) (int, error) {
	var count int
	err := s.store.db.QueryRowContext(ctx, `SELECT COUNT(*) FROM tests WHERE project_id = $1 AND first_upload_id <= $2`, s.id, s.Through).Scan(&count)
	return count, err
}

// TestWithID returns the test with this id, or none.
func (s Snapshot) TestWithID(ctx context.Context, id string) ([]Test, error) {
	hash, ok := flake.ParseTestID(id)
	if !ok {
		return nil, nil
	}
	return s.tests(ctx, `hash = $3`, int64(hash))
}

// failedIn starts the condition that a test has a failed attempt in some uploads.
const failedIn = `id IN (SELECT test_id FROM attempts WHERE project_id = $1 AND text_id IS NOT NULL AND upload_id IN (
	SELECT id FROM uploads WHERE project_id = $1 AND id + 0 <= $2 AND `

// FailedIn returns the tests with a failed attempt in a run.
func (s Snapshot) FailedIn(ctx context.Context, run Run) ([]Test, error) {
	return s.tests(ctx, failedIn+`run_id = $3))`, run.id)
}

// FailedBetween returns the tests with a failed attempt from one time to another.
func (s Snapshot) FailedBetween(ctx context.Context, from, to time.Time) ([]Test, error) {
	return s.tests(ctx, failedIn+`env_id IN (SELECT id FROM envs WHERE project_id = $1) AND started_at BETWEEN $3 AND $4))`, from.UnixMicro(), to.UnixMicro())
}

// within returns the tests of the package or module that a run error is about.
func (s Snapshot) within(ctx context.Context, runError Test) ([]Test, error) {
	scope := runError.Suite
	if scope == "" {
		scope = runError.Name
	}
	return s.tests(ctx, `NOT run_error AND component = $3 AND (suite = $4 OR substr(suite, 1, length(CAST($4 AS TEXT)) + 1) IN ($5, $6))`,
		runError.Component, scope, scope+".", scope+" ")
}

// LastUpload identifies the uploads that have a test, within the window that
// ends at asOf, by the greatest of their ids. Zero means that there are none.
func (s Snapshot) LastUpload(ctx context.Context, test Test, asOf time.Time) (int64, error) {
	scan, err := s.scan(ctx, []Test{test}, asOf)
	if err != nil {
		return 0, err
	}
	var last int64
	for _, part := range scan.parts[0] {
		last = max(last, part.upload.id)
	}
	return last, nil
}
