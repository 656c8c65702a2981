package store

import (
	"context"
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
		entry, err = t.audit(ctx, audit.AliasTest, fmt.Sprintf("%s → %s", old, next), note)
		return err
	})
	return entry, err
}

// Join is Alias for a rename that a run shows. The two go by the old name until AdoptNames,
// as the change may never be merged. It does nothing that a person has undone.
func (p Project) Join(ctx context.Context, old, next Test, note audit.Note) error {
	return p.write(ctx, "save the alias", func(t *tx) error {
		renamed, err := readAliases(ctx, t, p.id)
		if err != nil || renamed[next.id] != 0 || renamed.current(old.id) == next.id {
			return err
		}
		subject := fmt.Sprintf("%s → %s", old, next)
		undone, err := found(t.QueryRowContext(ctx, `SELECT 1 FROM audit_log WHERE project_id = $1 AND action = $2 AND subject IN ($3, $4) LIMIT 1`,
			p.id, string(audit.UnaliasTest), subject, fmt.Sprintf("%s → %s", next, old)).Scan(new(int)))
		if err != nil || undone {
			return err
		}
		if _, err := t.ExecContext(ctx, `INSERT INTO aliases (project_id, old_test_id, new_test_id) VALUES ($1, $2, $3)`, p.id, next.id, old.id); err != nil {
			return err
		}
		_, err = t.audit(ctx, audit.AliasTest, subject, note)
		return err
	})
}

// AdoptNames has each joined test go by its new name, if a run of the default branch has that and not the old one.
func (s Snapshot) AdoptNames(ctx context.Context, u Upload, note audit.Note) error {
	seen, err := readAliases(ctx, s.store.db, s.id)
	if err != nil || len(seen) == 0 {
		return err
	}
	ids, err := readRoster(ctx, s.store.db, s.id, u.roster)
	ran := rules.Roster(slices.Sorted(slices.Values(ids)))
	isDue := func(renamed aliases, next int64) bool {
		old := renamed[next]
		return old != 0 && renamed[old] == 0 && ran.Has(next) && !ran.Has(old)
	}
	for _, next := range slices.Sorted(maps.Keys(seen)) {
		if err != nil || !isDue(seen, next) {
			continue
		}
		var tests map[int64]Test
		if tests, err = s.testsByID(ctx, []int64{seen[next], next}); err != nil || tests[next].firstUpload <= tests[seen[next]].firstUpload {
			continue // a person has named the newer one already
		}
		err = s.write(ctx, "save the alias", func(t *tx) error {
			renamed, err := readAliases(ctx, t, s.id)
			if err != nil || !isDue(renamed, next) {
				return err
			}
			_, err = t.ExecContext(ctx, `UPDATE aliases SET old_test_id = new_test_id, new_test_id = old_test_id WHERE project_id = $1 AND old_test_id = $2`, s.id, next)
			if err == nil {
				_, err = t.audit(ctx, audit.AliasTest, fmt.Sprintf("%s → %s", tests[renamed[next]], tests[next]), note)
			}
			return err
		})
	}
	return err
}

// Unalias parts the histories that Alias joined.
func (p Project) Unalias(ctx context.Context, old, next Test, note audit.Note) (entry audit.AuditEntry, err error) {
	err = p.write(ctx, "remove the alias", func(t *tx) error {
		ok, err := changed(t.ExecContext(ctx, `DELETE FROM aliases WHERE project_id = $1 AND old_test_id IN ($2, $3) AND new_test_id IN ($2, $3)`, p.id, old.id, next.id))
		if err == nil && !ok {
			err = flake.Errorf(flake.ErrNotFound, "there is no alias from %s to %s: `inquest audit` shows those that were made", old, next)
		}
		if err == nil {
			entry, err = t.audit(ctx, audit.UnaliasTest, fmt.Sprintf("%s → %s", old, next), note)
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
