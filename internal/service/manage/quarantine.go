package manage

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/rules"
	"github.com/inquest-ci/inquest/internal/service/evidence"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/audit"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

// quarantine is a project's quarantine at one revision, from which changes are planned.
type quarantine struct {
	store.Snapshot
	revision int64
	newest   time.Time
	entries  store.Entries
}

func loadQuarantine(ctx context.Context, project store.Project) (q quarantine, err error) {
	if q.Snapshot, err = project.Snapshot(ctx); err != nil {
		return q, err
	}
	if q.revision, err = q.Revision(ctx, ""); err != nil {
		return q, err
	}
	if q.newest, err = q.Newest(ctx, store.EndOfTime); err != nil {
		return q, err
	}
	q.entries, err = q.Quarantine(ctx)
	return q, err
}

// move makes a person's change.
func (q quarantine) move(ctx context.Context, m store.Move) (audit.AuditEntry, error) {
	m.ByPerson = true
	entries, err := q.ChangeQuarantine(ctx, q.revision, q.newest, m)
	if err != nil {
		return audit.AuditEntry{}, err
	}
	return entries[0], nil
}

// Quarantine lists the quarantined tests.
func Quarantine(ctx context.Context, project store.Project, now time.Time) (settings.Quarantine, error) {
	list := settings.Quarantine{Tests: []flake.Quarantined{}}
	q, err := loadQuarantine(ctx, project)
	if err != nil || len(q.entries) == 0 {
		return list, err
	}
	current, err := q.SeenSince(ctx, q.newest.Add(-rules.PeriodLength))
	slices.SortFunc(current, store.CompareTests)
	for _, e := range q.entries {
		if !e.Listed(now) {
			continue
		}
		for _, t := range current {
			alike := strings.EqualFold(t.Name, e.Name) || t.Suite == e.Suite && strings.HasPrefix(t.Name, e.Name)
			if alike && t.Component == e.Component && t.ID != e.ID {
				e.Namesakes = append(e.Namesakes, t.Test)
			}
		}
		list.Tests = append(list.Tests, e.Quarantined)
	}
	return list, err
}

// longestQuarantine keeps an override from being forgotten.
const longestQuarantine = 366 * 24 * time.Hour

// AddToQuarantine lets the gate excuse a test until a time, unless it is lastingly
// broken. For a test that is already listed, it replaces the reason and the expiry.
func AddToQuarantine(ctx context.Context, project store.Project, req settings.QuarantineRequest, note audit.Note) (audit.AuditEntry, error) {
	if err := note.Check(); err != nil {
		return audit.AuditEntry{}, err
	}
	if length := req.ExpiresAt.Sub(note.At); length <= 0 || length > longestQuarantine {
		return audit.AuditEntry{}, flake.Errorf(flake.ErrInvalid, "the expiry %s is past, or over a year away: give one within the next year", req.ExpiresAt.UTC().Format(time.RFC3339))
	}
	q, err := loadQuarantine(ctx, project)
	if err != nil {
		return audit.AuditEntry{}, err
	}
	test, err := q.FindCurrentTest(ctx, req.Test)
	if err != nil {
		return audit.AuditEntry{}, err
	}
	window, err := q.Window(ctx, []store.Test{test}, q.newest, store.Outcomes)
	if err != nil {
		return audit.AuditEntry{}, err
	}

	if err := CheckExcusable(rules.Judge(window, "")[0], &window.Histories[0]); err != nil {
		return audit.AuditEntry{}, err
	}
	move := store.Move{Test: test, Action: audit.Add, Note: note, ExpiresAt: req.ExpiresAt}
	if e, ok := q.entries.Of(test); ok && e.Listed(note.At) && e.ExpiresAt != nil {
		if move.Replaces = *e.ExpiresAt; req.OnlyNew {
			return audit.AuditEntry{}, flake.Errorf(flake.ErrConflict, "%s has already quarantined %s until %s (%s), so nothing changed: ask to replace that, or leave it",
				e.AddedBy, test, flake.FormatTime(*e.ExpiresAt), e.Why)
		}
	}
	return q.move(ctx, move)
}

