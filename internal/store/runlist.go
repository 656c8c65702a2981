package store

import (
	"context"
	"fmt"
	"math"

	"github.com/inquest-ci/inquest/internal/wire/views"
)

// ListRuns lists part of the runs, newest first.
func (p Project) ListRuns(ctx context.Context, query views.RunQuery, cursor string, limit int) (views.Page[views.ListedRun], error) {
	page := views.Page[views.ListedRun]{Items: []views.ListedRun{}}
	started, id := int64(math.MaxInt64), int64(0)
	if _, err := fmt.Sscanf(cursor, "%d_%d", &started, &id); cursor != "" && err != nil {
		return page, badCursor(cursor)
	}
	const failures = `FROM uploads u CROSS JOIN attempts a
		WHERE u.project_id = r.project_id AND u.run_id = r.id AND a.project_id = u.project_id AND a.upload_id = u.id AND a.text_id IS NOT NULL`
	var r, last storedRun
	var listed views.ListedRun
	err := each(ctx, p.store.db, `
		SELECT `+runColumns+`, (SELECT COUNT(*) FROM uploads u WHERE u.project_id = r.project_id AND u.run_id = r.id), (SELECT COUNT(DISTINCT a.test_id) `+failures+`)
		FROM runs r WHERE project_id = $1 AND started_at <= $2 AND (started_at < $2 OR id < $3)
		AND (CAST($4 AS TEXT) IN ('', name, branch, pull_request) OR $4 IN (substr(commit_id, 1, length($4)), substr(head_commit, 1, length($4))))
		AND (NOT $5 OR EXISTS (SELECT 1 `+failures+`))
		ORDER BY started_at DESC, id DESC LIMIT $6`,
		[]any{p.id, started, id, query.Search, query.Red, limit + 1}, append(r.columns(), &listed.Uploads, &listed.FailedTests),
		func() error {
			if len(page.Items) == limit {
				page.NextCursor = fmt.Sprintf("%d_%d", last.StartedAt.UnixMicro(), last.id)
				return nil
			}
			listed.Run, listed.Excluded, last = r.Run, r.excluded, r
			page.Items = append(page.Items, listed)
			return nil
		})
	if err != nil {
		return page, fmt.Errorf("list runs: %w", err)
	}
	return page, nil
}
