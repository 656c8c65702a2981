package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/inquest-ci/inquest/api/internal/param"
	"github.com/inquest-ci/inquest/internal/flake"
)

// repairRoutes only keep records. No route starts a repair, as that runs a repository's code.
func (s *server) repairRoutes() {
	const path, manyDiffs = projectPath + "/repairs", 8 << 20
	route(s, uploaders, huma.Operation{
		Method: http.MethodPost, Path: path, OperationID: "save-repair", Summary: "Store the record of a repair, as far as it has got", MaxBodyBytes: manyDiffs,
		Description: "`inquest fix` sends this after each step. Once a repair has an outcome, it can only gain a pull request.",
	}, s.saveRepair)
	route(s, readers, huma.Operation{Method: http.MethodGet, Path: path, OperationID: "list-repairs", Summary: "List repairs, newest first"}, s.repairs)
	route(s, readers, huma.Operation{Method: http.MethodGet, Path: path + "/{id}", OperationID: "get-repair", Summary: "Show a repair, with each patch and its checks"}, s.repair)
}

type repairRequest struct {
	param.InProject
	Body flake.Repair
}

func (s *server) saveRepair(ctx context.Context, in *repairRequest) (*reply[flake.Repair], error) {
	return replyWith(s.triage.SaveRepair(ctx, project(ctx, in.Project), in.Body))
}

func (s *server) repairs(ctx context.Context, in *listRequest) (*reply[flake.Page[flake.Repair]], error) {
	return replyWith(s.triage.Repairs(ctx, project(ctx, in.Project), in.Cursor, in.Limit))
}

func (s *server) repair(ctx context.Context, in *idRequest) (*reply[flake.Repair], error) {
	return replyWith(s.triage.Repair(ctx, project(ctx, in.Project), in.ID))
}
