package store

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/inquest-ci/inquest/internal/wire/views"
)

// failuresOfRun ends a query for the failed attempts of the run r.
const failuresOfRun = `FROM uploads u CROSS JOIN attempts a
	WHERE u.project_id = r.project_id AND u.run_id = r.id AND a.project_id = u.project_id AND a.upload_id = u.id AND a.text_id IS NOT NULL`

var likeEscapes = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)

// ListRuns lists part of the runs, newest first.
func (p Project) ListRuns(ctx context.Context, query views.RunQuery, cursor string, limit int) (views.Page[views.ListedRun], error) {
	page := views.Page[views.ListedRun]{Items: []views.ListedRun{}}
	started, id := int64(math.MaxInt64), int64(0)
	if _, err := fmt.Sscanf(cursor, "%d_%d", &started, &id); cursor != "" && err != nil {
		return page, badCursor(cursor)
	}
	args, hasWords := []any{p.id, started, id, query.Search, query.Red, limit + 1}, ""
	for _, word := range strings.Fields(query.Words) {
		args = append(args, likeEscapes.Replace(word)+"%")
		hasWords += fmt.Sprintf(` AND (lower(name || ' ' || branch || ' #' || pull_request) LIKE '%%' || lower(CAST($%d AS TEXT)) ESCAPE '\'
			OR lower(commit_id) LIKE lower($%[1]d) ESCAPE '\' OR lower(head_commit) LIKE lower($%[1]d) ESCAPE '\')`, len(args))
	}
	var r storedRun
	var listed views.ListedRun
	err := each(ctx, p.store.db, `
		SELECT `+runColumns+`, (SELECT COUNT(*) FROM uploads u WHERE u.project_id = r.project_id AND u.run_id = r.id), (SELECT COUNT(DISTINCT a.test_id) `+failuresOfRun+`)
		FROM runs r WHERE project_id = $1 AND started_at <= $2 AND (started_at < $2 OR id < $3)
		AND (CAST($4 AS TEXT) IN ('', name, branch, pull_request) OR $4 IN (substr(commit_id, 1, length($4)), substr(head_commit, 1, length($4))))
		AND (NOT $5 OR EXISTS (SELECT 1 `+failuresOfRun+`))`+hasWords+`
		ORDER BY started_at DESC, id DESC LIMIT $6`,
		args, append(r.columns(), &listed.Uploads, &listed.FailedTests),
		func() error {
			listed.Run, listed.Excluded, listed.Cursor = r.Run, r.excluded, fmt.Sprintf("%d_%d", r.StartedAt.UnixMicro(), r.id)
			page.Items = append(page.Items, listed)
			return nil
		})
	if err != nil {
		return page, fmt.Errorf("list runs: %w", err)
	}
	return views.PageOf(page.Items, limit, func(run views.ListedRun) string { return run.Cursor }), nil
}
