// Package metrics counts what a process does, for Prometheus. No series names an org, a project or a test.
package metrics

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/inquest-ci/inquest/internal/store"
)

// Metrics has the whole process's figures, and each org's own part of them.
type Metrics struct {
	db         *store.Store
	whole      *figures
	activities *prometheus.HistogramVec
	// runtime adds Go's and the process's figures at the first scrape, so that a command that has none starts without them.
	runtime sync.Once

	mu    sync.Mutex
	byOrg map[string]*figures
}

type figures struct {
	registry *prometheus.Registry
	requests *prometheus.CounterVec
	seconds  *prometheus.HistogramVec
	results  prometheus.Counter
}

// New returns metrics that have counted nothing.
func New(db *store.Store) *Metrics {
	m := &Metrics{db: db, whole: newFigures(db, ""), byOrg: map[string]*figures{}}
	m.activities = promauto.With(m.whole.registry).NewHistogramVec(prometheus.HistogramOpts{
		Name: "inquest_activity_duration_seconds", Help: "Time for one try of an activity.", Buckets: prometheus.ExponentialBuckets(0.01, 4, 10),
	}, []string{"activity", "outcome"})
	return m
}

func newFigures(db *store.Store, org string) *figures {
	registry := prometheus.NewRegistry()
	registry.MustRegister(backlog{db, org})
	add := promauto.With(registry)
	return &figures{
		registry: registry,
		requests: add.NewCounterVec(prometheus.CounterOpts{Name: "inquest_http_requests_total", Help: "Requests answered."}, []string{"route", "status"}),
		seconds:  add.NewHistogramVec(prometheus.HistogramOpts{Name: "inquest_http_request_duration_seconds", Help: "Time to answer a request."}, []string{"route"}),
		results:  add.NewCounter(prometheus.CounterOpts{Name: "inquest_results_total", Help: "Test results stored from uploads."}),
	}
}

// of returns an org's figures, or with no org the whole process's.
func (m *Metrics) of(org string) *figures {
	if org == "" {
		return m.whole
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.byOrg[org] == nil {
		m.byOrg[org] = newFigures(m.db, org)
	}
	return m.byOrg[org]
}

// Request is one that has been answered.
type Request struct {
	// Org is that of a caller who has proved who they are, or empty.
	Org, Route      string
	Status, Results int
	Took            time.Duration
}

// CountRequest counts it for the process, and for its org.
func (m *Metrics) CountRequest(r Request) {
	for _, org := range slices.Compact([]string{"", r.Org}) {
		f := m.of(org)
		f.requests.WithLabelValues(r.Route, strconv.Itoa(r.Status)).Inc()
		f.seconds.WithLabelValues(r.Route).Observe(r.Took.Seconds())
		f.results.Add(float64(r.Results))
	}
}

// CountActivity counts one try.
func (m *Metrics) CountActivity(name string, failed bool, took time.Duration) {
	outcome := "done"
	if failed {
		outcome = "failed"
	}
	m.activities.WithLabelValues(name, outcome).Observe(took.Seconds())
}

// Handler serves an org's figures, or with no org the whole process's.
func (m *Metrics) Handler(org string) http.Handler {
	m.runtime.Do(func() {
		m.whole.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	})
	return promhttp.HandlerFor(m.of(org).registry, promhttp.HandlerOpts{})
}

// backlog is read from the database, so every process reports the same.
type backlog struct {
	db  *store.Store
	org string
}

var (
	waitingRuns        = prometheus.NewDesc("inquest_waiting_runs", "Red runs that have no investigation queued yet.", nil, nil)
	openInvestigations = prometheus.NewDesc("inquest_open_investigations", "Investigations that are queued or running.", nil, nil)
)

func (backlog) Describe(out chan<- *prometheus.Desc) { out <- waitingRuns; out <- openInvestigations }

func (b backlog) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	if pending, open, err := b.db.Backlog(ctx, b.org); err == nil {
		out <- prometheus.MustNewConstMetric(waitingRuns, prometheus.GaugeValue, float64(pending))
		out <- prometheus.MustNewConstMetric(openInvestigations, prometheus.GaugeValue, float64(open))
	}
}
