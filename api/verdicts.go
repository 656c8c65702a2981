package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/inquest-ci/inquest/api/internal/param"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/service/evidence"
	"github.com/inquest-ci/inquest/internal/service/report"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

func (s *server) verdictRoutes() {
	projectRoute(s, readers, get("/report", "report", "Judge the project's tests, worst first"), s.report)
	projectRoute(s, readers, get("/tests/{test}", "explain", "Explain one test, with causes from rules"), s.explain)
	projectRoute(s, readers, get("/overview", "overview", "Sum up the report, with trends"), s.overview)
	projectRoute(s, readers, get("/team-review", "review-team", "Review a period, by default a week: flakes that are new, fixed and open, and what the gate did"), s.teamReview)
	projectRoute(s, readers, get("/teams", "list-teams", "List the owners and components that views can be narrowed to"), s.teams)
	projectRoute(s, readers, get("/attention", "attention", "Say in a few figures why the project may need a person"), s.attention)
	projectRoute(s, readers, get("/tests", "list-tests", "Search the project's tests"), s.tests)
	projectRoute(s, readers, get("/incidents", "list-incidents", "Search the project's incidents"), s.incidents)
	projectRoute(s, readers, huma.Operation{
		Method: http.MethodGet, Path: "/tests/{test}/profile", OperationID: "profile-test", Summary: "Explain one test, with its results by run and env, and what has been done about it",
	}, s.profile)
	projectRoute(s, investigators, huma.Operation{
		Method: http.MethodPost, Path: "/tests/{test}/explain", OperationID: "explain-with-model", Summary: "Explain one test, asking a model for causes if one is on",
	}, s.explainWithModel)
}

type reportRequest struct {
	param.InProject
	param.Viewed
	flake.Focus
	All bool `query:"all" doc:"Also list stable and retired tests."`
}

func (s *server) report(ctx context.Context, project store.Project, in *reportRequest) (*reply[views.Report], error) {
	survey, err := s.Surveys.For(ctx, project, evidence.View(in.Viewed), in.Focus, s.Now())
	if err != nil {
		return nil, err
	}
	return replyWith(survey.Report(ctx, in.All, s.Now()))
}

type overviewRequest struct {
	param.InProject
	param.Viewed
	flake.Focus
}

func (s *server) overview(ctx context.Context, project store.Project, in *overviewRequest) (*reply[views.Overview], error) {
	survey, err := s.Surveys.For(ctx, project, evidence.View(in.Viewed), in.Focus, s.Now())
	if err != nil {
		return nil, err
	}
	return replyWith(survey.Overview(ctx, s.Now()))
}

func (s *server) teamReview(ctx context.Context, project store.Project, in *overviewRequest) (*reply[views.TeamReview], error) {
	return replyWith(s.Surveys.Review(ctx, project, evidence.View(in.Viewed), in.Focus, s.Now()))
}

func (s *server) teams(ctx context.Context, project store.Project, _ *param.InProject) (*reply[views.Teams], error) {
	return replyWith(s.Surveys.Teams(ctx, project, s.Now()))
}

func (s *server) attention(ctx context.Context, project store.Project, _ *param.InProject) (*reply[views.Attention], error) {
	return replyWith(s.Surveys.Attention(ctx, project, s.Now()))
}

type testsRequest struct {
	param.InProject
	param.Viewed
	flake.Focus
	param.Paged
	views.TestQuery
}

func (s *server) tests(ctx context.Context, project store.Project, in *testsRequest) (*reply[views.Listing[flake.Finding]], error) {
	survey, err := s.Surveys.For(ctx, project, evidence.View(in.Viewed), in.Focus, s.Now())
	if err != nil {
		return nil, err
	}
	return replyWith(survey.SearchTests(ctx, in.TestQuery, in.Cursor, in.Limit))
}

type incidentsRequest struct {
	param.InProject
	param.Viewed
	flake.Focus
	param.Paged
	views.IncidentQuery
}

func (s *server) incidents(ctx context.Context, project store.Project, in *incidentsRequest) (*reply[views.Listing[views.NamedIncident]], error) {
	survey, err := s.Surveys.For(ctx, project, evidence.View(in.Viewed), in.Focus, s.Now())
	if err != nil {
		return nil, err
	}
	return replyWith(survey.SearchIncidents(in.IncidentQuery, in.Cursor, in.Limit))
}

type explainRequest struct {
	param.InProject
	param.Viewed
	Test string `path:"test" doc:"A test's id; or its suite::name, or a part of that which only one test has."`
}

func (s *server) explain(ctx context.Context, project store.Project, in *explainRequest) (*reply[views.Explanation], error) {
	e, err := report.Explain(ctx, project, in.Test, evidence.View(in.Viewed), s.Now())
	if err == nil {
		err = s.Advice.AddCauses(ctx, project.Org, &e, false)
	}
	return replyWith(e, err)
}

func (s *server) profile(ctx context.Context, project store.Project, in *explainRequest) (*reply[views.Profile], error) {
	e, err := s.Surveys.Profile(ctx, project, in.Test, evidence.View(in.Viewed), s.Now())
	if err == nil {
		err = s.Advice.AddCauses(ctx, project.Org, &e.Explanation, false)
	}
	return replyWith(e, err)
}

func (s *server) explainWithModel(ctx context.Context, project store.Project, in *explainRequest) (*reply[views.Explanation], error) {
	e, err := report.Explain(ctx, project, in.Test, evidence.View(in.Viewed), s.Now())
	if err == nil {
		err = s.Advice.AddCauses(ctx, project.Org, &e, true)
	}
	return replyWith(e, err)
}
