package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/inquest-ci/inquest/api/internal/param"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/service/manage"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/repairs"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// repairRoutes only keep records. No route starts a repair, as that runs a repository's code.
func (s *server) repairRoutes() {
	const path, manyDiffs = projectPath + "/repairs", 8 << 20
	route(s, uploaders, huma.Operation{
		Method: http.MethodPost, Path: path, OperationID: "save-repair", Summary: "Store the record of a repair, as far as it has got", MaxBodyBytes: manyDiffs,
		Description: "`inquest fix` sends this after each step. Once a repair has an outcome, it can only gain a pull request.",
	}, s.saveRepair)
	projectRoute(s, readers, get("/repairs", "list-repairs", "List repairs, newest first"), s.repairs)
	projectRoute(s, readers, get("/repairs/{id}", "get-repair", "Show a repair, with each patch and its checks"), s.repair)
}

type repairRequest struct {
	param.InProject
	Body repairs.Repair
}

func (s *server) saveRepair(ctx context.Context, in *repairRequest) (*reply[repairs.Repair], error) {
	return replyWith(manage.SaveRepair(ctx, s.Store, projectRef(ctx), in.Body, s.Now()))
}

func (s *server) repairs(ctx context.Context, project store.Project, in *listRequest) (*reply[views.Page[repairs.Repair]], error) {
	return replyWith(project.Repairs(ctx, in.Cursor, in.Limit))
}

func (s *server) repair(ctx context.Context, project store.Project, in *idRequest) (*reply[repairs.Repair], error) {
	if err := flake.CheckLabel("id", in.ID); err != nil {
		return nil, err
	}
	return replyWith(project.Repair(ctx, in.ID))
}
