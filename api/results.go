package api

import (
	"context"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/inquest-ci/inquest/api/internal/param"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/formats"
	"github.com/inquest-ci/inquest/internal/service/gate"
	"github.com/inquest-ci/inquest/internal/store"
)

func (s *server) resultRoutes() {
	file := &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}
	files := &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeObject, AdditionalProperties: file.Schema}}

	route(s, ciJobs, huma.Operation{
		Method: http.MethodPost, Path: projectPath + "/uploads", OperationID: "ingest", Summary: "Store one job's test reports", Middlewares: s.queued(formats.MaxUploadBytes),
		Description: "The body is one report, a zip or tar archive of them, or several as a multipart form. They are stored whole or not at all, and sending them again changes nothing.",
	}, s.ingest)
	projectRoute(s, ciJobs, huma.Operation{
		Method: http.MethodPost, Path: "/reruns", OperationID: "rerun", Summary: "Store one more attempt of some of an upload's failed tests", Middlewares: s.queued(formats.MaxUploadBytes),
		Description: "The body is as for an upload, and its other tests are left out. Send only a rerun in which each test ran after those that it first ran after: a pass here proves a flake.",
	}, s.rerun)
	route(s, uploaders, huma.Operation{
		Method: http.MethodPost, Path: projectPath + "/imports", OperationID: "import", Summary: "Store a history CSV, plain or gzipped", Middlewares: s.queued(formats.MaxHistoryBytes),
	}, s.importHistory)
	projectRoute(s, readers, huma.Operation{Method: http.MethodGet, Path: "/history", OperationID: "export", Summary: "Write the history CSV back out", Responses: binary("text/csv")}, s.exportHistory)

	// Described only now, or huma would read these bodies into memory.
	reports := map[string]*huma.MediaType{"application/octet-stream": file, "multipart/form-data": files}
	for path, content := range map[string]map[string]*huma.MediaType{"/uploads": reports, "/reruns": reports, "/imports": {"text/csv": file}} {
		s.documentPost(path, func(op *huma.Operation) { op.RequestBody = &huma.RequestBody{Required: true, Content: content} })
	}
}

type ingestRequest struct {
	param.InProject
	param.Streamed
	Run         string    `query:"run" doc:"The CI run's id. If empty, the run is named after the upload's content."`
	Attempt     int64     `query:"attempt" minimum:"1" default:"1" doc:"A later attempt of the same job and shard is a retry."`
	Job         string    `query:"job"`
	Shard       string    `query:"shard"`
	Env         string    `query:"env" doc:"The matrix cell."`
	Component   string    `query:"component"`
	Commit      string    `query:"commit"`
	HeadCommit  string    `query:"head_commit" doc:"A pull request's own commit, where commit is a merge."`
	Branch      string    `query:"branch" doc:"Empty counts as the default branch."`
	PullRequest string    `query:"pull_request"`
	Target      string    `query:"target_branch" doc:"What a pull request is to be merged into, and so may inherit failures from. By default the default branch, or the one that a merge queue's branch names."`
	Author      string    `query:"author" doc:"Whose change it is. Leave it out for a fork's, since runs with an author can show that a failure is inherited."`
	Link        string    `query:"link" doc:"The address of the run's page on the CI system."`
	Dirty       bool      `query:"dirty" doc:"The checkout has uncommitted changes, so the results are no evidence."`
	StartedAt   time.Time `query:"started_at" doc:"When the run started; by default, now."`
	Tags        []string  `query:"tag,explode" doc:"name=value"`
	Imported    bool      `query:"imported" doc:"The run is from the past, so nothing is investigated or posted. If CI has sent that run itself, nothing is stored, and the receipt's upload is 0."`
}

