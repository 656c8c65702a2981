package store

import (
	"context"
	"fmt"
	"math"

	"github.com/inquest-ci/inquest/internal/flake"
)

// audit adds an entry to the log, in the transaction that makes the change.
func (t *tx) audit(ctx context.Context, action flake.Action, subject string, act flake.Act) (flake.AuditEntry, error) {
	id, err := t.table("audit_log", "id acted_at actor action subject why").append(ctx, act.At.UnixMicro(), act.Actor, string(action), subject, act.Why)
	act.At = fromMicros(act.At.UnixMicro())
	return flake.AuditEntry{ID: id, Action: action, Subject: subject, Act: act}, err
}

// Audit lists up to limit entries, newest first, from before an id, or from the
// newest if that is zero.
func (p Project) Audit(ctx context.Context, before int64, limit int) ([]flake.AuditEntry, error) {
	if before == 0 {
		before = math.MaxInt64
	}
	entries := []flake.AuditEntry{}
	var e flake.AuditEntry
	err := each(ctx, p.store.db, `SELECT id, acted_at, actor, action, subject, why FROM audit_log WHERE project_id = $1 AND id < $2 ORDER BY id DESC LIMIT $3`,
		[]any{p.id, before, limit}, []any{&e.ID, (*instant)(&e.At), &e.Actor, &e.Action, &e.Subject, &e.Why},
		func() error { entries = append(entries, e); return nil })
	if err != nil {
		return nil, fmt.Errorf("read the audit log: %w", err)
	}
	return entries, nil
}

// Revision returns a number that changes with everything, other than an upload,
// that an investigation of a run could show: the audit log and the gate's answers.
func (p Project) Revision(ctx context.Context, run string) (int64, error) {
	return p.revision(ctx, p.store.db, run)
}

func (p Project) revision(ctx context.Context, q querier, run string) (revision int64, err error) {
	err = q.QueryRowContext(ctx, `
		SELECT (SELECT COALESCE(MAX(id), 0) FROM audit_log WHERE project_id = $1)
			+ (SELECT COUNT(*) FROM answers WHERE project_id = $1 AND run_name = $2 AND run_name <> '')`, p.id, run).Scan(&revision)
	return revision, err
}
