package store

import (
	"context"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/audit"
)

// StaleComment is a pull request that has had news since its comment was written.
type StaleComment struct {
	PullRequest, Error string
	ChangedAt          time.Time
}

// commentMaxAge is how long news is worth a comment. Turning comments on does not go back further.
const commentMaxAge = 24 * time.Hour

// noteNews marks the comment of a run's pull request as stale, if it has one.
func (t *tx) noteNews(ctx context.Context, run string, now time.Time) error {
	_, err := t.ExecContext(ctx, `
		INSERT INTO stale_comments (project_id, pull_request, changed_at, error)
		SELECT project_id, pull_request, CAST($3 AS BIGINT), '' FROM runs WHERE project_id = $1 AND name = $2 AND pull_request <> ''
		ON CONFLICT (project_id, pull_request) DO UPDATE
		SET changed_at = CASE WHEN excluded.changed_at > stale_comments.changed_at THEN excluded.changed_at ELSE stale_comments.changed_at + 1 END`,
		t.project, run, now.UnixMicro())
	return err
}

// StaleComments lists the project's, oldest news first.
func (p Project) StaleComments(ctx context.Context, now time.Time) (stale []StaleComment, err error) {
	var c StaleComment
	err = each(ctx, p.store.db, `SELECT pull_request, error, changed_at FROM stale_comments WHERE project_id = $1 AND changed_at > $2 ORDER BY changed_at`,
		[]any{p.id, now.Add(-commentMaxAge).UnixMicro()}, []any{&c.PullRequest, &c.Error, (*instant)(&c.ChangedAt)}, func() error { stale = append(stale, c); return nil })
	return stale, err
}

// RecordComment logs what was written, if anything was. The comment stays stale if it has an
// error, or there has been more news.
func (p Project) RecordComment(ctx context.Context, c StaleComment, written audit.AuditEntry) error {
	return p.write(ctx, "record the comment", func(t *tx) (err error) {
		if c.Error != "" {
			_, err = t.ExecContext(ctx, `UPDATE stale_comments SET error = $3 WHERE project_id = $1 AND pull_request = $2`, p.id, c.PullRequest, c.Error)
		} else {
			_, err = t.ExecContext(ctx, `DELETE FROM stale_comments WHERE project_id = $1 AND pull_request = $2 AND changed_at = $3`, p.id, c.PullRequest, c.ChangedAt.UnixMicro())
		}
		if err != nil {
			return err
		}
		return t.auditWrite(ctx, written)
	})
}

// PullRequestRuns returns a pull request's latest runs that are not excluded, newest first.
func (p Project) PullRequestRuns(ctx context.Context, pullRequest string) (runs []flake.Run, err error) {
	const most = 30
	var r storedRun
	err = each(ctx, p.store.db, `SELECT `+runColumns+` FROM runs WHERE project_id = $1 AND pull_request = $2 AND pull_request <> '' AND NOT excluded ORDER BY started_at DESC, id DESC LIMIT $3`,
		[]any{p.id, pullRequest, most}, r.columns(), func() error { runs = append(runs, r.Run); return nil })
	return runs, err
}
