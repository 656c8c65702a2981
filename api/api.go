// Package api is Inquest's HTTP API: each route decodes, calls a use case and
// encodes. It exports only what Inquest's own wiring needs; other programs use the
// routes, which /openapi.json describes.
package api

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/triage"
)

// Handler serves the API. Faults of the system go to log, and callers learn only
// that there was one. Without a log they are told all, which suits a command that
// calls the handler in its own process.
func Handler(service *triage.Service, log *slog.Logger) http.Handler {
	mux := http.NewServeMux()
	config := huma.DefaultConfig("Inquest", "1")
	config.DocsPath, config.SchemasPath = "", "" // the docs page loads scripts from another host
	config.CreateHooks = nil                     // they add "$schema" to every reply
	s := &server{triage: service, log: log, api: humago.New(mux, config)}

	route(s, huma.Operation{Method: http.MethodGet, Path: "/healthz", OperationID: "health", Summary: "Check that the server and its database answer"}, s.health)
	s.resultRoutes()
	s.verdictRoutes()
	s.gateRoutes()
	s.changeRoutes()
	s.investigationRoutes()
	mux.HandleFunc("/", noRoute)
	return mux
}

func noRoute(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(http.StatusNotFound)
	problem := huma.Error404NotFound("Inquest's API has no route " + r.Method + " " + r.URL.Path + ": /openapi.json lists them")
	_ = json.NewEncoder(w).Encode(problem) // nobody is left to tell
}

type server struct {
	triage *triage.Service
	log    *slog.Logger
	api    huma.API
}

const projectPath = "/v1/projects/{project}"

// InProject is the part of a request that names the project.
type InProject struct {
	Project string `path:"project" doc:"The project's name. The first upload creates it."`
}

func (p InProject) ref() flake.ProjectRef {
	return flake.ProjectRef{Org: flake.DefaultOrg, Project: p.Project}
}

type reply[T any] struct{ Body T }

func replyWith[T any](body T, err error) (*reply[T], error) { return &reply[T]{body}, err }

// route registers a handler, and translates its errors.
func route[In, Out any](s *server, op huma.Operation, handle func(context.Context, *In) (*Out, error)) {
	op.RejectUnknownQueryParameters = true // a misspelt env would be stored for good
	huma.Register(s.api, op, func(ctx context.Context, in *In) (*Out, error) {
		out, err := handle(ctx, in)
		if err != nil {
			return nil, s.problem(ctx, op.OperationID, err)
		}
		return out, nil
	})
}

func (s *server) problem(ctx context.Context, operation string, err error) error {
	switch {
	case errors.Is(err, flake.ErrInvalid):
		return huma.Error400BadRequest(err.Error())
	case errors.Is(err, flake.ErrTooLarge):
		return huma.NewError(http.StatusRequestEntityTooLarge, err.Error())
	case errors.Is(err, flake.ErrNotFound):
		return huma.Error404NotFound(err.Error())
	case errors.Is(err, flake.ErrConflict):
		return huma.Error409Conflict(err.Error())
	case errors.Is(err, flake.ErrUnavailable):
		return huma.Error503ServiceUnavailable(err.Error())
	case errors.Is(err, io.ErrUnexpectedEOF):
		return huma.Error400BadRequest(err.Error() + ": the request was cut off and nothing was stored, so send it again")
	case s.log == nil || ctx.Err() != nil:
		return huma.Error500InternalServerError(err.Error())
	default:
		s.log.ErrorContext(ctx, "request failed", "operation", operation, "error", err)
		return huma.Error500InternalServerError("the server failed, and its log says why")
	}
}

type liveness struct {
	Status string `json:"status"`
}

func (s *server) health(ctx context.Context, _ *struct{}) (*reply[liveness], error) {
	return replyWith(liveness{"ok"}, s.triage.Store.Ping(ctx))
}
