package client

import (
	"context"
	"maps"
	"net/url"
	"strconv"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/audit"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// Overview sums up the report, with trends.
func (c *Client) Overview(ctx context.Context, view View) (views.Overview, error) {
	return call[views.Overview](ctx, c, request{path: "/overview", query: view.values()})
}

// TeamReview reviews the view's period, or else a week.
func (c *Client) TeamReview(ctx context.Context, view View) (views.TeamReview, error) {
	return call[views.TeamReview](ctx, c, request{path: "/team-review", query: view.values()})
}

// Teams lists the owners and components that a view can be narrowed to.
func (c *Client) Teams(ctx context.Context) (views.Teams, error) {
	return call[views.Teams](ctx, c, request{path: "/teams"})
}

// Attention says why the project may need a person.
func (c *Client) Attention(ctx context.Context) (views.Attention, error) {
	return call[views.Attention](ctx, c, request{path: "/attention"})
}

// Tests searches the project's tests.
func (c *Client) Tests(ctx context.Context, view View, q views.TestQuery, cursor string, limit int) (views.Listing[flake.Finding], error) {
	query := merge(view.values(), paging(cursor, limit), values("q", q.Search, "show", q.Show, "env", q.Env, "sort", q.Sort))
	return call[views.Listing[flake.Finding]](ctx, c, request{path: "/tests", query: query})
}

// Incidents searches the project's incidents.
func (c *Client) Incidents(ctx context.Context, view View, q views.IncidentQuery, cursor string, limit int) (views.Listing[views.NamedIncident], error) {
	query := merge(view.values(), paging(cursor, limit), values("q", q.Search, "show", q.Show, "sort", q.Sort))
	return call[views.Listing[views.NamedIncident]](ctx, c, request{path: "/incidents", query: query})
}

// Profile explains one test, with its results laid out and what has been done about it.
func (c *Client) Profile(ctx context.Context, test string, view View) (views.Profile, error) {
	return call[views.Profile](ctx, c, request{path: "/tests/" + segment(test) + "/profile", query: view.values()})
}

// Runs lists part of the runs, newest first.
func (c *Client) Runs(ctx context.Context, q views.RunQuery, cursor string, limit int) (views.PageListedRun, error) {
	query := merge(paging(cursor, limit), values("q", q.Search, "red", strconv.FormatBool(q.Red), "words", q.Words, "outcome", string(q.Outcome)))
	return call[views.PageListedRun](ctx, c, request{path: "/runs", query: query})
}

// TestInRun is Run with only one test's failures, each with its text. With no id, it is Run.
func (c *Client) TestInRun(ctx context.Context, run, testID string) (views.RunReport, error) {
	return call[views.RunReport](ctx, c, request{path: "/runs/" + segment(run), query: values("test", testID)})
}

// Run judges a whole run as the gate would now.
func (c *Client) Run(ctx context.Context, id string) (views.RunReport, error) {
	return c.TestInRun(ctx, id, "")
}

// Reviews lists part of those that wait, or of those that have ended, newest first.
func (c *Client) Reviews(ctx context.Context, ended bool, cursor string, limit int) (views.Page[audit.Review], error) {
	return call[views.Page[audit.Review]](ctx, c, request{path: "/reviews", query: merge(paging(cursor, limit), values("ended", strconv.FormatBool(ended)))})
}

// Rule approves or dismisses a review.
func (c *Client) Rule(ctx context.Context, id string, req audit.RulingRequest) (audit.Review, error) {
	return post[audit.Review](ctx, c, "/reviews/"+segment(id)+"/ruling", req)
}

func merge(query url.Values, more ...url.Values) url.Values {
	for _, other := range more {
		maps.Copy(query, other)
	}
	return query
}
