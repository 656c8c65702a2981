package triage

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/rules"
	"github.com/inquest-ci/inquest/internal/secret"
	"github.com/inquest-ci/inquest/internal/store"
)

// ward is a project's quarantine at one revision, from which changes are planned.
type ward struct {
	store.Snapshot
	revision int64
	newest   time.Time
	entries  []store.Entry
}

func (s *Service) ward(ctx context.Context, ref flake.ProjectRef) (w ward, err error) {
	if w.Snapshot, err = s.snapshot(ctx, ref); err != nil {
		return w, err
	}
	if w.revision, err = w.Revision(ctx, ""); err != nil {
		return w, err
	}
	if w.newest, err = w.Newest(ctx, endOfTime); err != nil {
		return w, err
	}
	w.entries, err = w.Quarantine(ctx)
	return w, err
}

func (w ward) entry(test store.Test) (store.Entry, bool) {
	i, ok := slices.BinarySearchFunc(w.entries, test, func(e store.Entry, t store.Test) int { return e.Compare(t.Test) })
	if !ok {
		return store.Entry{}, false
	}
	return w.entries[i], true
}

// move makes a person's change.
func (w ward) move(ctx context.Context, m store.Move) (flake.AuditEntry, error) {
	m.ByPerson = true
	entries, err := w.ChangeQuarantine(ctx, w.revision, w.newest, m)
	if err != nil {
		return flake.AuditEntry{}, err
	}
	return entries[0], nil
}

// act is a change that someone makes now.
func (s *Service) act(actor, why string) (flake.Act, error) {
	act := flake.Act{At: s.Now(), Actor: actor, Why: secret.MaskCredentials(strings.TrimSpace(why))}
	return act, act.Check()
}

// Quarantine lists the quarantined tests.
func (s *Service) Quarantine(ctx context.Context, ref flake.ProjectRef) (flake.Quarantine, error) {
	list := flake.Quarantine{Tests: []flake.Quarantined{}}
	w, err := s.ward(ctx, ref)
	if err != nil || len(w.entries) == 0 {
		return list, err
	}
	current, err := w.SeenSince(ctx, w.newest.Add(-rules.PeriodLength))
	slices.SortFunc(current, byName)
	for _, e := range w.entries {
		if !e.Listed(s.Now()) {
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
func (s *Service) AddToQuarantine(ctx context.Context, ref flake.ProjectRef, req flake.QuarantineRequest, actor string) (flake.AuditEntry, error) {
	act, err := s.act(actor, req.Reason)
	if err != nil {
		return flake.AuditEntry{}, err
	}
	if length := req.ExpiresAt.Sub(act.At); length <= 0 || length > longestQuarantine {
		return flake.AuditEntry{}, flake.Errorf(flake.ErrInvalid, "the expiry %s is past, or over a year away: give one within the next year", req.ExpiresAt.UTC().Format(time.RFC3339))
	}
	w, err := s.ward(ctx, ref)
	if err != nil {
		return flake.AuditEntry{}, err
	}
	test, err := findCurrentTest(ctx, w.Snapshot, req.Test)
	if err != nil {
		return flake.AuditEntry{}, err
	}
	window, err := w.Window(ctx, []store.Test{test}, w.newest, store.Outcomes)
	if err != nil {
		return flake.AuditEntry{}, err
	}

	switch finding := rules.Judge(window, "")[0]; {
	case test.RunError:
		err = flake.Errorf(flake.ErrInvalid, "%s is a build, collection or set-up error, which is never excused: mend it", test)
	case window.Histories[0].NeverExcused:
		err = flake.Errorf(flake.ErrConflict, "the project's policy never excuses %s: change that first, with `inquest policy`", test)
	case finding.Verdict.IsBreak():
		err = flake.Errorf(flake.ErrConflict, "%s keeps failing, and quarantine does not cover a break: mend the test, or skip it in its source. %s", test, finding.Why)
	default:
		return w.move(ctx, store.Move{Test: test, Action: flake.Add, Act: act, ExpiresAt: req.ExpiresAt})
	}
	return flake.AuditEntry{}, err
}

// Release takes a test off the list. Sync admits it again only after a newer flake.
func (s *Service) Release(ctx context.Context, ref flake.ProjectRef, req flake.ReleaseRequest, actor string) (flake.AuditEntry, error) {
	act, err := s.act(actor, req.Reason)
	if err != nil {
		return flake.AuditEntry{}, err
	}
	w, err := s.ward(ctx, ref)
	if err != nil {
		return flake.AuditEntry{}, err
	}
	test, err := findCurrentTest(ctx, w.Snapshot, req.Test)
	if err != nil {
		return flake.AuditEntry{}, err
	}
	if e, ok := w.entry(test); !ok || !e.Listed(act.At) {
		return flake.AuditEntry{}, flake.Errorf(flake.ErrNotFound, "%s is not in quarantine: `inquest quarantine list` shows the tests that are", test)
	}
	return w.move(ctx, store.Move{Test: test, Action: flake.Release, Act: act})
}

// SyncQuarantine brings the list in line with the default branch's verdicts.
func (s *Service) SyncQuarantine(ctx context.Context, ref flake.ProjectRef, dryRun bool, actor string) (flake.QuarantineSync, error) {
	sync := flake.QuarantineSync{DryRun: dryRun, Changes: []flake.QuarantineChange{}}
	act, err := s.act(actor, "sync")
	if err != nil {
		return sync, err
	}
	w, err := s.ward(ctx, ref)
	if err != nil || w.newest.IsZero() {
		return sync, err
	}
	moves, err := w.plan(ctx, act)
	for _, m := range moves {
		sync.Changes = append(sync.Changes, flake.QuarantineChange{Test: m.Test.Test, Action: m.Action, Why: m.Why})
	}
	if err == nil && !dryRun && len(moves) > 0 {
		_, err = w.ChangeQuarantine(ctx, w.revision, w.newest, moves...)
	}
	return sync, err
}

func (w ward) plan(ctx context.Context, act flake.Act) ([]store.Move, error) {
	tests, err := w.FailedBetween(ctx, w.newest.Add(-rules.WindowLength), w.newest)
	if err != nil {
		return nil, err
	}
	for _, e := range w.entries {
		tests = append(tests, e.Test)
	}
	slices.SortFunc(tests, byName)
	tests = slices.Compact(tests)
	v, err := newViewpoint(ctx, w.Snapshot, View{})
	if err != nil {
		return nil, err
	}
	window, err := v.window(ctx, tests, store.Outcomes)
	if err != nil {
		return nil, err
	}

	var moves []store.Move
	add := func(test store.Test, action flake.Action, why string) {
		act.Why = why
		moves = append(moves, store.Move{Test: test, Action: action, Act: act})
	}
	for i, test := range tests {
		e, ok := w.entry(test)
		standing := rules.Standing{Listed: ok && e.Listed(act.At)}
		if e.Released || standing.Listed && e.ExpiresAt != nil {
			standing.Since = e.NewestRun
		}
		if e.Expired(act.At) {
			add(test, flake.Expire, "Its entry ran out on "+e.ExpiresAt.Format(time.DateOnly)+".")
		}
		if action, why := rules.Review(window, &window.Histories[i], standing); action != "" {
			add(test, action, why)
		}
	}
	order := []flake.Action{flake.Evict, flake.Expire, flake.Release, flake.Admit}
	slices.SortStableFunc(moves, func(a, b store.Move) int {
		return cmp.Compare(slices.Index(order, a.Action), slices.Index(order, b.Action))
	})
	return moves, nil
}
