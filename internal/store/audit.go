package store

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/inquest-ci/inquest/internal/wire/audit"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// audit adds an entry to the log, in the transaction that makes the change.
func (t *tx) audit(ctx context.Context, action audit.Action, subject string, note audit.Note) (audit.AuditEntry, error) {
	id, err := t.table("audit_log", "id acted_at actor action subject why").append(ctx, note.At.UnixMicro(), note.Actor, string(action), subject, note.Why)
	note.At = fromMicros(note.At.UnixMicro())
	return audit.AuditEntry{ID: id, Action: action, Subject: subject, Note: note}, err
}

// Audit lists part of the project's log, newest first.
func (p Project) Audit(ctx context.Context, cursor string, limit int) (views.Page[audit.AuditEntry], error) {
	return auditPage(ctx, p.store.db, projectLog, p.id, cursor, limit)
}

// QuarantineLog lists the latest changes to a test's place in the quarantine, under its present name.
func (p Project) QuarantineLog(ctx context.Context, test Test, limit int) ([]audit.AuditEntry, error) {
	page, err := auditPage(ctx, p.store.db, projectLog+` AND substr(action, 1, 11) = 'quarantine_' AND (subject = $4 OR action = $5 AND substr(subject, 1, length(CAST($6 AS TEXT))) = $6)`,
		p.id, "", limit, test.String(), string(audit.Add), test.String()+untilWord)
	return page.Items, err
}

// HasWritten reports whether the log has a write with some subject, made at or after a time.
func (p Project) HasWritten(ctx context.Context, action audit.Action, subject string, since time.Time) (has bool, err error) {
	err = p.store.db.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM audit_log WHERE project_id = $1 AND action = $2 AND subject = $3 AND acted_at >= $4)`,
		p.id, string(action), subject, since.UnixMicro()).Scan(&has)
	return has, err
}

// NoteWrite adds a write to the log.
func (p Project) NoteWrite(ctx context.Context, written audit.AuditEntry) error {
	return p.write(ctx, "add to the audit log", func(t *tx) error { return t.auditWrite(ctx, written) })
}

const projectLog = `SELECT id, acted_at, actor, action, subject, why FROM audit_log WHERE project_id = $1`

// auditPage reads part of a log. The query's $1 is the owner, and its other arguments start at $4.
func auditPage(ctx context.Context, q querier, query string, owner int64, cursor string, limit int, args ...any) (views.Page[audit.AuditEntry], error) {
	before, err := position(cursor)
	if err != nil {
		return views.Page[audit.AuditEntry]{}, err
	}
	var entries []audit.AuditEntry
	var e audit.AuditEntry
	err = each(ctx, q, query+` AND id < $2 ORDER BY id DESC LIMIT $3`, append([]any{owner, before, limit + 1}, args...), []any{&e.ID, (*instant)(&e.At), &e.Actor, &e.Action, &e.Subject, &e.Why},
		func() error { entries = append(entries, e); return nil })
	if err != nil {
		return views.Page[audit.AuditEntry]{}, fmt.Errorf("read the audit log: %w", err)
	}
	return views.PageOf(entries, limit, func(e audit.AuditEntry) string { return strconv.FormatInt(e.ID, 10) }), nil
}

// Revision returns a number that changes with everything, other than an upload,
// that an investigation of a run could show: the gate's answers, and the audit log
// but for its writes, reviews and notes.
func (p Project) Revision(ctx context.Context, run string) (int64, error) {
	return p.revision(ctx, p.store.db, run)
}

func (p Project) revision(ctx context.Context, q querier, run string) (revision int64, err error) {
	err = q.QueryRowContext(ctx, `
		SELECT COALESCE((SELECT id FROM audit_log WHERE project_id = $1 AND substr(action, 1, 6) NOT IN ('write_', 'review', 'remark') ORDER BY id DESC LIMIT 1), 0)
			+ (SELECT COUNT(*) FROM answers WHERE project_id = $1 AND run_name = $2 AND run_name <> '')`, p.id, run).Scan(&revision)
	return revision, err
}

func (o Org) audit(ctx context.Context, t *tx, action audit.Action, subject string, note audit.Note) error {
	_, err := t.ExecContext(ctx, `
		INSERT INTO org_audit_log (org_id, id, acted_at, actor, action, subject, why)
		VALUES ($1, (SELECT COALESCE(MAX(id), 0) + 1 FROM org_audit_log WHERE org_id = $1), $2, $3, $4, $5, $6)`, o.id, note.At.UnixMicro(), note.Actor, action, subject, note.Why)
	return err
}

// Note adds an entry to the org's log for something that is done elsewhere.
func (o Org) Note(ctx context.Context, action audit.Action, subject string, note audit.Note) error {
	return o.write(ctx, "add to the audit log", func(t *tx) error { return o.audit(ctx, t, action, subject, note) })
}

// Audit lists part of the org's own log, newest first.
func (o Org) Audit(ctx context.Context, cursor string, limit int) (views.Page[audit.AuditEntry], error) {
	return auditPage(ctx, o.store.db, `SELECT id, acted_at, actor, action, subject, why FROM org_audit_log WHERE org_id = $1`, o.id, cursor, limit)
}
