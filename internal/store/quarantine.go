package store

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/audit"
)

// Entry is a test's row in the quarantine.
type Entry struct {
	flake.Quarantined
	Test Test
	// Released means that a person took the test off the list.
	Released bool
	// NewestRun is when the project's newest run had started, as the row was written.
	NewestRun time.Time
}

// Expired reports whether a person's entry has run out.
func (e Entry) Expired(now time.Time) bool { return e.ExpiresAt != nil && !now.Before(*e.ExpiresAt) }

// Listed reports whether the test is in quarantine.
func (e Entry) Listed(now time.Time) bool { return !e.Released && !e.Expired(now) }

// Quarantine returns every entry in order of its test's current name, even those that are no longer listed.
func (s Snapshot) Quarantine(ctx context.Context) (Entries, error) {
	var entries []Entry
	var ids []int64
	var e Entry
	var expires time.Time
	err := each(ctx, s.store.db, `SELECT test_id, reason, added_by, added_at, expires_at, released, newest_run FROM quarantine WHERE project_id = $1`, []any{s.id},
		[]any{&e.Test.id, &e.Why, &e.AddedBy, (*instant)(&e.AddedAt), (*instant)(&expires), &e.Released, (*instant)(&e.NewestRun)},
		func() error {
			if e.ExpiresAt = nil; !expires.IsZero() {
				e.ExpiresAt = new(expires)
			}
			entries, ids = append(entries, e), append(ids, e.Test.id)
			return nil
		})
	if err != nil {
		return nil, fmt.Errorf("read the quarantine: %w", err)
	}
	renamed, err := readAliases(ctx, s.store.db, s.id)
	if err != nil {
		return nil, err
	}
	for i, id := range ids {
		ids[i] = renamed.current(id)
	}
	tests, err := s.testsByID(ctx, ids)
	for i, id := range ids {
		entries[i].Test, entries[i].Quarantined.Test = tests[id], tests[id].Test
	}
	entries = slices.DeleteFunc(entries, func(e Entry) bool { return e.Test.id == 0 }) // newer than the snapshot
	// Where two names of one test have entries, a person's outranks sync's, and then the later.
	slices.SortFunc(entries, func(a, b Entry) int {
		return cmp.Or(a.Compare(b.Test.Test), cmp.Compare(b.rank(), a.rank()), b.AddedAt.Compare(a.AddedAt))
	})
	return slices.CompactFunc(entries, func(a, b Entry) bool { return a.Test == b.Test }), err
}

func (e Entry) rank() int {
	if e.Released || e.ExpiresAt != nil {
		return 1
	}
	return 0
}

// Move is one change to the quarantine.
type Move struct {
	Test   Test
	Action audit.Action
	audit.Note
	// ExpiresAt is for a test that a person adds, and Replaces is any that it had.
	ExpiresAt, Replaces time.Time
	// ByPerson makes a release hold until the test flakes again.
	ByPerson bool
}

// untilWord comes between a test and its expiry in the audit log.
const untilWord = " until "

// ChangeQuarantine makes and audits all of the moves, or none. They were planned
// at a Revision of the project, and it fails with flake.ErrConflict if that has passed.
func (p Project) ChangeQuarantine(ctx context.Context, revision int64, newestRun time.Time, moves ...Move) (entries []audit.AuditEntry, err error) {
	err = p.write(ctx, "change the quarantine", func(t *tx) error {
		if current, err := p.revision(ctx, t, ""); err != nil {
			return err
		} else if current != revision {
			return flake.Errorf(flake.ErrConflict, "someone else changed the project meanwhile, so nothing was changed: try again")
		}
		renamed, err := readAliases(ctx, t, p.id)
		if err != nil {
			return err
		}
		for _, m := range moves {
			if err := m.apply(ctx, t, newestRun, renamed); err != nil {
				return err
			}
			subject := m.Test.String()
			if m.Action == audit.Add {
				subject += untilWord + flake.FormatTime(m.ExpiresAt)
			}
			if !m.Replaces.IsZero() {
				subject += ", in place of " + flake.FormatTime(m.Replaces)
			}
			entry, err := t.audit(ctx, m.Action, subject, m.Note)
			if entries = append(entries, entry); err != nil {
				return err
			}
		}
		return nil
	})
	return entries, err
}

func (m Move) apply(ctx context.Context, t *tx, newestRun time.Time, renamed aliases) error {
	names := []int64{m.Test.id}
	for old := range renamed {
		if renamed.current(old) == m.Test.id {
			names = append(names, old)
		}
	}
	if _, err := t.ExecContext(ctx, `DELETE FROM quarantine WHERE project_id = $1 AND test_id IN `+idList(names), t.project); err != nil {
		return err
	}
	released := m.Action == audit.Release && m.ByPerson
	if m.Action != audit.Admit && m.Action != audit.Add && !released {
		return nil
	}
	_, err := t.ExecContext(ctx, `
		INSERT INTO quarantine (project_id, test_id, reason, added_by, added_at, expires_at, released, newest_run) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		t.project, m.Test.id, m.Why, m.Actor, m.At.UnixMicro(), sql.NullInt64{Int64: m.ExpiresAt.UnixMicro(), Valid: m.Action == audit.Add}, released, newestRun.UnixMicro())
	return err
}

// AddOverrides marks the histories of a window whose tests a person has
// quarantined, under any of their names, until after now.
func (s Snapshot) AddOverrides(ctx context.Context, w *flake.Window, now time.Time) error {
	entries, err := s.Quarantine(ctx)
	entries = slices.DeleteFunc(entries, func(e Entry) bool { return e.ExpiresAt == nil || !e.Listed(now) })
	if err != nil || len(entries) == 0 {
		return err
	}
	tests := make([]Test, len(entries))
	for i, e := range entries {
		tests[i] = e.Test
	}
	others, err := s.otherNames(ctx, tests)
	overrides := map[string]*flake.Quarantined{}
	for _, e := range entries {
		for _, name := range append([]Test{e.Test}, others[e.Test.id]...) {
			overrides[name.ID] = &e.Quarantined
		}
	}
	for i, h := range w.Histories {
		w.Histories[i].Override = overrides[h.Test.ID]
	}
	return err
}

// Entries are in the order of their tests' names.
type Entries []Entry

// Of returns a test's entry, if it has one.
func (entries Entries) Of(test Test) (Entry, bool) {
	if i, ok := slices.BinarySearchFunc(entries, test, func(e Entry, t Test) int { return e.Compare(t.Test) }); ok {
		return entries[i], true
	}
	return Entry{}, false
}
