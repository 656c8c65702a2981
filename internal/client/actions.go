package client

import (
	"context"
	"net/http"

	"github.com/inquest-ci/inquest/internal/flake"
)

// PlanActions says what the action gate would write under a policy.
func (c *Client) PlanActions(ctx context.Context, policy flake.ActionPolicy) (flake.ActionPlan, error) {
	return post[flake.ActionPlan](ctx, c, "/actions/plan", policy)
}

// Destinations says where the project's writes go.
func (c *Client) Destinations(ctx context.Context) (flake.Destinations, error) {
	return call[flake.Destinations](ctx, c, request{path: "/destinations"})
}

// ChangeDestinations sets those that are given, and removes those that are given as empty.
func (c *Client) ChangeDestinations(ctx context.Context, given flake.Destinations, reason string) (flake.Destinations, error) {
	return callJSON[flake.Destinations](ctx, c, request{method: http.MethodPatch, path: "/destinations", query: values("reason", reason)}, given)
}
