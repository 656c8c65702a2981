package client

import (
	"context"

	"github.com/inquest-ci/inquest/internal/flake"
)

// SaveRepair stores the record of a repair.
func (c *Client) SaveRepair(ctx context.Context, r flake.Repair) (flake.Repair, error) {
	return post[flake.Repair](ctx, c, "/repairs", r)
}

// Repair returns one repair.
func (c *Client) Repair(ctx context.Context, id string) (flake.Repair, error) {
	return call[flake.Repair](ctx, c, request{path: "/repairs/" + segment(id)})
}

// Repairs lists part of the project's repairs, newest first.
func (c *Client) Repairs(ctx context.Context, cursor string, limit int) (flake.Page[flake.Repair], error) {
	return call[flake.Page[flake.Repair]](ctx, c, request{path: "/repairs", query: paging(cursor, limit)})
}
