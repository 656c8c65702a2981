package client

import (
	"context"

	"github.com/inquest-ci/inquest/internal/wire/repairs"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// SaveRepair stores the record of a repair.
func (c *Client) SaveRepair(ctx context.Context, r repairs.Repair) (repairs.Repair, error) {
	return post[repairs.Repair](ctx, c, "/repairs", r)
}

// Repair returns one repair.
func (c *Client) Repair(ctx context.Context, id string) (repairs.Repair, error) {
	return call[repairs.Repair](ctx, c, request{path: "/repairs/" + segment(id)})
}

// Repairs lists part of the project's repairs, newest first.
func (c *Client) Repairs(ctx context.Context, cursor string, limit int) (views.Page[repairs.Repair], error) {
	return call[views.Page[repairs.Repair]](ctx, c, request{path: "/repairs", query: paging(cursor, limit)})
}
