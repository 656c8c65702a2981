package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/inquest-ci/inquest/api/internal/param"
	"github.com/inquest-ci/inquest/internal/service/manage"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/audit"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

func (s *server) reviewRoutes() {
	projectRoute(s, readers, get("/reviews", "list-reviews", "List what waits for a person, newest first"), s.reviews)
	projectRoute(s, investigators, huma.Operation{
		Method: http.MethodPost, Path: "/reviews/{id}/ruling", OperationID: "end-review", Summary: "Approve or dismiss a review", Description: "An agent may not.",
	}, s.rule)
}

type reviewsRequest struct {
	param.InProject
	param.Paged
	Ended bool `query:"ended" doc:"List those that have been approved or dismissed instead."`
}

func (s *server) reviews(ctx context.Context, project store.Project, in *reviewsRequest) (*reply[views.Page[audit.Review]], error) {
	return replyWith(manage.Reviews(ctx, project, !in.Ended, in.Cursor, in.Limit))
}

type rulingRequest struct {
	param.InProject
	ID   int64 `path:"id"`
	Body audit.RulingRequest
}

func (s *server) rule(ctx context.Context, project store.Project, in *rulingRequest) (*reply[audit.Review], error) {
	return replyWith(manage.Rule(ctx, project, in.ID, in.Body.Approved, caller(ctx), s.note(ctx, in.Body.Reason)))
}
