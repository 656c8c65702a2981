package client

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/provider"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// Investigate returns the investigation of a subject's uploads once it has ended,
// starting it if need be. Watch sees each state on the way.
func (c *Client) Investigate(ctx context.Context, req investigation.InvestigationRequest, watch func(investigation.Investigation)) (investigation.Investigation, error) {
	body, err := json.Marshal(req)
	if err != nil {
		return investigation.Investigation{}, err
	}
	header := http.Header{"Content-Type": {"application/json"}, "Idempotency-Key": {rand.Text()}}
	return c.await(ctx, watch, func() request {
		return request{method: http.MethodPost, path: "/investigations", body: bytes.NewReader(body), header: header}
	})
}

// Cancel stops an investigation, and returns it once it has ended.
func (c *Client) Cancel(ctx context.Context, id string) (investigation.Investigation, error) {
	return c.await(ctx, func(investigation.Investigation) {}, func() request { return cancelling(id) })
}

// Await returns an investigation once it has ended, and only reads. Watch sees each state on the way.
func (c *Client) Await(ctx context.Context, id string, watch func(investigation.Investigation)) (investigation.Investigation, error) {
	return c.await(ctx, watch, func() request { return request{path: "/investigations/" + segment(id)} })
}

// StartInvestigation is Investigate without the wait.
func (c *Client) StartInvestigation(ctx context.Context, req investigation.InvestigationRequest) (investigation.Investigation, error) {
	return post[investigation.Investigation](ctx, c, "/investigations", req)
}

// StartCancelling is Cancel without the wait.
func (c *Client) StartCancelling(ctx context.Context, id string) (investigation.Investigation, error) {
	return call[investigation.Investigation](ctx, c, cancelling(id))
}

func cancelling(id string) request {
	return request{method: http.MethodPost, path: "/investigations/" + segment(id) + "/cancel"}
}

// await makes a request that is safe to repeat, and polls until the investigation
// ends. It repeats the request now and then: if the process at work has died,
// that is what makes another take over.
func (c *Client) await(ctx context.Context, watch func(investigation.Investigation), ask func() request) (inv investigation.Investigation, err error) {
	const askEvery = 3 * time.Second
	var asked time.Time
	for pause := 50 * time.Millisecond; ; pause = min(pause*9/8, time.Second) {
		if time.Since(asked) > askEvery {
			inv, err = call[investigation.Investigation](ctx, c, ask())
			asked = time.Now()
		} else {
			inv, err = c.Investigation(ctx, inv.ID)
		}
		if err != nil || !inv.Status.Open() {
			return inv, err
		}
		watch(inv)
		if err := provider.Pause(ctx, pause); err != nil {
			return inv, err
		}
	}
}

// Investigation returns an investigation as far as it has got.
func (c *Client) Investigation(ctx context.Context, id string) (investigation.Investigation, error) {
	return call[investigation.Investigation](ctx, c, request{path: "/investigations/" + segment(id)})
}

// Investigations lists part of the investigations, newest first.
func (c *Client) Investigations(ctx context.Context, f investigation.Filter, cursor string, limit int) (views.Page[investigation.InvestigationSummary], error) {
	query := merge(paging(cursor, limit), values("run", f.Run, "test", f.Test, "status", string(f.Status), "verdict", string(f.Verdict)), focusValues(f.Focus))
	return call[views.Page[investigation.InvestigationSummary]](ctx, c, request{path: "/investigations", query: query})
}

// AddRuling rules on an incident or a test of an investigation.
func (c *Client) AddRuling(ctx context.Context, id string, req investigation.RulingOnIncident) (flake.IncidentRuling, error) {
	return post[flake.IncidentRuling](ctx, c, "/investigations/"+segment(id)+"/rulings", req)
}

// UndoRuling takes one back.
func (c *Client) UndoRuling(ctx context.Context, id, reason string) (flake.IncidentRuling, error) {
	return post[flake.IncidentRuling](ctx, c, "/rulings/"+segment(id)+"/undo", investigation.Undoing{Reason: reason})
}

// Rulings lists part of them, newest first.
func (c *Client) Rulings(ctx context.Context, cursor string, limit int) (views.Page[flake.IncidentRuling], error) {
	return call[views.Page[flake.IncidentRuling]](ctx, c, request{path: "/rulings", query: paging(cursor, limit)})
}
