package store

import (
	"context"

	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

// Unexported returns some completed investigations that have not been marked as exported.
func (p Project) Unexported(ctx context.Context) ([]Investigation, error) {
	return p.investigations(ctx, p.store.db, `NOT exported AND status = $2 ORDER BY id LIMIT 100`, investigation.StatusCompleted)
}

// MarkExported takes investigations off that list.
func (p Project) MarkExported(ctx context.Context, all []Investigation) error {
	ids := make([]int64, len(all))
	for i, inv := range all {
		ids[i] = inv.id
	}
	return p.write(ctx, "mark the export", func(t *tx) error {
		_, err := t.ExecContext(ctx, `UPDATE investigations SET exported = TRUE WHERE project_id = $1 AND id IN `+idList(ids), p.id)
		return err
	})
}

// ForgetExports puts them all back on it.
func (p Project) ForgetExports(ctx context.Context) error {
	return p.write(ctx, "forget the exports", func(t *tx) error {
		_, err := t.ExecContext(ctx, `UPDATE investigations SET exported = FALSE WHERE project_id = $1 AND exported`, p.id)
		return err
	})
}