func (s *server) ingest(ctx context.Context, in *ingestRequest) (*reply[flake.Receipt], error) {
	origin := flake.Origin{
		Run: flake.Run{
			ID: in.Run, Commit: in.Commit, HeadCommit: in.HeadCommit, Branch: in.Branch,
			PullRequest: in.PullRequest, TargetBranch: in.Target, Author: in.Author, Link: in.Link, Dirty: in.Dirty, StartedAt: in.StartedAt,
		},
		Attempt: in.Attempt, Job: in.Job, Shard: in.Shard, Env: in.Env, Component: in.Component, Imported: in.Imported,
	}
	var err error
	if origin.Tags, err = flake.ParseTags(in.Tags); err != nil {
		return nil, err
	}
	if job := caller(ctx).Job; job != nil {
		origin = origin.Within(*job)
	}
	receipt, err := gate.Ingest(ctx, s.Store, projectRef(ctx), origin, reports(in.Streamed), s.Now())
	const notice = 14 * 24 * time.Hour // the day that it expires, every build fails
	if c := caller(ctx); c.ExpiresAt != nil && c.ExpiresAt.Sub(s.Now()) < notice {
		receipt.Warnings = append(receipt.Warnings, c.Name+" expires on "+flake.FormatTime(*c.ExpiresAt)+": have an admin run `inquest admin tokens create`")
	}
	if !receipt.Duplicate {
		visitOf(ctx).results = receipt.Tests
	}
	return replyWith(receipt, err)
}

type rerunRequest struct {
	param.InProject
	param.Streamed
	param.Repeatable
	Run    string   `query:"run" required:"true"`
	Upload int64    `query:"upload" required:"true" doc:"From the receipt of the upload in which the tests failed."`
	Tests  []string `query:"test,explode" required:"true" doc:"A test's id."`
}

func (s *server) rerun(ctx context.Context, project store.Project, in *rerunRequest) (*reply[flake.Receipt], error) {
	of := flake.RerunOf{Run: ownRun(ctx, in.Run), Upload: in.Upload, Tests: in.Tests, IdempotencyKey: in.IdempotencyKey}
	return replyWith(gate.Rerun(ctx, project, of, reports(in.Streamed), s.Now()))
}

func reports(s param.Streamed) gate.Reports {
	kind, params, _ := mime.ParseMediaType(s.ContentType) // any other type is the report itself
	if !strings.HasPrefix(kind, "multipart/") {
		var end error
		return func() (string, io.Reader, error) {
			defer func() { end = io.EOF }()
			return s.Name, s.Content, end
		}
	}
	// A form cut off within a part's header would read as ending properly. The
	// blank line completes that header, and the part then fails.
	parts := multipart.NewReader(io.MultiReader(s.Content, strings.NewReader("\r\n\r\n")), params["boundary"])
	return func() (string, io.Reader, error) {
		part, err := parts.NextPart()
		if err != nil {
			if errors.Unwrap(err) != nil || !errors.Is(err, io.EOF) { // only a bare EOF is the form's proper end
				err = flake.Errorf(flake.ErrInvalid, "the multipart body is cut off or malformed (%s): send it again", err.Error())
			}
			return "", nil, err
		}
		// Part.FileName would drop the folder, which tells reports apart.
		_, params, _ := mime.ParseMediaType(part.Header.Get("Content-Disposition"))
		if params["filename"] == "" {
			return "", nil, flake.Errorf(flake.ErrInvalid, "the form field %q is not a file, or is cut off: send only whole files, and settings in the query string", params["name"])
		}
		return params["filename"], sent{part}, nil
	}
}

type importRequest struct {
	param.InProject
	param.Streamed
}

func (s *server) importHistory(ctx context.Context, in *importRequest) (*reply[flake.ImportReceipt], error) {
	return replyWith(gate.Import(ctx, s.Store, projectRef(ctx), in.Name, in.Content, s.Now()))
}

type exportRequest struct {
	param.InProject
	ForGate bool `query:"for_gate" doc:"Give only what a pull request's gate needs, with digests in place of failure text."`
}

func (s *server) exportHistory(ctx context.Context, project store.Project, in *exportRequest) (*huma.StreamResponse, error) {
	if err := s.Store.Ping(ctx); err != nil { // once rows are being sent, no reason can be given
		return nil, err
	}
	write, err := gate.Export(ctx, project, in.ForGate)
	return &huma.StreamResponse{Body: func(reply huma.Context) {
		reply.SetHeader("Content-Type", "text/csv; charset=utf-8")
		if in.ForGate {
			reply.SetHeader(flake.ForGateHeader, "true")
		}
		if err := write(reply.BodyWriter()); err != nil {
			_ = s.problem(ctx, reply.Operation(), err) // for the log
			panic(http.ErrAbortHandler)                // the only way to say that what was sent is not whole
		}
	}}, err
}
