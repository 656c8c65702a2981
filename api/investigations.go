package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/inquest-ci/inquest/api/internal/param"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/triage"
)

func (s *server) investigationRoutes() {
	const path = projectPath + "/investigations"
	route(s, investigators, huma.Operation{
		Method: http.MethodPost, Path: path, OperationID: "investigate", Summary: "Start an investigation", DefaultStatus: http.StatusAccepted,
		Description: "Answers 202 with a new investigation, or 200 with the one that these uploads already have. It does not wait: poll the Location until the status is neither queued nor running.",
	}, s.investigate)
	route(s, readers, huma.Operation{Method: http.MethodGet, Path: path, OperationID: "list-investigations", Summary: "List investigations, newest first"}, s.investigations)
	route(s, readers, huma.Operation{Method: http.MethodGet, Path: path + "/{id}", OperationID: "get-investigation", Summary: "Show an investigation as far as it has got"}, s.investigation)
	route(s, investigators, huma.Operation{
		Method: http.MethodPost, Path: path + "/{id}/cancel", OperationID: "cancel-investigation", Summary: "Cancel an investigation",
		Description: "A running investigation stops shortly after. One that has ended is left as it is.",
	}, s.cancel)
}

type investigateRequest struct {
	param.InProject
	IdempotencyKey string `header:"Idempotency-Key" doc:"Repeating a request with its key gives the first answer's investigation, even after more uploads."`
	Body           flake.InvestigationRequest
}

type investigateReply struct {
	Status   int
	Location string `header:"Location"`
	Body     flake.Investigation
}

func (s *server) investigate(ctx context.Context, in *investigateRequest) (*investigateReply, error) {
	by := triage.Caller{Name: caller(ctx).Name, IdempotencyKey: in.IdempotencyKey}
	inv, created, err := s.triage.Investigate(ctx, project(ctx, in.Project), in.Body, by)
	out := &investigateReply{Status: http.StatusOK, Location: "/v1/projects/" + in.Project + "/investigations/" + inv.ID, Body: inv}
	if created {
		out.Status = http.StatusAccepted
	}
	return out, err
}

type listRequest struct {
	param.InProject
	param.Paged
}

func (s *server) investigations(ctx context.Context, in *listRequest) (*reply[flake.Page[flake.InvestigationSummary]], error) {
	return replyWith(s.triage.Investigations(ctx, project(ctx, in.Project), in.Cursor, in.Limit))
}

type idRequest struct {
	param.InProject
	ID string `path:"id"`
}

func (s *server) investigation(ctx context.Context, in *idRequest) (*reply[flake.Investigation], error) {
	return replyWith(s.triage.Investigation(ctx, project(ctx, in.Project), in.ID))
}

func (s *server) cancel(ctx context.Context, in *idRequest) (*reply[flake.Investigation], error) {
	return replyWith(s.triage.Cancel(ctx, project(ctx, in.Project), in.ID))
}
