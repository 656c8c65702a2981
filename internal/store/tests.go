package store

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/rules"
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

func (s Snapshot) testsByID(ctx context.Context, ids []int64) (map[int64]Test, error) {
	byID := make(map[int64]Test, len(ids))
	for chunk := range slices.Chunk(ids, idsPerQuery) {
		tests, err := s.tests(ctx, `id IN `+idList(chunk))
		if err != nil {
			return nil, err
		}
		for _, t := range tests {
			byID[t.id] = t
		}
	}
	return byID, nil
}

// Tests returns every test, under each name that it has had.
func (s Snapshot) Tests(ctx context.Context) ([]Test, error) { return s.tests(ctx, `TRUE`) }

// SeenSince returns the tests that have a result in a run that started then or later.
func (s Snapshot) SeenSince(ctx context.Context, since time.Time) ([]Test, error) {
	seen := map[int64]bool{}
	var packed []byte
	err := each(ctx, s.store.db, `
		SELECT tests FROM rosters WHERE project_id = $1 AND id IN (
			SELECT roster_id FROM uploads WHERE project_id = $1 AND env_id IN (SELECT id FROM envs WHERE project_id = $1) AND started_at >= $2)`,
		[]any{s.id, since.UnixMicro()}, []any{&packed},
		func() error {
			ids, err := unpackRoster(packed)
			for _, id := range ids {
				seen[id] = true
			}
			return err
		})
	if err != nil {
		return nil, fmt.Errorf("list recent tests: %w", err)
	}
	tests, err := s.Tests(ctx)
	return slices.DeleteFunc(tests, func(t Test) bool { return !seen[t.id] }), err
}

// Components lists those that tests have, in order.
func (p Project) Components(ctx context.Context) ([]string, error) {
	components := []string{}
	var name string
	err := each(ctx, p.store.db, `SELECT DISTINCT component FROM tests WHERE project_id = $1 AND component <> ''`, []any{p.id}, []any{&name},
		func() error { components = append(components, name); return nil })
	slices.Sort(components)
	return components, err
}

