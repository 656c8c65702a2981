package api

import (
	"context"
	"net/http"
	"sync"

	"github.com/danielgtaylor/huma/v2"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/store"
)

// route registers a handler for those who have some access, and translates its errors.
func route[In, Out any](s *server, need admission, op huma.Operation, handle func(context.Context, *In) (*Out, error)) {
	op.RejectUnknownQueryParameters = !need.public // a misspelt env would be stored for good, while providers and probes add their own
	op.Security = need.describe()
	op.Middlewares = append(huma.Middlewares{s.guard(need)}, op.Middlewares...)
	register(s, op, func(ctx context.Context, in *In) (out *Out, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				out, err = nil, s.fault(ctx, &op, flake.Fault{Cause: cause, Panicked: true})
			}
		}()
		if out, err = handle(ctx, in); err != nil {
			return nil, s.problem(ctx, &op, err)
		}
		return out, nil
	})
}

// register adds a route. To work out the schemas of all takes longer than most
// commands do, so a local server sets up each route when it is first called.
func register[In, Out any](s *server, op huma.Operation, handle func(context.Context, *In) (*Out, error)) {
	if !s.local {
		huma.Register(s.api, op, handle)
		return
	}
	handler := sync.OnceValue(func() http.Handler {
		own := http.NewServeMux()
		huma.Register(newAPI(own), op, handle)
		return own
	})
	s.mux.HandleFunc(op.Method+" "+op.Path, func(w http.ResponseWriter, r *http.Request) { handler().ServeHTTP(w, r) })
}

// documentPost changes what the OpenAPI document says of a project's route that has been added. A local server has no document.
func (s *server) documentPost(path string, change func(*huma.Operation)) {
	if !s.local {
		change(s.api.OpenAPI().Paths[projectPath+path].Post)
	}
}

// projectRoute is route for a path under a project, which must exist.
func projectRoute[In, Out any](s *server, need admission, op huma.Operation, handle func(context.Context, store.Project, *In) (*Out, error)) {
	op.Path = projectPath + op.Path
	route(s, need, op, func(ctx context.Context, in *In) (*Out, error) {
		project, err := s.Store.Project(ctx, projectRef(ctx))
		if err != nil {
			return nil, err
		}
		return handle(ctx, project, in)
	})
}

func get(path, id, summary string) huma.Operation {
	return huma.Operation{Method: http.MethodGet, Path: path, OperationID: id, Summary: summary}
}

func post(path, id, summary string) huma.Operation {
	return huma.Operation{Method: http.MethodPost, Path: path, OperationID: id, Summary: summary}
}

// binary describes a reply that is a file.
func binary(kind string) map[string]*huma.Response {
	return map[string]*huma.Response{"200": {Description: "OK", Content: map[string]*huma.MediaType{kind: {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}}}}
}
