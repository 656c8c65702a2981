package api

import (
	"cmp"
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/inquest-ci/inquest/api/internal/param"
	"github.com/inquest-ci/inquest/internal/flake"
)

func (s *server) actionRoutes() {
	const destinations = projectPath + "/destinations"
	route(s, readers, huma.Operation{
		Method: http.MethodPost, Path: projectPath + "/actions/plan", OperationID: "plan-actions", Summary: "Say what the action gate would write under a policy", Description: "It is a dry run: nothing changes. A setting that is left out is the project's own.",
	}, s.planActions)
	route(s, admins, huma.Operation{Method: http.MethodGet, Path: destinations, OperationID: "get-destinations", Summary: "Show where the project's writes go"}, s.destinations)
	route(s, operators, huma.Operation{
		Method: http.MethodPatch, Path: destinations, OperationID: "change-destinations", Summary: "Change where the project's writes go",
		Description: "It takes an operator, as writes are made with the server's own GitHub token, from its own network.",
	}, s.changeDestinations)
}

func (s *server) planActions(ctx context.Context, in *change[patch[flake.ActionPolicy]]) (*reply[flake.ActionPlan], error) {
	ref := project(ctx, in.Project)
	policy, err := s.triage.Policy(ctx, ref)
	if err := cmp.Or(err, in.Body.apply(&policy.Actions)); err != nil {
		return nil, err
	}
	return replyWith(s.triage.PlanActions(ctx, ref, policy.Actions))
}

func (s *server) destinations(ctx context.Context, in *param.InProject) (*reply[flake.Destinations], error) {
	return replyWith(s.triage.Destinations(ctx, project(ctx, in.Project)))
}

type destinationsRequest struct {
	param.InProject
	Reason string `query:"reason" default:"no reason given" doc:"For the audit log."`
	Body   flake.Destinations
}

func (s *server) changeDestinations(ctx context.Context, in *destinationsRequest) (*reply[flake.Destinations], error) {
	return replyWith(s.triage.ChangeDestinations(ctx, project(ctx, in.Project), in.Body, caller(ctx).Name, in.Reason))
}
