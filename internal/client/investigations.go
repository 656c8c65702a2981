package client

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Investigate starts an investigation, or returns the one that the same uploads
// already have. It does not wait.
func (c *Client) Investigate(ctx context.Context, req flake.InvestigationRequest) (flake.Investigation, error) {
	r, err := jsonRequest("/investigations", req)
	if err != nil {
		return flake.Investigation{}, err
	}
	return call[flake.Investigation](ctx, c, r)
}

// Investigation returns an investigation as far as it has got.
func (c *Client) Investigation(ctx context.Context, id string) (flake.Investigation, error) {
	return call[flake.Investigation](ctx, c, request{path: "/investigations/" + segment(id)})
}

// Await polls an investigation until it ends, showing each state to watch.
func (c *Client) Await(ctx context.Context, inv flake.Investigation, watch func(flake.Investigation)) (flake.Investigation, error) {
	for pause := 50 * time.Millisecond; inv.Status.Open(); pause = min(pause*9/8, time.Second) {
		watch(inv)
		select {
		case <-ctx.Done():
			return inv, ctx.Err()
		case <-time.After(pause):
		}
		next, err := c.Investigation(ctx, inv.ID)
		if err != nil {
			return inv, err
		}
		inv = next
	}
	return inv, nil
}

// Investigations lists the newest investigations.
func (c *Client) Investigations(ctx context.Context, limit int) (flake.InvestigationPage, error) {
	return call[flake.InvestigationPage](ctx, c, request{path: "/investigations", query: values("limit", strconv.Itoa(limit))})
}

// Cancel asks an investigation to stop. It does not wait.
func (c *Client) Cancel(ctx context.Context, id string) (flake.Investigation, error) {
	return call[flake.Investigation](ctx, c, request{method: http.MethodPost, path: "/investigations/" + segment(id) + "/cancel"})
}
