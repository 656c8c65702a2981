package api

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/inquest-ci/inquest/api/internal/param"
	"github.com/inquest-ci/inquest/internal/service/evidence"
	"github.com/inquest-ci/inquest/internal/service/investigate"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

func (s *server) investigationRoutes() {
	projectRoute(s, investigators, huma.Operation{
		Method: http.MethodPost, Path: "/investigations", OperationID: "investigate", Summary: "Start an investigation", DefaultStatus: http.StatusAccepted,
		Description: "Answers 202 with a new investigation, or 200 with the one that these uploads already have. With wait, it answers 200 once that has ended, and 202 if it has not by then. Otherwise poll the Location until the status is neither queued nor running.",
	}, s.investigate)
	s.documentPost("/investigations", func(op *huma.Operation) {
		op.Responses["200"] = &huma.Response{Description: "OK", Headers: op.Responses["202"].Headers, Content: op.Responses["202"].Content}
	})
	projectRoute(s, readers, get("/investigations", "list-investigations", "List investigations, newest first"), s.investigations)
	projectRoute(s, readers, get("/investigations/{id}", "get-investigation", "Show an investigation as far as it has got"), s.investigation)
	projectRoute(s, investigators, huma.Operation{
		Method: http.MethodPost, Path: "/investigations/{id}/cancel", OperationID: "cancel-investigation", Summary: "Cancel an investigation",
		Description: "A running investigation stops shortly after. One that has ended is left as it is.",
	}, s.cancel)
}

type investigateRequest struct {
	param.InProject
	IdempotencyKey string `header:"Idempotency-Key" doc:"Repeating a request with its key gives the first answer's investigation, even after more uploads."`
	Wait           int    `query:"wait" minimum:"0" maximum:"300" doc:"The most seconds to wait for its end."`
	Body           investigation.InvestigationRequest
}

type investigateReply struct {
	Status   int
	Location string `header:"Location"`
	Body     investigation.Investigation
}

func (s *server) investigate(ctx context.Context, project store.Project, in *investigateRequest) (*investigateReply, error) {
	by := investigate.Caller{Name: caller(ctx).Name, IdempotencyKey: in.IdempotencyKey}
	inv, accepted, err := s.Investigations.Investigate(ctx, project, in.Body, by)
	if err == nil && in.Wait > 0 {
		inv, err = s.Investigations.Await(ctx, project, inv.ID, time.Duration(in.Wait)*time.Second)
		accepted = inv.Status.Open()
	}
	out := &investigateReply{Status: http.StatusOK, Location: "/v1/projects/" + in.Project + "/investigations/" + inv.ID, Body: inv}
	if accepted {
		out.Status = http.StatusAccepted
	}
	return out, err
}

type listRequest struct {
	param.InProject
	param.Paged
}

type investigationsRequest struct {
	param.InProject
	param.Paged
	investigation.Filter
}

func (s *server) investigations(ctx context.Context, project store.Project, in *investigationsRequest) (*reply[views.Page[investigation.InvestigationSummary]], error) {
	f := store.InvestigationFilter{Filter: in.Filter}
	if f.Days > 0 {
		f.Since = s.Now().Add(-f.Period())
	}
	if f.OnTeam() {
		survey, err := s.Surveys.For(ctx, project, evidence.View{}, f.Focus, s.Now())
		if err != nil {
			return nil, err
		}
		f.Owns = survey.Owns
	}
	return replyWith(investigate.List(ctx, project, f, in.Cursor, in.Limit))
}

type idRequest struct {
	param.InProject
	ID string `path:"id"`
}

func (s *server) investigation(ctx context.Context, project store.Project, in *idRequest) (*reply[investigation.Investigation], error) {
	return replyWith(s.Investigations.Await(ctx, project, in.ID, 0))
}

func (s *server) cancel(ctx context.Context, project store.Project, in *idRequest) (*reply[investigation.Investigation], error) {
	return replyWith(s.Investigations.Cancel(ctx, project, in.ID, caller(ctx).Name))
}
