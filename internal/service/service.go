// Package service gathers the use cases that keep state. Each has a sub-package, named for
// what a user does. The API and the activities both call them, so every way in behaves alike.
package service

import (
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/service/advise"
	"github.com/inquest-ci/inquest/internal/service/investigate"
	"github.com/inquest-ci/inquest/internal/service/launch"
	"github.com/inquest-ci/inquest/internal/service/metrics"
	"github.com/inquest-ci/inquest/internal/service/outbound"
	"github.com/inquest-ci/inquest/internal/service/report"
	"github.com/inquest-ci/inquest/internal/service/upkeep"
	"github.com/inquest-ci/inquest/internal/store"
)

// Services share one store and one clock.
type Services struct {
	Store          *store.Store
	Now            func() time.Time
	Surveys        report.Surveys
	Runs           report.Runs
	Investigations investigate.Service
	Advice         advise.Service
	Outbound       outbound.Service
	Upkeep         upkeep.Service
	Metrics        *metrics.Metrics
	// OnFault is told of the system's own failures.
	OnFault func(flake.Fault)
}

// New returns services with no provider. Only those that start workflows call connect.
func New(db *store.Store, now func() time.Time, connect launch.Connector) *Services {
	s := &Services{Store: db, Now: now, Surveys: report.NewSurveys(), Runs: report.NewRuns(), Metrics: metrics.New(db), OnFault: func(flake.Fault) {}}
	s.Investigations = investigate.Service{Store: db, Now: now, Connect: connect}
	s.Advice = advise.Service{Store: db, Now: now, OnFault: func(fault flake.Fault) { s.OnFault(fault) }}
	s.Outbound = outbound.Service{Store: db, Now: now, Connect: connect, Surveys: s.Surveys}
	s.Upkeep = upkeep.Service{Store: db, Now: now, SendReviews: s.Outbound.SendReviews}
	return s
}
