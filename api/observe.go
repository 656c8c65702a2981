package api

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"net/http"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/felixge/httpsnoop"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/secret"
	"github.com/inquest-ci/inquest/internal/store"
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
		s.metrics.requests.WithLabelValues(v.route, strconv.Itoa(served.Code)).Inc()
		s.metrics.seconds.WithLabelValues(v.route).Observe(served.Duration.Seconds())
		s.metrics.results.Add(float64(v.results))

		level := slog.LevelInfo
		if served.Code == http.StatusOK && (r.URL.Path == "/healthz" || r.URL.Path == "/readyz" || r.URL.Path == "/metrics") {
			level = slog.LevelDebug
		}
		// The query is left out: it can hold a sign-in's code. A path can hold a token, given in place of its id.
		s.Log.Log(r.Context(), level, "request", "request_id", v.id, "method", r.Method, "path", secret.Mask(flake.Clip(r.URL.Path, 300)),
			"status", served.Code, "ms", served.Duration.Milliseconds(), "org", v.caller.Org, "caller", v.caller.Name)
	})
}

// metrics name no org, project or test.
type metrics struct {
	handler  http.Handler
	requests *prometheus.CounterVec
	seconds  *prometheus.HistogramVec
	results  prometheus.Counter
}

func newMetrics(db *store.Store) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), backlog{db})
	add := promauto.With(registry)
	return &metrics{
		handler:  promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
		requests: add.NewCounterVec(prometheus.CounterOpts{Name: "inquest_http_requests_total", Help: "Requests answered."}, []string{"route", "status"}),
		seconds:  add.NewHistogramVec(prometheus.HistogramOpts{Name: "inquest_http_request_duration_seconds", Help: "Time to answer a request."}, []string{"route"}),
		results:  add.NewCounter(prometheus.CounterOpts{Name: "inquest_results_total", Help: "Test results stored from uploads."}),
	}
}

// backlog is of the whole database, so every process reports the same.
type backlog struct{ db *store.Store }

var (
	waitingRuns        = prometheus.NewDesc("inquest_waiting_runs", "Red runs that have no investigation queued yet.", nil, nil)
	openInvestigations = prometheus.NewDesc("inquest_open_investigations", "Investigations that are queued or running.", nil, nil)
)

func (backlog) Describe(out chan<- *prometheus.Desc) { out <- waitingRuns; out <- openInvestigations }

func (b backlog) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
	defer cancel()
	if pending, open, err := b.db.Backlog(ctx); err == nil {
		out <- prometheus.MustNewConstMetric(waitingRuns, prometheus.GaugeValue, float64(pending))
		out <- prometheus.MustNewConstMetric(openInvestigations, prometheus.GaugeValue, float64(open))
	}
}

const probeTimeout = 3 * time.Second

func (s *server) healthRoutes() {
	route(s, public, get("/healthz", "health", "Check that the process answers"), s.health)
	route(s, public, huma.Operation{
		Method: http.MethodGet, Path: "/readyz", OperationID: "readiness", Summary: "Check that the database answers, and can be written", Description: "Temporal is not asked, as uploads and the gate do without it.",
	}, s.readiness)
	route(s, readers, huma.Operation{Method: http.MethodGet, Path: "/metrics", OperationID: "metrics", Summary: "Give this process's metrics, for Prometheus", Responses: binary("text/plain")}, s.scrape)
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

func (s *server) scrape(context.Context, *struct{}) (*huma.StreamResponse, error) {
	return &huma.StreamResponse{Body: func(ctx huma.Context) {
		r, w := humago.Unwrap(ctx)
		s.metrics.handler.ServeHTTP(w, r)
	}}, nil
}