// CountTests counts every test once, however many names it has had.
func (s Snapshot) CountTests(ctx context.Context) (int, error) {
	var count int
	err := s.store.db.QueryRowContext(ctx, `
		SELECT COUNT(*) FROM tests WHERE project_id = $1 AND first_upload_id <= $2
		AND id NOT IN (SELECT old_test_id FROM aliases WHERE project_id = $1)`, s.id, s.Through).Scan(&count)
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

// failedIn returns the tests with a failed attempt in the uploads that meet a condition
// on $3. One that is a run error there is returned as such, whatever it is elsewhere.
func (s Snapshot) failedIn(ctx context.Context, uploads string, id int64) ([]Test, error) {
	attempts := `SELECT test_id FROM attempts WHERE project_id = $1 AND text_id IS NOT NULL AND upload_id IN (
		SELECT id FROM uploads WHERE project_id = $1 AND id + 0 <= $2 AND ` + uploads + `)`
	tests, err := s.tests(ctx, `id IN (`+attempts+`)`, id)
	if err != nil || len(tests) == 0 {
		return tests, err
	}
	runErrors := map[int64]bool{}
	var test int64
	err = each(ctx, s.store.db, attempts+` AND run_error <> ''`, []any{s.id, s.Through, id}, []any{&test}, func() error { runErrors[test] = true; return nil })
	for i, t := range tests {
		tests[i].RunError = t.RunError || runErrors[t.id]
	}
	return tests, err
}

// FailedIn returns the tests with a failed attempt in a run.
func (s Snapshot) FailedIn(ctx context.Context, run Run) ([]Test, error) {
	return s.failedIn(ctx, `run_id = $3`, run.id)
}

// FailedInUploads returns the tests with a failed attempt in some uploads of a run.
func (s Snapshot) FailedInUploads(ctx context.Context, uploads ...Upload) ([]Test, error) {
	ids := make([]int64, len(uploads))
	for i, u := range uploads {
		ids[i] = u.ID
	}
	return s.failedIn(ctx, `run_id = $3 AND id + 0 IN `+idList(ids), uploads[0].run.id)
}

// FailedBetween returns the tests with a failed attempt from one time to another,
// under their current names.
func (s Snapshot) FailedBetween(ctx context.Context, from, to time.Time) ([]Test, error) {
	// This hops along attempts' key from one test to the next, and looks at each from its newest
	// failure backwards, so neither tests that never fail nor the runs in between cost anything.
	// Given a join, or an order that another index has too, PostgreSQL reads every upload for each test.
	tests, err := s.tests(ctx, `id IN (
		WITH RECURSIVE failing (id) AS (
			SELECT CAST(0 AS BIGINT)
			UNION ALL SELECT (SELECT test_id FROM attempts WHERE project_id = $1 AND test_id > f.id ORDER BY test_id LIMIT 1) FROM failing f WHERE f.id IS NOT NULL)
		SELECT (
			SELECT a.test_id FROM attempts a
			WHERE a.project_id = $1 AND a.test_id BETWEEN f.id AND f.id AND a.upload_id + 0 <= $2 AND a.text_id + 0 IS NOT NULL
			AND (SELECT u.started_at BETWEEN $3 AND $4 FROM uploads u WHERE u.project_id = $1 AND u.id = a.upload_id)
			ORDER BY a.test_id DESC, a.upload_id DESC LIMIT 1)
		FROM failing f)`, from.UnixMicro(), to.UnixMicro())
	if err != nil {
		return nil, err
	}
	return s.Current(ctx, tests)
}

// FailedInWindow returns the tests that failed in the window that ends at a time.
func (s Snapshot) FailedInWindow(ctx context.Context, end time.Time) ([]Test, error) {
	start, err := s.WindowStart(ctx, end)
	if err != nil {
		return nil, err
	}
	return s.FailedBetween(ctx, start, end)
}

// FailedBeside returns the tests that failed in the most uploads with a test, in
// the window that ends at asOf, as far as rules.BesideTests and rules.FewestCoincidences ask.
func (s Snapshot) FailedBeside(ctx context.Context, test Test, asOf time.Time) ([]Test, error) {
	start, err := s.WindowStart(ctx, asOf)
	if err != nil {
		return nil, err
	}
	// As one join, PostgreSQL compares each attempt with every other until it has the project's statistics.
	var id int64
	var uploads []int64
	err = each(ctx, s.store.db, `
		SELECT upload_id FROM attempts a WHERE project_id = $1 AND test_id = $3 AND upload_id + 0 <= $2 AND position = 0 AND peers < $4
		AND (SELECT u.started_at BETWEEN $5 AND $6 FROM uploads u WHERE u.project_id = $1 AND u.id = a.upload_id)`,
		[]any{s.id, s.Through, test.id, rules.OutageSize, start.UnixMicro(), asOf.UnixMicro()}, []any{&id},
		func() error { uploads = append(uploads, id); return nil })
	if err != nil {
		return nil, err
	}
	together := map[int64]int{}
	err = eachIn(ctx, s.store.db, `SELECT test_id FROM attempts WHERE project_id = $1 AND position = 0 AND test_id <> $2 AND upload_id IN`, uploads,
		[]any{s.id, test.id}, []any{&id}, func() error { together[id]++; return nil })
	maps.DeleteFunc(together, func(_ int64, times int) bool { return times < rules.FewestCoincidences })
	if err != nil || len(together) == 0 {
		return nil, err
	}
	most := slices.SortedFunc(maps.Keys(together), func(a, b int64) int { return cmp.Or(together[b]-together[a], cmp.Compare(a, b)) })
	return s.tests(ctx, `id IN `+idList(most[:min(len(most), rules.BesideTests)]))
}

// FailedWith returns the tests that last failed with a signature before a run,
// within its window, up to limit.
func (s Snapshot) FailedWith(ctx context.Context, signature string, before Run, limit int) ([]Test, error) {
	start, err := s.WindowStart(ctx, before.StartedAt)
	if err != nil {
		return nil, err
	}
	key := s.store.keys.digest(signature)
	return s.tests(ctx, `id IN (
		SELECT a.test_id FROM attempts a JOIN uploads u ON u.project_id = a.project_id AND u.id = a.upload_id
		WHERE a.project_id = $1 AND a.signature_id = (SELECT id FROM signatures WHERE project_id = $1 AND digest = $3)
		AND a.upload_id <= $2 AND u.started_at BETWEEN $4 AND $5 AND u.run_id <> $6
		GROUP BY a.test_id ORDER BY MAX(u.started_at) DESC, a.test_id LIMIT $7)`,
		key[:], start.UnixMicro(), before.StartedAt.UnixMicro(), before.id, limit)
}

// within returns the tests of the package or module that a run error is about.
func (s Snapshot) within(ctx context.Context, runError Test) ([]Test, error) {
	tests, err := s.tests(ctx, `NOT run_error AND substr(suite, 1, length(CAST($3 AS TEXT))) = $3`, runError.Scope())
	return slices.DeleteFunc(tests, func(t Test) bool { return !runError.Stops(t.Component, t.Suite) }), err
}

// LastUpload identifies the uploads that have a test, within the window that
// ends at asOf, by the greatest of their ids. Zero means that there are none.
func (s Snapshot) LastUpload(ctx context.Context, test Test, asOf time.Time) (int64, error) {
	scan, err := s.scan(ctx, []Test{test}, asOf, Outcomes)
	if err != nil {
		return 0, err
	}
	var last int64
	for _, upload := range scan.uploads {
		last = max(last, upload.id)
	}
	return last, nil
}
