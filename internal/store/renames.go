package store

import (
	"context"
	"maps"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
)

// rename joins the histories of tests that Inquest itself has given new names. Each
// old name is stored, and a new one that is not yet is added.
func (t *tx) rename(ctx context.Context, tests *table, renames []flake.Rename) error {
	if len(renames) == 0 {
		return nil
	}
	renamed, err := readAliases(ctx, t, t.project)
	if err != nil {
		return err
	}
	for _, r := range renames {
		old, next, err := t.renamedIDs(ctx, tests, r)
		if err != nil {
			return err
		}
		if renamed[old] != 0 { // a person has given it a new name, which stands
			old, next = renamed.current(next), old
		}
		if renamed.current(old) == renamed.current(next) {
			continue
		}
		renamed[old] = next
		if _, err := t.ExecContext(ctx, `INSERT INTO aliases (project_id, old_test_id, new_test_id) VALUES ($1, $2, $3)`, t.project, old, next); err != nil {
			return err
		}
	}
	return nil
}

func (t *tx) renamedIDs(ctx context.Context, tests *table, r flake.Rename) (old, next int64, err error) {
	hash := func(t flake.Test) int64 { return int64(flake.TestHash(t.Component, t.Suite, t.Name)) }
	const find = `SELECT id, first_upload_id, run_error FROM tests WHERE project_id = $1 AND hash = $2`
	var firstUpload int64
	var runError bool
	if err := t.QueryRowContext(ctx, find, t.project, hash(r.Old)).Scan(&old, &firstUpload, &runError); err != nil {
		return 0, 0, err
	}
	if stored, err := found(t.QueryRowContext(ctx, find, t.project, hash(r.New)).Scan(&next, new(int64), new(bool))); stored || err != nil {
		return old, next, err
	}
	if next, err = tests.nextID(ctx); err != nil {
		return 0, 0, err
	}
	if err := tests.add(ctx, next, hash(r.New), r.New.Component, r.New.Suite, r.New.Name, runError, firstUpload); err != nil {
		return 0, 0, err
	}
	return old, next, tests.flush(ctx)
}

// steadyNames renames each stored test whose reports are now read with another
// name. Tests that were in one upload together keep theirs, as they do when it is read.
func (t *tx) steadyNames(ctx context.Context) error {
	renames, claims := map[int64]flake.Rename{}, map[int64]int64{} // by test id; a claim is the hash of a new name
	var id int64
	var old flake.Test
	err := each(ctx, t, `SELECT id, component, suite, name FROM tests WHERE project_id = $1`, []any{t.project}, []any{&id, &old.Component, &old.Suite, &old.Name},
		func() error {
			if suite, name := flake.SteadyName(old.Suite, old.Name); suite != old.Suite || name != old.Name {
				renames[id] = flake.Rename{Old: old, New: flake.NewTest(old.Component, suite, name)}
				claims[id] = int64(flake.TestHash(old.Component, suite, name))
			}
			return nil
		})
	if err != nil || len(renames) == 0 {
		return err
	}
	var claim int64
	err = eachIn(ctx, t, `SELECT id, hash FROM tests WHERE project_id = $1 AND hash IN`, slices.Collect(maps.Values(claims)), []any{t.project}, []any{&id, &claim},
		func() error { claims[id] = claim; return nil })
	if err != nil {
		return err
	}

	var packed []byte
	err = each(ctx, t, `SELECT tests FROM rosters WHERE project_id = $1`, []any{t.project}, []any{&packed}, func() error {
		claimant := map[int64]int64{}
		return eachInRoster(packed, func(id int64) {
			if claim, ok := claims[id]; ok && claimant[claim] != 0 {
				delete(renames, id)
				delete(renames, claimant[claim])
			} else if ok {
				claimant[claim] = id
			}
		})
	})
	if err != nil {
		return err
	}
	var inOrder []flake.Rename
	for _, id := range slices.Sorted(maps.Keys(renames)) {
		inOrder = append(inOrder, renames[id])
	}
	return t.rename(ctx, t.table("tests", testColumns), inOrder)
}
