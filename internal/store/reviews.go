package store

import (
	"context"
	"fmt"

	"github.com/inquest-ci/inquest/internal/flake"
)

// awaitReview adds to the queue, in the transaction that makes what is to be reviewed.
func (t *tx) awaitReview(ctx context.Context, r flake.Review) error {
	packed, err := t.store.keys.packJSON(r)
	if err == nil {
		_, err = t.table("reviews", "id waiting record").append(ctx, true, packed)
	}
	return err
}

// Reviews lists part of those that wait, or of those that have ended, newest first.
func (p Project) Reviews(ctx context.Context, waiting bool, cursor string, limit int) (flake.Page[flake.Review], error) {
	before, err := position(cursor)
	if err != nil {
		return flake.Page[flake.Review]{}, err
	}
	reviews, err := p.reviews(ctx, p.store.db, `waiting = $2 AND id < $3 ORDER BY id DESC LIMIT $4`, waiting, before, limit+1)
	if len(reviews) > limit {
		return flake.Page[flake.Review]{Items: reviews[:limit], NextCursor: fmt.Sprint(reviews[limit-1].ID)}, err
	}
	return flake.Page[flake.Review]{Items: reviews}, err
}

func (p Project) reviews(ctx context.Context, q querier, condition string, args ...any) ([]flake.Review, error) {
	reviews := []flake.Review{}
	var id int64
	var packed []byte
	err := each(ctx, q, `SELECT id, record FROM reviews WHERE project_id = $1 AND `+condition, append([]any{p.id}, args...), []any{&id, &packed},
		func() error {
			var r flake.Review
			err := p.store.keys.unpackJSON(packed, &r)
			r.ID = id
			reviews = append(reviews, r)
			return err
		})
	return reviews, err
}

// Rule ends a review, once.
func (p Project) Rule(ctx context.Context, id int64, ruling flake.Ruling) (r flake.Review, err error) {
	err = p.write(ctx, "end the review", func(t *tx) error {
		found, err := p.reviews(ctx, t, `id = $2`, id)
		if err != nil {
			return err
		} else if len(found) == 0 {
			return flake.Errorf(flake.ErrNotFound, "project %q has no review %d: list them to find its id", p.Project, id)
		} else if r = found[0]; r.Ruling != nil {
			return flake.Errorf(flake.ErrConflict, "%s has already ended review %d, so nothing changed", r.Ruling.Actor, id)
		}
		r.Ruling = &ruling
		packed, err := p.store.keys.packJSON(r)
		if err != nil {
			return err
		}
		if _, err := t.ExecContext(ctx, `UPDATE reviews SET waiting = FALSE, record = $3 WHERE project_id = $1 AND id = $2`, p.id, id, packed); err != nil {
			return err
		}
		action := flake.DismissReview
		if ruling.Approved {
			action = flake.ApproveReview
		}
		_, err = t.audit(ctx, action, fmt.Sprintf("%s %s: %s", r.Kind, r.Subject, r.Title), ruling.Act)
		return err
	})
	return r, err
}
