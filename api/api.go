// Package api is Inquest's HTTP API: each route decodes, authorizes, calls a use case
// and encodes. It exports only what Inquest's own wiring needs; other programs use the
// routes, which /openapi.json describes.
package api

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/service"
	"github.com/inquest-ci/inquest/internal/service/auth"
	"github.com/inquest-ci/inquest/internal/wire/audit"
)

// Config is how a server serves.
type Config struct {
	// Log gets each request, and the faults of which callers learn only that there was one.
	Log *slog.Logger
	// RateLimit is the requests a second that each caller may make of this process. Zero is no limit.
	RateLimit int
	// MaxUpload, if set, bounds the bytes of an upload or import as it is sent.
	MaxUpload int64
	// Clients is a folder whose builds of inquest-ci are offered.
	Clients string
	// Pages, if set, makes the handler of every path that is not the API's. It is given the API to call.
	Pages func(api http.Handler) http.Handler
	// MCP, if set, makes the handler of /mcp in the same way.
	MCP func(api http.Handler) http.Handler
}

// Handler serves the API to a network.
func Handler(services *service.Services, authority *auth.Service, config Config) http.Handler {
	s := &server{Services: services, auth: authority, Config: config, limits: newLimits(config.RateLimit), uploads: newUploadQueue()}
	return s.observed(s.routes())
}

// LocalHandler serves a command in this process, which has the database open anyway.
// So it may do anything, without limits, and is told all of a fault.
func LocalHandler(services *service.Services, authority *auth.Service) http.Handler {
	return (&server{Services: services, auth: authority, local: true}).routes()
}

type server struct {
	Config
	*service.Services
	auth    *auth.Service
	mux     *http.ServeMux
	api     huma.API // nil if local
	local   bool
	limits  *limits
	uploads *uploadQueue
	clients func() offered
}

func newAPI(mux *http.ServeMux) huma.API {
	config := huma.DefaultConfig("Inquest", "1")
	config.DocsPath, config.SchemasPath = "", "" // the docs page loads scripts from another host
	config.CreateHooks = nil                     // they add "$schema" to every reply
	config.Components.SecuritySchemes = securitySchemes
	return humago.New(mux, config)
}

func (s *server) routes() http.Handler {
	mux := http.NewServeMux()
	if s.mux = mux; !s.local {
		s.api = newAPI(mux)
	}
	s.clients = sync.OnceValue(func() offered { return findClients(s.Clients) })

	s.healthRoutes()
	s.clientRoutes()
	s.sourceRoutes()
	s.signInRoutes()
	s.orgRoutes()
	s.credentialRoutes()
	s.resultRoutes()
	s.verdictRoutes()
	s.runRoutes()
	s.gateRoutes()
	s.changeRoutes()
	s.investigationRoutes()
	s.rulingRoutes()
	s.adviceRoutes()
	s.repairRoutes()
	s.reviewRoutes()
	s.actionRoutes()
	if s.MCP != nil {
		mux.Handle("/mcp", face("mcp", s.MCP(mux)))
	}
	var rest http.Handler = http.HandlerFunc(noRoute)
	if mux.Handle("/v1/", orWrongMethod(mux, rest)); s.Pages != nil {
		rest = face("page", s.Pages(mux))
	}
	mux.Handle("/", orWrongMethod(mux, rest))
	return mux
}

// orWrongMethod answers 405 for a path that has routes for other methods. The mux would, had it no route for every path.
func orWrongMethod(mux *http.ServeMux, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var allowed []string
		for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPatch, http.MethodDelete} {
			if _, pattern := mux.Handler(&http.Request{Method: method, URL: r.URL, Host: r.Host}); strings.HasPrefix(pattern, method+" ") {
				allowed = append(allowed, method)
			}
		}
		if len(allowed) == 0 {
			next.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Allow", strings.Join(allowed, ", "))
		writeProblem(w, huma.Error405MethodNotAllowed("Inquest's API has no route "+r.Method+" "+r.URL.Path+": use "+strings.Join(allowed, " or ")))
	})
}

// face counts a handler's requests under its own name, and not the last route that it called.
func face(name string, handler http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handler.ServeHTTP(w, r)
		visitOf(r.Context()).route = name
	})
}

func noRoute(w http.ResponseWriter, r *http.Request) {
	writeProblem(w, huma.Error404NotFound("Inquest's API has no route "+r.Method+" "+r.URL.Path+": /openapi.json lists them"))
}

func writeProblem(w http.ResponseWriter, problem huma.StatusError) {
	w.Header().Set("Content-Type", "application/problem+json")
	switch problem.GetStatus() {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", `Bearer realm="inquest"`)
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", "1")
	}
	w.WriteHeader(problem.GetStatus())
	_ = json.NewEncoder(w).Encode(problem) // nobody is left to tell
}

const projectPath = "/v1/projects/{project}"

// projectRef names the request's project in the caller's org.
func projectRef(ctx context.Context) flake.ProjectRef {
	return flake.ProjectRef{Org: caller(ctx).Org, Project: visitOf(ctx).project}
}

// note is the caller's, for the audit log.
func (s *server) note(ctx context.Context, reason string) audit.Note {
	return audit.NewNote(s.Now(), caller(ctx).Name, reason)
}

type reply[T any] struct{ Body T }

func replyWith[T any](body T, err error) (*reply[T], error) { return &reply[T]{body}, err }
