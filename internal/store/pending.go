package store

import (
	"context"
	"fmt"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

// PendingRun is a red run that waits to be investigated. Its table is named wishes.
type PendingRun struct {
	flake.ProjectRef
	Run string
	// Upload is its latest.
	Upload         int64
	project, runID int64
}

// SettledRuns returns, for every project, the pending runs with no upload since quietSince.
func (s *Store) SettledRuns(ctx context.Context, quietSince time.Time) ([]PendingRun, error) {
	var pending []PendingRun
	var w PendingRun
	err := each(ctx, s.db, `
		SELECT o.slug, p.slug, r.name, w.project_id, w.run_id, w.upload_id FROM wishes w
		JOIN runs r ON r.project_id = w.project_id AND r.id = w.run_id
		JOIN projects p ON p.id = w.project_id JOIN orgs o ON o.id = p.org_id
		WHERE w.uploaded_at <= $1 ORDER BY w.uploaded_at`,
		[]any{quietSince.UnixMicro()}, []any{&w.Org, &w.Project, &w.Run, &w.project, &w.runID, &w.Upload},
		func() error { pending = append(pending, w); return nil })
	if err != nil {
		return nil, fmt.Errorf("list settled runs: %w", err)
	}
	return pending, nil
}

// Dequeue removes a pending run, unless it has had another upload since it was listed.
func (s *Store) Dequeue(ctx context.Context, w PendingRun) error {
	return s.write(ctx, w.project, func(t *tx) error {
		_, err := t.ExecContext(ctx, `DELETE FROM wishes WHERE project_id = $1 AND run_id = $2 AND upload_id = $3`, w.project, w.runID, w.Upload)
		return err
	})
}

// Backlog counts the red runs that wait to settle and the investigations that have not ended, in one org or with none in all.
func (s *Store) Backlog(ctx context.Context, org string) (pending, open int, err error) {
	const inOrg = `project_id + 0 IN (SELECT p.id FROM projects p JOIN orgs o ON o.id = p.org_id WHERE CAST($1 AS TEXT) IN ('', o.slug))`
	err = s.db.QueryRowContext(ctx, `SELECT (SELECT COUNT(*) FROM wishes WHERE `+inOrg+`), (SELECT COUNT(*) FROM investigations WHERE ended_at IS NULL AND `+inOrg+`)`, org).Scan(&pending, &open)
	return pending, open, err
}
