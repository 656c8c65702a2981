// Package api is Inquest's HTTP API: each route decodes, calls a use case and
// encodes. It exports only what Inquest's own wiring needs; other programs use the
// routes, which /openapi.json describes.
package api

import (
	"context"
	"encoding/json"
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
	s.adviceRoutes()
	s.repairRoutes()
	mux.HandleFunc("/", noRoute)
	return identified(mux)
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
	huma.Register(s.api, op, func(ctx context.Context, in *In) (out *Out, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				out, err = nil, s.fault(ctx, op, flake.Fault{Cause: cause, Panicked: true})
			}
		}()
		if out, err = handle(ctx, in); err != nil {
			return nil, s.problem(ctx, op, err)
		}
		return out, nil
	})
}

type liveness struct {
	Status string `json:"status"`
}

func (s *server) health(ctx context.Context, _ *struct{}) (*reply[liveness], error) {
	return replyWith(liveness{"ok"}, s.triage.Store.Ping(ctx))
}
