package store

import (
	"context"

	"github.com/inquest-ci/inquest/internal/flake"
)

// isSuperfluous reports whether an upload is the past reports of a run that CI has
// sent itself. They would be the same results under other labels, and count twice.
func (w *uploadWriter) isSuperfluous(ctx context.Context, u *flake.Upload, run *storedRun) (sent bool, err error) {
	if u.Imported && len(u.Reports) > 0 && !run.isNew {
		err = w.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM uploads WHERE project_id = $1 AND run_id = $2 AND NOT imported)`, w.project, run.id).Scan(&sent)
	}
	return sent, err
}
