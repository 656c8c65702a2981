package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/inquest-ci/inquest/api/internal/param"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/triage"
)

func (s *server) verdictRoutes() {
	route(s, readers, huma.Operation{Method: http.MethodGet, Path: projectPath + "/report", OperationID: "report", Summary: "Judge the project's tests, worst first"}, s.report)
	route(s, readers, huma.Operation{Method: http.MethodGet, Path: projectPath + "/tests/{test}", OperationID: "explain", Summary: "Explain one test, with causes from rules"}, s.explain)
	route(s, readers, huma.Operation{Method: http.MethodGet, Path: projectPath + "/overview", OperationID: "overview", Summary: "Sum up the report, with trends"}, s.overview)
	route(s, readers, huma.Operation{Method: http.MethodGet, Path: projectPath + "/tests", OperationID: "list-tests", Summary: "Search the project's tests"}, s.tests)
	route(s, readers, huma.Operation{Method: http.MethodGet, Path: projectPath + "/incidents", OperationID: "list-incidents", Summary: "Search the project's incidents"}, s.incidents)
	route(s, readers, huma.Operation{
		Method: http.MethodGet, Path: projectPath + "/tests/{test}/profile", OperationID: "profile-test", Summary: "Explain one test, with its results by run and env, and what has been done about it",
	}, s.profile)
	route(s, investigators, huma.Operation{
		Method: http.MethodPost, Path: projectPath + "/tests/{test}/explain", OperationID: "explain-with-model", Summary: "Explain one test, asking a model for causes if one is on",
	}, s.explainWithModel)
}

type reportRequest struct {
	param.InProject
	param.Viewed
	All bool `query:"all" doc:"Also list stable and retired tests."`
}

func (s *server) report(ctx context.Context, in *reportRequest) (*reply[flake.Report], error) {
	return replyWith(s.triage.Report(ctx, project(ctx, in.Project), triage.View(in.Viewed), in.All))
}

type overviewRequest struct {
	param.InProject
	param.Viewed
}

func (s *server) overview(ctx context.Context, in *overviewRequest) (*reply[flake.Overview], error) {
	return replyWith(s.triage.Overview(ctx, project(ctx, in.Project), triage.View(in.Viewed)))
}

type testsRequest struct {
	param.InProject
	param.Viewed
	param.Paged
	flake.TestQuery
}

func (s *server) tests(ctx context.Context, in *testsRequest) (*reply[flake.Listing[flake.Finding]], error) {
	return replyWith(s.triage.Tests(ctx, project(ctx, in.Project), triage.View(in.Viewed), in.TestQuery, in.Cursor, in.Limit))
}

type incidentsRequest struct {
	param.InProject
	param.Viewed
	param.Paged
	flake.IncidentQuery
}

func (s *server) incidents(ctx context.Context, in *incidentsRequest) (*reply[flake.Listing[flake.NamedIncident]], error) {
	return replyWith(s.triage.Incidents(ctx, project(ctx, in.Project), triage.View(in.Viewed), in.IncidentQuery, in.Cursor, in.Limit))
}

type explainRequest struct {
	param.InProject
	param.Viewed
	Test string `path:"test" doc:"A test's id; or its suite::name, or a part of that which only one test has."`
}

func (s *server) explain(ctx context.Context, in *explainRequest) (*reply[flake.Explanation], error) {
	return replyWith(s.triage.Explain(ctx, project(ctx, in.Project), in.Test, triage.View(in.Viewed)))
}

func (s *server) profile(ctx context.Context, in *explainRequest) (*reply[flake.Profile], error) {
	return replyWith(s.triage.Profile(ctx, project(ctx, in.Project), in.Test, triage.View(in.Viewed)))
}

func (s *server) explainWithModel(ctx context.Context, in *explainRequest) (*reply[flake.Explanation], error) {
	return replyWith(s.triage.ExplainWithModel(ctx, project(ctx, in.Project), in.Test, triage.View(in.Viewed)))
}
