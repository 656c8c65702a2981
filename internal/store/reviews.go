package store

import (
	"context"
	"fmt"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/audit"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// awaitReview adds to the queue, in the transaction that makes what is to be reviewed.
func (t *tx) awaitReview(ctx context.Context, r audit.Review) (int64, error) {
	packed, err := t.store.keys.packJSON(r)
	if err != nil {
		return 0, err
	}
	return t.table("reviews", "id waiting record").append(ctx, true, packed)
}

// Reviews lists part of those that wait, or of those that have ended, newest first.
func (p Project) Reviews(ctx context.Context, waiting bool, cursor string, limit int) (views.Page[audit.Review], error) {
	before, err := position(cursor)
	if err != nil {
		return views.Page[audit.Review]{}, err
	}
	reviews, err := p.reviews(ctx, p.store.db, `waiting = $2 AND id < $3 ORDER BY id DESC LIMIT $4`, waiting, before, limit+1)
	return views.PageOf(reviews, limit, func(r audit.Review) string { return fmt.Sprint(r.ID) }), err
}

func (p Project) reviews(ctx context.Context, q querier, condition string, args ...any) ([]audit.Review, error) {
	return records(ctx, p, q, "reviews", condition, args, func(r *audit.Review, id int64) { r.ID = id })
}

// records reads the rows of a table that has an id and a record of JSON. The condition's arguments start at $2.
func records[T any](ctx context.Context, p Project, q querier, table, condition string, args []any, setID func(*T, int64)) ([]T, error) {
	all := []T{}
	var id int64
	var packed []byte
	err := each(ctx, q, `SELECT id, record FROM `+table+` WHERE project_id = $1 AND `+condition, append([]any{p.id}, args...), []any{&id, &packed},
		func() error {
			var record T
			err := p.store.keys.unpackJSON(packed, &record)
			setID(&record, id)
			all = append(all, record)
			return err
		})
	return all, err
}

// Rule ends a review, once.
func (p Project) Rule(ctx context.Context, id int64, ruling audit.Ruling) (r audit.Review, err error) {
	err = p.write(ctx, "end the review", func(t *tx) error {
		if r, err = p.rule(ctx, t, id, ruling); err != nil || r.Kind != audit.RepairReview {
			return err
		}
		return p.noteRuling(ctx, t, r)
	})
	return r, err
}

func (p Project) rule(ctx context.Context, t *tx, id int64, ruling audit.Ruling) (r audit.Review, err error) {
	found, err := p.reviews(ctx, t, `id = $2`, id)
	if err != nil {
		return r, err
	} else if len(found) == 0 {
		return r, flake.Errorf(flake.ErrNotFound, "project %q has no review %d: list them to find its id", p.Project, id)
	} else if r = found[0]; r.Ruling != nil {
		return r, flake.Errorf(flake.ErrConflict, "%s has already ended review %d, so nothing changed", r.Ruling.Actor, id)
	}
	r.Ruling = &ruling
	packed, err := p.store.keys.packJSON(r)
	if err != nil {
		return r, err
	}
	if _, err := t.ExecContext(ctx, `UPDATE reviews SET waiting = FALSE, record = $3 WHERE project_id = $1 AND id = $2`, p.id, id, packed); err != nil {
		return r, err
	}
	action := audit.DismissReview
	if ruling.Approved {
		action = audit.ApproveReview
	}
	_, err = t.audit(ctx, action, fmt.Sprintf("review %d, of the %s: %s", id, r.Kind, r.Title), ruling.Note)
	return r, err
}
