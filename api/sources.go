package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/inquest-ci/inquest/api/internal/param"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/service/gate"
)

func (s *server) sourceRoutes() {
	const manyCommits = 16 << 20
	route(s, jobsAndInvestigators, huma.Operation{
		Method: http.MethodPost, Path: projectPath + "/sources", OperationID: "save-sources", MaxBodyBytes: manyCommits,
		Summary: "Store commits, a job's packages, code owners or a bisection's answer, for investigations to use",
	}, s.saveSources)
}

type sourcesRequest struct {
	param.InProject
	Body flake.Sources
}

func (s *server) saveSources(ctx context.Context, in *sourcesRequest) (*reply[flake.SourcesReceipt], error) {
	if job := caller(ctx).Job; job != nil { // anyone can open a pull request
		if in.Body.Bisection = nil; job.Run.PullRequest != "" {
			in.Body.Ownership = nil
		} else if in.Body.Ownership != nil {
			in.Body.Ownership.Branch = job.Run.Branch
		}
	}
	return replyWith(gate.SaveSources(ctx, s.Store, projectRef(ctx), in.Body, s.Now()))
}
