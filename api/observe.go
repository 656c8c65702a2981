package api

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/felixge/httpsnoop"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/secret"
	"github.com/inquest-ci/inquest/internal/service/metrics"
	"github.com/inquest-ci/inquest/internal/wire/access"
)

// visit is what is learnt of a request as it is served.
type visit struct {
	// id is of our own making. By it a fault can be found in the log and in the error tracker.
	id, route string
	project   string // as the path names it
	caller    access.Caller
	// results counts those that it stored.
	results int
}

type visitKey struct{}

func visitOf(ctx context.Context) *visit {
	v, _ := ctx.Value(visitKey{}).(*visit)
	return cmp.Or(v, new(visit))
}

// observed gives each request an id, a line in the log and its place in the metrics.
func (s *server) observed(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v := &visit{id: rand.Text(), route: "other"}
		w.Header().Set("X-Request-Id", v.id)
		w.Header().Set("Cache-Control", "no-store")
		served := httpsnoop.CaptureMetrics(next, w, r.WithContext(context.WithValue(r.Context(), visitKey{}, v)))
		counted := metrics.Request{Route: v.route, Status: served.Code, Results: v.results, Took: served.Duration}
		if v.caller.Proven {
			counted.Org = v.caller.Org
		}
		s.Metrics.CountRequest(counted)

		level := slog.LevelInfo
		if served.Code == http.StatusOK && (r.URL.Path == "/healthz" || r.URL.Path == "/readyz" || r.URL.Path == "/metrics") {
			level = slog.LevelDebug
		}
		// The query is left out: it can hold a sign-in's code. A path can hold a token, given in place of its id.
		s.Log.Log(r.Context(), level, "request", "request_id", v.id, "method", r.Method, "path", secret.Mask(flake.Clip(r.URL.Path, 300)),
			"status", served.Code, "ms", served.Duration.Milliseconds(), "org", v.caller.Org, "caller", v.caller.Name)
	})
}

const probeTimeout = 3 * time.Second

func (s *server) healthRoutes() {
	route(s, public, get("/healthz", "health", "Check that the process answers"), s.health)
	route(s, public, huma.Operation{
		Method: http.MethodGet, Path: "/readyz", OperationID: "readiness", Summary: "Check that the database answers, and can be written", Description: "Temporal is not asked, as uploads and the gate do without it.",
	}, s.readiness)
	route(s, readers, huma.Operation{
		Method: http.MethodGet, Path: "/metrics", OperationID: "metrics", Summary: "Give this process's metrics, for Prometheus", Responses: binary("text/plain"),
		Description: "An operator gets all of them. Anyone else gets only their own org's part.",
	}, s.scrape)
}

type liveness struct {
	Status string `json:"status"`
}

func (s *server) health(context.Context, *struct{}) (*reply[liveness], error) {
	return replyWith(liveness{"ok"}, nil)
}

func (s *server) readiness(ctx context.Context, _ *struct{}) (*reply[liveness], error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	err := s.Store.Ping(ctx)
	if err == nil {
		err = s.Store.CheckWritable(ctx)
	}
	if errors.Is(err, flake.ErrUnavailable) {
		return nil, err
	} else if err != nil {
		return nil, flake.Errorf(flake.ErrUnavailable, "the database does not answer: check that it is running")
	}
	return replyWith(liveness{"ok"}, nil)
}

func (s *server) scrape(ctx context.Context, _ *struct{}) (*huma.StreamResponse, error) {
	org := caller(ctx).Org
	if caller(ctx).Scopes.Allow(access.ScopeOperator) {
		org = ""
	}
	return &huma.StreamResponse{Body: func(ctx huma.Context) {
		r, w := humago.Unwrap(ctx)
		s.Metrics.Handler(org).ServeHTTP(w, r)
	}}, nil
}
