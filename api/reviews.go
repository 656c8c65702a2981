package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/inquest-ci/inquest/api/internal/param"
	"github.com/inquest-ci/inquest/internal/flake"
)

func (s *server) reviewRoutes() {
	const path = projectPath + "/reviews"
	route(s, readers, huma.Operation{Method: http.MethodGet, Path: path, OperationID: "list-reviews", Summary: "List what waits for a person, newest first"}, s.reviews)
	route(s, investigators, huma.Operation{
		Method: http.MethodPost, Path: path + "/{id}/ruling", OperationID: "end-review", Summary: "Approve or dismiss a review", Description: "An agent may not.",
	}, s.rule)
}

type reviewsRequest struct {
	param.InProject
	param.Paged
	Ended bool `query:"ended" doc:"List those that have been approved or dismissed instead."`
}

func (s *server) reviews(ctx context.Context, in *reviewsRequest) (*reply[flake.Page[flake.Review]], error) {
	return replyWith(s.triage.Reviews(ctx, project(ctx, in.Project), !in.Ended, in.Cursor, in.Limit))
}

type rulingRequest struct {
	param.InProject
	ID   int64 `path:"id"`
	Body flake.RulingRequest
}

func (s *server) rule(ctx context.Context, in *rulingRequest) (*reply[flake.Review], error) {
	return replyWith(s.triage.Rule(ctx, project(ctx, in.Project), in.ID, in.Body, caller(ctx)))
}
