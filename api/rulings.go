package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/inquest-ci/inquest/api/internal/param"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/service/investigate"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

func (s *server) rulingRoutes() {
	projectRoute(s, investigators, huma.Operation{
		Method: http.MethodPost, Path: "/investigations/{id}/rulings", OperationID: "add-ruling", Summary: "Rule on an incident or a test, or add a note",
		Description: "It changes later decisions on those tests with those errors, and no verdict. An agent may not.",
	}, s.addRuling)
	projectRoute(s, investigators, post("/rulings/{id}/undo", "undo-ruling", "Take a ruling back"), s.undoRuling)
	projectRoute(s, readers, get("/rulings", "list-rulings", "List rulings, notes and undoings, newest first"), s.rulings)
}

func (s *server) ruler(ctx context.Context, reason string) investigate.Ruler {
	return investigate.Ruler{Note: s.note(ctx, reason), Agent: caller(ctx).Agent}
}

type addRulingRequest struct {
	param.InProject
	ID   string `path:"id"`
	Body investigation.RulingOnIncident
}

func (s *server) addRuling(ctx context.Context, project store.Project, in *addRulingRequest) (*reply[flake.IncidentRuling], error) {
	return replyWith(s.Investigations.Rule(ctx, project, in.ID, in.Body, s.ruler(ctx, in.Body.Reason)))
}

type undoRulingRequest struct {
	param.InProject
	ID   int64 `path:"id"`
	Body investigation.Undoing
}

func (s *server) undoRuling(ctx context.Context, project store.Project, in *undoRulingRequest) (*reply[flake.IncidentRuling], error) {
	return replyWith(s.Investigations.Undo(ctx, project, in.ID, s.ruler(ctx, in.Body.Reason)))
}

func (s *server) rulings(ctx context.Context, project store.Project, in *listRequest) (*reply[views.Page[flake.IncidentRuling]], error) {
	return replyWith(project.Rulings(ctx, in.Cursor, in.Limit))
}
