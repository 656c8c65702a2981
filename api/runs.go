package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/inquest-ci/inquest/api/internal/param"
	"github.com/inquest-ci/inquest/internal/flake"
)

func (s *server) runRoutes() {
	route(s, readers, huma.Operation{Method: http.MethodGet, Path: projectPath + "/runs", OperationID: "list-runs", Summary: "List runs, newest first"}, s.runs)
	route(s, readers, huma.Operation{
		Method: http.MethodGet, Path: projectPath + "/runs/{id}", OperationID: "get-run", Summary: "Show a run's failures, each with its decision and its attempts",
		Description: "The decisions are those that the gate would give now, and are not stored.",
	}, s.run)
}

type runsRequest struct {
	param.InProject
	param.Paged
	flake.RunQuery
}

func (s *server) runs(ctx context.Context, in *runsRequest) (*reply[flake.Page[flake.ListedRun]], error) {
	return replyWith(s.triage.Runs(ctx, project(ctx, in.Project), in.RunQuery, in.Cursor, in.Limit))
}

func (s *server) run(ctx context.Context, in *idRequest) (*reply[flake.RunReport], error) {
	return replyWith(s.triage.Run(ctx, project(ctx, in.Project), in.ID))
}
