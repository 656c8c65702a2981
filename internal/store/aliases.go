package store

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/rules"
	"github.com/inquest-ci/inquest/internal/wire/audit"
)

// aliases maps each renamed test's id to that of its next name.
type aliases map[int64]int64

func readAliases(ctx context.Context, q querier, project int64) (aliases, error) {
	all := aliases{}
	var old, next int64
	return all, each(ctx, q, `SELECT old_test_id, new_test_id FROM aliases WHERE project_id = $1`, []any{project}, []any{&old, &next},
		func() error { all[old] = next; return nil })
}

// current follows a test to its newest name.
func (a aliases) current(id int64) int64 {
	for a[id] != 0 {
		id = a[id]
	}
	return id
}

// otherNames returns, for each of some tests that has had other names, those that share its history.
func (s Snapshot) otherNames(ctx context.Context, of []Test) (map[int64][]Test, error) {
	renamed, err := readAliases(ctx, s.store.db, s.id)
	if err != nil || len(renamed) == 0 {
		return nil, err
	}
	groups := map[int64][]int64{}
	for _, t := range of {
		groups[renamed.current(t.id)] = []int64{renamed.current(t.id)}
	}
	for _, old := range slices.Sorted(maps.Keys(renamed)) {
		if current := renamed.current(old); groups[current] != nil {
			groups[current] = append(groups[current], old)
		}
	}
	maps.DeleteFunc(groups, func(_ int64, group []int64) bool { return len(group) == 1 })
	tests, err := s.testsByID(ctx, slices.Concat(slices.Collect(maps.Values(groups))...))
	others := map[int64][]Test{}
	for _, t := range of {
		for _, id := range groups[renamed.current(t.id)] {
			if other, ok := tests[id]; ok && id != t.id {
				others[t.id] = append(others[t.id], other)
			}
		}
	}
	return others, err
}

// Current gives each test once, under its newest name.
func (s Snapshot) Current(ctx context.Context, tests []Test) ([]Test, error) {
	renamed, err := readAliases(ctx, s.store.db, s.id)
	if err != nil || len(renamed) == 0 {
		return tests, err
	}
	newer, err := s.testsByID(ctx, slices.Collect(maps.Values(renamed)))
	var current []Test
	seen := map[int64]bool{}
	for _, t := range tests {
		if newest, ok := newer[renamed.current(t.id)]; ok {
			t = newest
		}
		if !seen[t.id] {
			seen[t.id], current = true, append(current, t)
		}
	}
	return current, err
}

// Alias makes two names share one history.
func (p Project) Alias(ctx context.Context, old, next Test, note audit.Note) (entry audit.AuditEntry, err error) {
	err = p.write(ctx, "save the alias", func(t *tx) error {
		renamed, err := readAliases(ctx, t, p.id)
		switch {
		case err != nil:
			return err
		case renamed.current(old.id) == renamed.current(next.id):
			return flake.Errorf(flake.ErrConflict, "%s and %s already share one history", old, next)
		case renamed[old.id] != 0:
			return flake.Errorf(flake.ErrConflict, "%s already has a new name: give that as the old one, or undo that alias", old)
		}
		if _, err := t.ExecContext(ctx, `INSERT INTO aliases (project_id, old_test_id, new_test_id) VALUES ($1, $2, $3)`, p.id, old.id, next.id); err != nil {
			return err
		}
		entry, err = t.audit(ctx, audit.AliasTest, renaming(old, next), note)
		return err
	})
	return entry, err
}

// Join is Alias for the renames that a run shows, each as an old and a new name. The two go by the
// old one until AdoptNames, as the change may never be merged. It does nothing that a person has undone.
func (p Project) Join(ctx context.Context, renames [][2]Test, note audit.Note) (joined int, _ error) {
	err := p.write(ctx, "save the aliases", func(t *tx) error {
		renamed, err := readAliases(ctx, t, p.id)
		undone, subject := map[string]bool{}, ""
		err = errors.Join(err, each(ctx, t, `SELECT subject FROM audit_log WHERE project_id = $1 AND action = $2`,
			[]any{p.id, string(audit.UnaliasTest)}, []any{&subject}, func() error { undone[subject] = true; return nil }))
		for _, names := range renames {
			old, next := names[0], names[1]
			if err != nil || renamed[next.id] != 0 || renamed.current(old.id) == next.id || undone[renaming(old, next)] || undone[renaming(next, old)] {
				continue
			}
			renamed[next.id], joined = old.id, joined+1
			if _, err = t.ExecContext(ctx, `INSERT INTO aliases (project_id, old_test_id, new_test_id) VALUES ($1, $2, $3)`, p.id, next.id, old.id); err == nil {
				_, err = t.audit(ctx, audit.AliasTest, renaming(old, next), note)
			}
		}
		return err
	})
	return joined, err
}

