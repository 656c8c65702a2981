package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/inquest-ci/inquest/api/internal/param"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/service/gate"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

func (s *server) gateRoutes() {
	const manyChangedFiles = 32 << 20
	route(s, ciJobs, huma.Operation{
		Method: http.MethodPost, Path: projectPath + "/gate", OperationID: "gate", Summary: "Ask whether a job or a whole run may pass", MaxBodyBytes: manyChangedFiles,
		Description: "Answers 200 either way: read pass. The answer is stored unchanged, with the history that it saw.",
	}, s.gate)
	route(s, ciJobs, huma.Operation{
		Method: http.MethodPost, Path: projectPath + "/beginnings", OperationID: "begin", Summary: "Record that a job has started its tests",
		Description: "Until the gate is asked with its key, the whole run blocks.",
	}, s.begin)
	projectRoute(s, readers, get("/gate", "list-gate-answers", "List what the gate has said of a run, oldest first"), s.answers)
}

type gateRequest struct {
	param.InProject
	param.Repeatable
	Body flake.GateRequest
}

func (s *server) gate(ctx context.Context, in *gateRequest) (*reply[flake.Answer], error) {
	in.Body.Run, in.Body.IdempotencyKey = ownRun(ctx, in.Body.Run), in.IdempotencyKey
	if job := caller(ctx).Job; job != nil && in.Body.Job != nil {
		in.Body.Place = flake.Place{Branch: job.Run.Branch, PullRequest: job.Run.PullRequest}
	}
	return replyWith(gate.Answer(ctx, s.Store, projectRef(ctx), in.Body, s.Now()))
}

type beginRequest struct {
	param.InProject
	Body flake.Beginning
}

func (s *server) begin(ctx context.Context, in *beginRequest) (*reply[flake.Beginning], error) {
	in.Body.Run = ownRun(ctx, in.Body.Run)
	if job := caller(ctx).Job; job != nil {
		in.Body.Job.Attempt = job.Attempt
	}
	return replyWith(in.Body, gate.Begin(ctx, s.Store, projectRef(ctx), in.Body, s.Now()))
}

type answersRequest struct {
	param.InProject
	Run string `query:"run" required:"true"`
}

func (s *server) answers(ctx context.Context, project store.Project, in *answersRequest) (*reply[views.Page[flake.Answer]], error) {
	if err := flake.CheckLabel("run", in.Run); err != nil {
		return nil, err
	}
	answers, err := project.Answers(ctx, in.Run)
	return replyWith(views.Page[flake.Answer]{Items: answers}, err)
}
