package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/inquest-ci/inquest/api/internal/param"
	"github.com/inquest-ci/inquest/internal/service/manage"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/audit"
	"github.com/inquest-ci/inquest/internal/wire/settings"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// changeRoutes are those by which people change what decisions rest on, and the
// log of such changes.
func (s *server) changeRoutes() {
	projectRoute(s, readersAndCI, get("/quarantine", "list-quarantine", "List the quarantined tests"), s.quarantine)
	projectRoute(s, admins, post("/quarantine", "add-to-quarantine", "Let the gate excuse a test until a time"), s.addToQuarantine)
	projectRoute(s, admins, post("/quarantine/release", "release-from-quarantine", "Take a test out of quarantine"), s.release)
	projectRoute(s, admins, post("/quarantine/sync", "sync-quarantine", "Admit, evict and release tests by their verdicts"), s.sync)
	projectRoute(s, admins, post("/aliases", "alias-test", "Carry a test's history over a rename"), s.alias)
	projectRoute(s, admins, post("/exclusions", "exclude-run", "Void a bad run"), s.exclude)
	projectRoute(s, readers, get("/policy", "get-policy", "Show the project's policy"), s.policy)
	route(s, admins, huma.Operation{Method: http.MethodPatch, Path: projectPath + "/policy", OperationID: "change-policy", Summary: "Change the settings given, and keep the others"}, s.changePolicy)
	projectRoute(s, readers, get("/audit", "list-audit-log", "List those changes, newest first"), s.audit)
}

type change[T any] struct {
	param.InProject
	Body T
}

func (s *server) quarantine(ctx context.Context, project store.Project, _ *param.InProject) (*reply[settings.Quarantine], error) {
	return replyWith(manage.Quarantine(ctx, project, s.Now()))
}

func (s *server) addToQuarantine(ctx context.Context, project store.Project, in *change[settings.QuarantineRequest]) (*reply[audit.AuditEntry], error) {
	return replyWith(manage.AddToQuarantine(ctx, project, in.Body, s.note(ctx, in.Body.Reason)))
}

func (s *server) release(ctx context.Context, project store.Project, in *change[settings.ReleaseRequest]) (*reply[audit.AuditEntry], error) {
	return replyWith(manage.Release(ctx, project, in.Body, s.note(ctx, in.Body.Reason)))
}

type syncRequest struct {
	param.InProject
	DryRun bool `query:"dry_run" doc:"Say what would change, and change nothing."`
}

func (s *server) sync(ctx context.Context, project store.Project, in *syncRequest) (*reply[settings.QuarantineSync], error) {
	return replyWith(manage.SyncQuarantine(ctx, project, in.DryRun, s.note(ctx, "sync")))
}

func (s *server) alias(ctx context.Context, project store.Project, in *change[audit.AliasRequest]) (*reply[audit.AuditEntry], error) {
	return replyWith(manage.Alias(ctx, project, in.Body, s.note(ctx, in.Body.Reason)))
}

func (s *server) exclude(ctx context.Context, project store.Project, in *change[audit.ExclusionRequest]) (*reply[audit.AuditEntry], error) {
	return replyWith(manage.Exclude(ctx, project, in.Body, s.note(ctx, in.Body.Reason)))
}

func (s *server) policy(_ context.Context, project store.Project, _ *param.InProject) (*tagged[settings.Policy], error) {
	return replyTagged(project.Policy, nil)
}

type policyRequest struct {
	param.InProject
	Reason  string `query:"reason" default:"no reason given" doc:"For the audit log."`
	IfMatch string `header:"If-Match" doc:"The ETag that was read. If the settings have changed since, the answer is 412."`
	Force   bool   `query:"force" doc:"Accept a default branch that has no run."`
	Body    patch[settings.Policy]
}

func (s *server) changePolicy(ctx context.Context, in *policyRequest) (*tagged[settings.Policy], error) {
	change := manage.PolicyChange{Edit: in.Body.apply, IfMatch: in.IfMatch, Force: in.Force}
	return replyTagged(manage.ChangePolicy(ctx, s.Store, projectRef(ctx), change, s.note(ctx, in.Reason)))
}

func (s *server) audit(ctx context.Context, project store.Project, in *listRequest) (*reply[views.Page[audit.AuditEntry]], error) {
	return replyWith(project.Audit(ctx, in.Cursor, in.Limit))
}