func renaming(old, next Test) string { return fmt.Sprintf("%s → %s", old, next) }

// AdoptNames has each joined test go by its new name, if an upload of the default branch has that and not the old one.
func (s Snapshot) AdoptNames(ctx context.Context, u Upload, note audit.Note) error {
	due, err := readAliases(ctx, s.store.db, s.id)
	if err != nil || len(due) == 0 {
		return err
	}
	ids, err := readRoster(ctx, s.store.db, s.id, u.roster)
	ran, all := rules.Roster(slices.Sorted(slices.Values(ids))), maps.Clone(due)
	maps.DeleteFunc(due, func(next, old int64) bool { return all[old] != 0 || !ran.Has(next) || ran.Has(old) })
	tests, unread := s.testsByID(ctx, slices.AppendSeq(slices.Collect(maps.Keys(due)), maps.Values(due)))
	// An alias that leads to the newer name is a person's.
	maps.DeleteFunc(due, func(next, old int64) bool { return tests[next].firstUpload <= tests[old].firstUpload })
	if err := errors.Join(err, unread); err != nil || len(due) == 0 {
		return err
	}
	return s.write(ctx, "save the aliases", func(t *tx) error {
		renamed, err := readAliases(ctx, t, s.id)
		for _, next := range slices.Sorted(maps.Keys(due)) {
			if old := due[next]; err == nil && renamed[next] == old && renamed[old] == 0 {
				renamed[next], renamed[old] = 0, next
				if _, err = t.ExecContext(ctx, `UPDATE aliases SET old_test_id = $2, new_test_id = $3 WHERE project_id = $1 AND old_test_id = $3`, s.id, old, next); err == nil {
					_, err = t.audit(ctx, audit.AliasTest, renaming(tests[old], tests[next]), note)
				}
			}
		}
		return err
	})
}

// Unalias parts the histories that Alias joined.
func (p Project) Unalias(ctx context.Context, old, next Test, note audit.Note) (entry audit.AuditEntry, err error) {
	err = p.write(ctx, "remove the alias", func(t *tx) error {
		ok, err := changed(t.ExecContext(ctx, `DELETE FROM aliases WHERE project_id = $1 AND old_test_id IN ($2, $3) AND new_test_id IN ($2, $3)`, p.id, old.id, next.id))
		if err == nil && !ok {
			err = flake.Errorf(flake.ErrNotFound, "there is no alias from %s to %s: `inquest audit` shows those that were made", old, next)
		}
		if err == nil {
			entry, err = t.audit(ctx, audit.UnaliasTest, renaming(old, next), note)
		}
		return err
	})
	return entry, err
}

// RanTogether returns a run in which one job had both tests, or "" if none did.
// It looks at the uploads that came since both were known.
func (s Snapshot) RanTogether(ctx context.Context, a, b Test) (string, error) {
	var run, name string
	var packed []byte
	err := each(ctx, s.store.db, `
		SELECT o.tests, r.name FROM (
			SELECT roster_id, MAX(run_id) AS run_id FROM uploads WHERE project_id = $1 AND id >= $2 GROUP BY roster_id) u
		JOIN rosters o ON o.project_id = $1 AND o.id = u.roster_id JOIN runs r ON r.project_id = $1 AND r.id = u.run_id WHERE NOT r.excluded`,
		[]any{s.id, max(a.firstUpload, b.firstUpload)}, []any{&packed, &name},
		func() error {
			ids, err := unpackRoster(packed)
			if slices.Contains(ids, a.id) && slices.Contains(ids, b.id) {
				run = name
			}
			return err
		})
	return run, err
}
