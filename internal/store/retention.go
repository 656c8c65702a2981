package store

import (
	"context"
	"fmt"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/rules"
)

// Pruned counts what retention has deleted.
type Pruned struct{ Reports, Runs int }

// AllProjects names every org's projects.
func (s *Store) AllProjects(ctx context.Context) (refs []flake.ProjectRef, err error) {
	var ref flake.ProjectRef
	err = each(ctx, s.db, `SELECT o.slug, p.slug FROM projects p JOIN orgs o ON o.id = p.org_id ORDER BY p.id`, nil, []any{&ref.Org, &ref.Project},
		func() error { refs = append(refs, ref); return nil })
	return refs, err
}

// Prune applies the project's retention, a little at a time so that uploads go on.
// Investigations, with their evidence and captures, are never deleted. Nor is the row
// with a table's greatest id, since that id would be given again.
func (p Project) Prune(ctx context.Context, now time.Time) (pruned Pruned, err error) {
	if days := p.Policy.ReportDays; days > 0 {
		pruned.Reports, err = p.inBatches(ctx, `
			SELECT DISTINCT r.upload_id FROM reports r JOIN uploads u ON u.project_id = r.project_id AND u.id = r.upload_id
			WHERE r.project_id = $1 AND r.upload_id > $2 AND u.received_at < $3`,
			[]any{now.AddDate(0, 0, -days).UnixMicro()}, `DELETE FROM reports WHERE project_id = $1 AND upload_id IN %s`)
	}
	if days := p.Policy.ResultDays; days > 0 && err == nil {
		pruned.Runs, err = p.pruneRuns(ctx, now, days)
	}
	return pruned, err
}

// pruneRuns counts back both from now and from the newest run, so that neither an
// import of old results nor a project that has gone quiet loses its verdicts.
func (p Project) pruneRuns(ctx context.Context, now time.Time, days int) (int, error) {
	var newest time.Time
	err := p.store.db.QueryRowContext(ctx, `SELECT MAX(started_at) FROM runs WHERE project_id = $1 AND started_at <= $2 AND NOT excluded`, p.id, now.UnixMicro()).Scan((*instant)(&newest))
	if err != nil || newest.IsZero() {
		return 0, err
	}
	const uploads = `(SELECT id FROM uploads WHERE project_id = $1 AND run_id IN %s)`
	runs, err := p.inBatches(ctx, `
		SELECT id FROM runs r WHERE project_id = $1 AND id > $2 AND started_at < $3 AND id < `+greatestID("runs")+`
		AND NOT EXISTS (SELECT 1 FROM uploads u WHERE u.project_id = $1 AND u.run_id = r.id AND (u.received_at >= $4 OR u.id + 0 = `+greatestID("uploads")+`))
		AND NOT EXISTS (SELECT 1 FROM wishes w WHERE w.project_id = $1 AND w.run_id = r.id)`,
		[]any{newest.AddDate(0, 0, -days).UnixMicro(), now.AddDate(0, 0, -days).UnixMicro()},
		`DELETE FROM reports WHERE project_id = $1 AND upload_id IN `+uploads,
		`DELETE FROM attempts WHERE project_id = $1 AND upload_id IN `+uploads,
		`DELETE FROM answers WHERE project_id = $1 AND run_name IN (SELECT name FROM runs WHERE project_id = $1 AND id IN %s) AND id + 0 < `+greatestID("answers"),
		`DELETE FROM uploads WHERE project_id = $1 AND run_id IN %s`,
		`DELETE FROM runs WHERE project_id = $1 AND id IN %s`)
	if err == nil {
		err = p.write(ctx, "apply retention", func(t *tx) error {
			_, err := t.ExecContext(ctx, `DELETE FROM sources WHERE project_id = $1 AND sent_at < $2`, p.id, newest.AddDate(0, 0, -days).UnixMicro())
			return err
		})
	}
	for _, d := range []struct{ table, unused string }{
		{"failure_texts", noAttemptHas("text_id")},
		{"signatures", noAttemptHas("signature_id") + " AND " + noAttemptHas("errors_id")},
	} {
		if err == nil {
			_, err = p.inBatches(ctx, `SELECT id FROM `+d.table+` d WHERE project_id = $1 AND id > $2 AND id < `+greatestID(d.table)+` AND `+d.unused,
				nil, `DELETE FROM `+d.table+` WHERE project_id = $1 AND id IN %s`)
		}
	}
	return runs, err
}

func noAttemptHas(column string) string {
	return `NOT EXISTS (SELECT 1 FROM attempts a WHERE a.project_id = $1 AND a.` + column + ` = d.id)`
}

func greatestID(table string) string {
	return `(SELECT MAX(id) FROM ` + table + ` WHERE project_id = $1)`
}

// inBatches runs some statements on each batch of the ids above $2 that a query
// finds, and counts those. Each statement has a %s for their list.
func (p Project) inBatches(ctx context.Context, query string, args []any, statements ...string) (count int, err error) {
	const batch = 100
	for id, more := int64(0), true; more && err == nil; {
		var ids []int64
		err = p.write(ctx, "apply retention", func(t *tx) error {
			err := each(ctx, t, fmt.Sprint(query, ` ORDER BY 1 LIMIT `, batch), append([]any{p.id, id}, args...), []any{&id}, func() error { ids = append(ids, id); return nil })
			for _, statement := range statements {
				if err == nil && len(ids) > 0 {
					_, err = t.ExecContext(ctx, fmt.Sprintf(statement, idList(ids)), p.id)
				}
			}
			return err
		})
		if more = len(ids) == batch; err == nil {
			count += len(ids)
		}
	}
	return count, err
}

// PruneExpired deletes the sessions, bindings, beginnings, requests' keys, cached searches and news for comments that have run out.
func (s *Store) PruneExpired(ctx context.Context, now time.Time) error {
	return s.write(ctx, 0, func(t *tx) error {
		for statement, before := range map[string]time.Time{
			`DELETE FROM sessions WHERE expires_at < $1`:       now,
			`DELETE FROM bindings WHERE expires_at < $1`:       now,
			`DELETE FROM stale_comments WHERE changed_at < $1`: now.Add(-commentMaxAge),
			`DELETE FROM beginnings WHERE began_at < $1`:       now.Add(-rules.ShortestWindow),
			`DELETE FROM request_keys WHERE created_at < $1`:   now.Add(-requestKeyKept),
			`DELETE FROM searches WHERE charged_at < $1`:       now.Add(-searchKept),
		} {
			if _, err := t.ExecContext(ctx, statement, before.UnixMicro()); err != nil {
				return err
			}
		}
		return nil
	})
}
