package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/inquest-ci/inquest/api/internal/param"
	"github.com/inquest-ci/inquest/internal/wire/access"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

func (s *server) orgRoutes() {
	route(s, operators, get("/v1/orgs", "list-orgs", "List every org"), s.orgs)
	route(s, operators, post("/v1/orgs", "create-org", "Create an org, with a project and its first tokens"), adding(s.auth.CreateOrg))
	route(s, readers, get("/v1/projects", "list-projects", "List the org's projects"), listing(s.auth.Projects))
	route(s, admins, post("/v1/projects", "create-project", "Create a project, unless it exists"), s.createProject)
	route(s, admins, get("/v1/members", "list-members", "List the org's members"), listing(s.auth.Members))
	route(s, admins, post("/v1/members", "set-member", "Add a member, or change their role"), adding(s.auth.SetMember))
	route(s, admins, huma.Operation{
		Method: http.MethodDelete, Path: "/v1/members/{id}", OperationID: "remove-member", Summary: "Remove a member by name, with their tokens and bindings",
	}, removing(s.auth.RemoveMember))
	route(s, admins, huma.Operation{
		Method: http.MethodGet, Path: "/v1/audit", OperationID: "list-org-audit-log", Summary: "List changes of access, and what agents have asked for, newest first",
	}, listing(s.auth.Audit))
}

func (s *server) credentialRoutes() {
	const repositories = projectPath + "/repositories"
	route(s, admins, get("/v1/tokens", "list-tokens", "List the org's tokens, without their secrets"), listing(s.auth.Tokens))
	route(s, admins, post("/v1/tokens", "create-token", "Make a token"), adding(s.auth.CreateToken))
	route(s, admins, huma.Operation{Method: http.MethodDelete, Path: "/v1/tokens/{id}", OperationID: "revoke-token", Summary: "Revoke a token"}, removing(s.auth.RevokeToken))
	route(s, admins, get("/v1/agents", "list-agents", "List agents' bindings"), listing(s.auth.Bindings))
	route(s, admins, post("/v1/agents", "bind-agent", "Let an agent act for a member, for up to 8 hours"), adding(s.auth.Bind))
	route(s, admins, huma.Operation{Method: http.MethodDelete, Path: "/v1/agents/{id}", OperationID: "unbind-agent", Summary: "End a binding"}, removing(s.auth.Unbind))
	route(s, admins, get(repositories, "list-repositories", "List the repositories whose jobs need no secret"), s.repositories)
	route(s, admins, huma.Operation{
		Method: http.MethodPost, Path: repositories, OperationID: "allow-repository", Summary: "Let a repository's GitHub Actions jobs upload and gate",
	}, s.allowRepository)
	route(s, admins, huma.Operation{Method: http.MethodDelete, Path: repositories + "/{id}", OperationID: "remove-repository", Summary: "Stop that"}, s.removeRepository)
}

// listing, adding and removing make handlers of what is done in the caller's org.

func listing[T any](list func(context.Context, access.Caller, string, int) (T, error)) func(context.Context, *param.Paged) (*reply[T], error) {
	return func(ctx context.Context, in *param.Paged) (*reply[T], error) {
		return replyWith(list(ctx, caller(ctx), in.Cursor, in.Limit))
	}
}

type body[T any] struct{ Body T }

func adding[In, Out any](add func(context.Context, access.Caller, In) (Out, error)) func(context.Context, *body[In]) (*reply[Out], error) {
	return func(ctx context.Context, in *body[In]) (*reply[Out], error) {
		return replyWith(add(ctx, caller(ctx), in.Body))
	}
}

type removal struct {
	ID string `path:"id"`
}

func removing(remove func(context.Context, access.Caller, string) error) func(context.Context, *removal) (*struct{}, error) {
	return func(ctx context.Context, in *removal) (*struct{}, error) { return nil, remove(ctx, caller(ctx), in.ID) }
}

func (s *server) orgs(ctx context.Context, in *param.Paged) (*reply[views.Page[access.Named]], error) {
	return replyWith(s.auth.Orgs(ctx, in.Cursor, in.Limit))
}

func (s *server) createProject(ctx context.Context, in *body[access.Named]) (*reply[access.Named], error) {
	return replyWith(in.Body, s.auth.CreateProject(ctx, caller(ctx), in.Body.Name))
}

func (s *server) repositories(ctx context.Context, in *listRequest) (*reply[views.Page[access.Repository]], error) {
	return replyWith(s.auth.Repositories(ctx, caller(ctx), in.Project, in.Cursor, in.Limit))
}

func (s *server) allowRepository(ctx context.Context, in *change[access.Repository]) (*reply[access.Repository], error) {
	return replyWith(s.auth.AllowRepository(ctx, caller(ctx), access.Repository{ID: in.Body.ID, Project: in.Project}))
}

func (s *server) removeRepository(ctx context.Context, in *idRequest) (*struct{}, error) {
	return nil, s.auth.RemoveRepository(ctx, caller(ctx), access.Repository{ID: in.ID, Project: in.Project})
}