// CheckExcusable refuses a test that no person's word could have the gate excuse.
func CheckExcusable(f flake.Finding, h *flake.History) error {
	switch {
	case f.RunError:
		return flake.Errorf(flake.ErrInvalid, "%s is a build, collection or set-up error, which is never excused: mend it", f.Test)
	case h.NeverExcused:
		return flake.Errorf(flake.ErrConflict, "the project's policy never excuses %s: change that first, with `inquest policy`", f.Test)
	case f.Verdict.IsBreak():
		return flake.Errorf(flake.ErrConflict, "%s keeps failing, and a ruling or quarantine does not cover a break: mend the test, or skip it in its source. %s", f.Test, f.Why)
	default:
		return nil
	}
}

// Release takes a test off the list. Sync admits it again only after a newer flake.
func Release(ctx context.Context, project store.Project, req settings.ReleaseRequest, note audit.Note) (audit.AuditEntry, error) {
	q, err := loadQuarantine(ctx, project)
	if err := cmp.Or(note.Check(), err); err != nil {
		return audit.AuditEntry{}, err
	}
	test, err := q.FindCurrentTest(ctx, req.Test)
	if err != nil {
		return audit.AuditEntry{}, err
	}
	if e, ok := q.entries.Of(test); !ok || !e.Listed(note.At) {
		return audit.AuditEntry{}, flake.Errorf(flake.ErrNotFound, "%s is not in quarantine: `inquest quarantine list` shows the tests that are", test)
	}
	return q.move(ctx, store.Move{Test: test, Action: audit.Release, Note: note})
}

// SyncQuarantine brings the list in line with the default branch's verdicts.
func SyncQuarantine(ctx context.Context, project store.Project, dryRun bool, note audit.Note) (settings.QuarantineSync, error) {
	sync := settings.QuarantineSync{DryRun: dryRun, Changes: []settings.QuarantineChange{}}
	if err := note.Check(); err != nil {
		return sync, err
	}
	q, err := loadQuarantine(ctx, project)
	if err != nil || q.newest.IsZero() {
		return sync, err
	}
	moves, err := q.plan(ctx, note)
	for _, m := range moves {
		sync.Changes = append(sync.Changes, settings.QuarantineChange{Test: m.Test.Test, Action: m.Action, Why: m.Why})
	}
	if err == nil && !dryRun && len(moves) > 0 {
		_, err = q.ChangeQuarantine(ctx, q.revision, q.newest, moves...)
	}
	return sync, err
}

func (q quarantine) plan(ctx context.Context, note audit.Note) ([]store.Move, error) {
	tests, err := q.FailedInWindow(ctx, q.newest)
	if err != nil {
		return nil, err
	}
	for _, e := range q.entries {
		tests = append(tests, e.Test)
	}
	slices.SortFunc(tests, store.CompareTests)
	tests = slices.Compact(tests)
	v, err := evidence.From(ctx, q.Snapshot, evidence.View{})
	if err != nil {
		return nil, err
	}
	window, err := v.Histories(ctx, tests, store.Outcomes)
	if err == nil {
		err = v.AddRulings(ctx, window.Histories, tests, note.At)
	}
	if err != nil {
		return nil, err
	}

	var moves []store.Move
	add := func(test store.Test, action audit.Action, why string) {
		note.Why = why
		moves = append(moves, store.Move{Test: test, Action: action, Note: note})
	}
	for i, test := range tests {
		e, ok := q.entries.Of(test)
		standing := rules.Standing{Listed: ok && e.Listed(note.At)}
		if e.Released || standing.Listed && e.ExpiresAt != nil {
			standing.Since = e.NewestRun
		}
		if e.Expired(note.At) {
			add(test, audit.Expire, "Its entry ran out on "+e.ExpiresAt.Format(time.DateOnly)+".")
		}
		if action, why := rules.Review(window, &window.Histories[i], standing); action != "" {
			add(test, action, why)
		}
	}
	order := []audit.Action{audit.Evict, audit.Expire, audit.Release, audit.Admit}
	slices.SortStableFunc(moves, func(a, b store.Move) int {
		return cmp.Compare(slices.Index(order, a.Action), slices.Index(order, b.Action))
	})
	return moves, nil
}
