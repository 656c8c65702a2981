package store

import (
	"context"
	"fmt"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/audit"
	"github.com/inquest-ci/inquest/internal/wire/repairs"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// SaveRepair stores a repair as far as it has got. One that has ended keeps its
// outcome and its patches, and can only gain a pull request.
func (p Project) SaveRepair(ctx context.Context, r repairs.Repair) (repairs.Repair, error) {
	err := p.write(ctx, "save the repair", func(t *tx) error {
		old, ok, err := p.repair(ctx, t, r.ID)
		if err != nil {
			return err
		}
		if old.PullRequest == "" && r.PullRequest != "" {
			old.PullRequest = r.PullRequest
			if _, err := t.audit(ctx, audit.OpenPullRequest, r.PullRequest, audit.Note{At: r.UpdatedAt, Actor: "repair " + r.ID, Why: "It has a patch that works."}); err != nil {
				return err
			}
		}
		if r.Review = nil; old.Outcome != "" {
			r = old
		} else if r.Outcome == repairs.NeedsReview {
			r.Review = &audit.Review{Kind: audit.RepairReview, Subject: r.ID, Title: r.Test, Why: r.Why, CreatedAt: r.UpdatedAt}
			if r.Review.ID, err = t.awaitReview(ctx, *r.Review); err != nil {
				return err
			}
		}
		return t.putRepair(ctx, r, ok)
	})
	return r, err
}

func (t *tx) putRepair(ctx context.Context, r repairs.Repair, exists bool) error {
	packed, err := t.store.keys.packJSON(r)
	switch {
	case err != nil:
	case exists:
		_, err = t.ExecContext(ctx, `UPDATE repairs SET record = $3 WHERE project_id = $1 AND name = $2`, t.project, r.ID, packed)
	default:
		_, err = t.table("repairs", "id name suite test_name record").append(ctx, r.ID, r.Suite, r.Name, packed)
	}
	return err
}

// noteRuling shows in a repair how its review has ended.
func (p Project) noteRuling(ctx context.Context, t *tx, review audit.Review) error {
	r, ok, err := p.repair(ctx, t, review.Subject)
	if err != nil || !ok {
		return err
	}
	r.Review = &review
	return t.putRepair(ctx, r, true)
}

// Repair finds a repair.
func (p Project) Repair(ctx context.Context, id string) (repairs.Repair, error) {
	r, ok, err := p.repair(ctx, p.store.db, id)
	if err == nil && !ok {
		err = flake.Errorf(flake.ErrNotFound, "project %q has no repair %q: `inquest repairs list` shows them", p.Project, id)
	}
	return r.AsOf(time.Now()), err
}

func (p Project) repair(ctx context.Context, q querier, id string) (r repairs.Repair, ok bool, err error) {
	var packed []byte
	if ok, err = found(q.QueryRowContext(ctx, `SELECT record FROM repairs WHERE project_id = $1 AND name = $2`, p.id, id).Scan(&packed)); ok {
		err = p.store.keys.unpackJSON(packed, &r)
	}
	return r, ok, err
}

// Repairs lists part of the project's repairs, newest first.
func (p Project) Repairs(ctx context.Context, cursor string, limit int) (views.Page[repairs.Repair], error) {
	return p.repairs(ctx, cursor, limit, `TRUE`)
}

// RepairsOf lists a test's latest repairs, newest first.
func (p Project) RepairsOf(ctx context.Context, test flake.Test, limit int) ([]repairs.Repair, error) {
	page, err := p.repairs(ctx, "", limit, `suite = $4 AND test_name = $5`, test.Suite, test.Name)
	return page.Items, err
}

func (p Project) repairs(ctx context.Context, cursor string, limit int, condition string, args ...any) (views.Page[repairs.Repair], error) {
	before, err := position(cursor)
	if err != nil {
		return views.Page[repairs.Repair]{}, err
	}
	page := views.Page[repairs.Repair]{Items: []repairs.Repair{}}
	var id, last string
	var packed []byte
	err = each(ctx, p.store.db, `SELECT id, record FROM repairs WHERE project_id = $1 AND id < $2 AND `+condition+` ORDER BY id DESC LIMIT $3`,
		append([]any{p.id, before, limit + 1}, args...), []any{&id, &packed}, func() error {
			if len(page.Items) == limit {
				page.NextCursor = last
				return nil
			}
			var r repairs.Repair
			err := p.store.keys.unpackJSON(packed, &r)
			page.Items, last = append(page.Items, r.AsOf(time.Now())), id
			return err
		})
	if err != nil {
		return page, fmt.Errorf("read the repairs: %w", err)
	}
	return page, nil
}
