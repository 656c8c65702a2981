package api

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/inquest-ci/inquest/api/internal/param"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/service/report"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

func (s *server) runRoutes() {
	projectRoute(s, readers, get("/runs", "list-runs", "List runs, newest first"), s.runs)
	projectRoute(s, readers, huma.Operation{
		Method: http.MethodGet, Path: "/runs/{id}", OperationID: "get-run", Summary: "Show a run's failures, each with its decision and its attempts",
		Description: "The decisions are those that the gate would give now, and are not stored.",
	}, s.run)
}

type runsRequest struct {
	param.InProject
	param.Paged
	views.RunQuery
}

func (s *server) runs(ctx context.Context, project store.Project, in *runsRequest) (*reply[views.PageListedRun], error) {
	in.Search = strings.TrimSpace(in.Search)
	if err := cmp.Or(flake.CheckLabel("search", in.Search), flake.CheckLabel("search", in.Words)); err != nil {
		return nil, err
	}
	return replyWith(s.Runs.List(ctx, project, in.RunQuery, in.Cursor, in.Limit, s.Now()))
}

type runRequest struct {
	param.InProject
	ID   string `path:"id"`
	Test string `query:"test" doc:"A test's id. Only its failures are listed, each with its text."`
}

func (s *server) run(ctx context.Context, project store.Project, in *runRequest) (*reply[views.RunReport], error) {
	return replyWith(report.Run(ctx, project, in.ID, in.Test, s.Now()))
}
