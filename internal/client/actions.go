package client

import (
	"context"
	"net/http"

	"github.com/inquest-ci/inquest/internal/logic/action"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

// PlanActions says what the planner would write under a policy.
func (c *Client) PlanActions(ctx context.Context, policy settings.ActionPolicy) (action.ActionPlan, error) {
	return post[action.ActionPlan](ctx, c, "/actions/plan", policy)
}

// Destinations says where the project's writes go.
func (c *Client) Destinations(ctx context.Context) (settings.Destinations, error) {
	return call[settings.Destinations](ctx, c, request{path: "/destinations"})
}

// ChangeDestinations sets those that are given, and removes those that are given as empty.
func (c *Client) ChangeDestinations(ctx context.Context, given settings.Destinations, reason string) (settings.Destinations, error) {
	return callJSON[settings.Destinations](ctx, c, request{method: http.MethodPatch, path: "/destinations", query: values("reason", reason)}, given)
}
