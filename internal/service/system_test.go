package service_test

import (
	"context"
	"io"
	"path/filepath"
	"testing"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/service"
	"github.com/inquest-ci/inquest/internal/service/evidence"
	"github.com/inquest-ci/inquest/internal/service/gate"
	"github.com/inquest-ci/inquest/internal/service/report"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// system calls the use cases as the API does.
type system struct{ *service.Services }

func newService(t *testing.T) *system {
	db := must(store.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "inquest.db")))
	t.Cleanup(func() { _ = db.Close() })
	return &system{service.New(db, time.Now, nil)}
}

func (s *system) find(ctx context.Context, ref flake.ProjectRef) store.Project {
	return must(s.Store.Project(ctx, ref))
}

func (s *system) Ingest(ctx context.Context, ref flake.ProjectRef, origin flake.Origin, next gate.Reports) (flake.Receipt, error) {
	return gate.Ingest(ctx, s.Store, ref, origin, next, s.Now())
}

func (s *system) Import(ctx context.Context, ref flake.ProjectRef, name string, file io.Reader) (flake.ImportReceipt, error) {
	return gate.Import(ctx, s.Store, ref, name, file, s.Now())
}

func (s *system) Gate(ctx context.Context, ref flake.ProjectRef, req flake.GateRequest) (flake.Answer, error) {
	return gate.Answer(ctx, s.Store, ref, req, s.Now())
}

func (s *system) Report(ctx context.Context, ref flake.ProjectRef, view evidence.View, all bool) (views.Report, error) {
	return must(s.Surveys.For(ctx, s.find(ctx, ref), view, flake.Focus{}, s.Now())).Report(ctx, all, s.Now())
}

func (s *system) Explain(ctx context.Context, ref flake.ProjectRef, query string, view evidence.View) (views.Explanation, error) {
	return report.Explain(ctx, s.find(ctx, ref), query, view, s.Now())
}
