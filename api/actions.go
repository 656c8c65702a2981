package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/inquest-ci/inquest/api/internal/param"
	"github.com/inquest-ci/inquest/internal/logic/action"
	"github.com/inquest-ci/inquest/internal/service/manage"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

func (s *server) actionRoutes() {
	const destinations = projectPath + "/destinations"
	projectRoute(s, readers, huma.Operation{
		Method: http.MethodPost, Path: "/actions/plan", OperationID: "plan-actions", Summary: "Say what the planner would write under a policy", Description: "It is a dry run: nothing changes. A setting that is left out is the project's own.",
	}, s.planActions)
	projectRoute(s, admins, get("/destinations", "get-destinations", "Show where the project's writes go"), s.destinations)
	route(s, operators, huma.Operation{
		Method: http.MethodPatch, Path: destinations, OperationID: "change-destinations", Summary: "Change where the project's writes go",
		Description: "It takes an operator, as writes are made with the server's own GitHub token, from its own network.",
	}, s.changeDestinations)
}

func (s *server) planActions(ctx context.Context, project store.Project, in *change[patch[settings.ActionPolicy]]) (*reply[action.ActionPlan], error) {
	policy := project.Policy.Actions
	if err := in.Body.apply(&policy); err != nil {
		return nil, err
	}
	return replyWith(s.Outbound.Plan(ctx, project, policy))
}

func (s *server) destinations(ctx context.Context, project store.Project, _ *param.InProject) (*reply[settings.Destinations], error) {
	d, err := project.Destinations(ctx)
	return replyWith(manage.WithoutSecrets(d), err)
}

type destinationsRequest struct {
	param.InProject
	Reason string `query:"reason" default:"no reason given" doc:"For the audit log."`
	Body   settings.Destinations
}

func (s *server) changeDestinations(ctx context.Context, in *destinationsRequest) (*reply[settings.Destinations], error) {
	return replyWith(manage.ChangeDestinations(ctx, s.Store, projectRef(ctx), in.Body, s.note(ctx, in.Reason)))
}
