package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/inquest-ci/inquest/api/internal/param"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/triage"
)

// changeRoutes are those by which people change what decisions rest on, and the
// log of such changes.
func (s *server) changeRoutes() {
	const quarantine = projectPath + "/quarantine"
	route(s, readersAndCI, huma.Operation{Method: http.MethodGet, Path: quarantine, OperationID: "list-quarantine", Summary: "List the quarantined tests"}, s.quarantine)
	route(s, admins, huma.Operation{Method: http.MethodPost, Path: quarantine, OperationID: "add-to-quarantine", Summary: "Let the gate excuse a test until a time"}, s.addToQuarantine)
	route(s, admins, huma.Operation{Method: http.MethodPost, Path: quarantine + "/release", OperationID: "release-from-quarantine", Summary: "Take a test out of quarantine"}, s.release)
	route(s, admins, huma.Operation{Method: http.MethodPost, Path: quarantine + "/sync", OperationID: "sync-quarantine", Summary: "Admit, evict and release tests by their verdicts"}, s.sync)
	route(s, admins, huma.Operation{Method: http.MethodPost, Path: projectPath + "/aliases", OperationID: "alias-test", Summary: "Carry a test's history over a rename"}, s.alias)
	route(s, admins, huma.Operation{Method: http.MethodPost, Path: projectPath + "/exclusions", OperationID: "exclude-run", Summary: "Void a bad run"}, s.exclude)
	route(s, readers, huma.Operation{Method: http.MethodGet, Path: projectPath + "/policy", OperationID: "get-policy", Summary: "Show the project's policy"}, s.policy)
	route(s, admins, huma.Operation{Method: http.MethodPatch, Path: projectPath + "/policy", OperationID: "change-policy", Summary: "Change the settings given, and keep the others"}, s.changePolicy)
	route(s, readers, huma.Operation{Method: http.MethodGet, Path: projectPath + "/audit", OperationID: "list-audit-log", Summary: "List those changes, newest first"}, s.audit)
}

type change[T any] struct {
	param.InProject
	Body T
}

func (s *server) quarantine(ctx context.Context, in *param.InProject) (*reply[flake.Quarantine], error) {
	return replyWith(s.triage.Quarantine(ctx, project(ctx, in.Project)))
}

func (s *server) addToQuarantine(ctx context.Context, in *change[flake.QuarantineRequest]) (*reply[flake.AuditEntry], error) {
	return replyWith(s.triage.AddToQuarantine(ctx, project(ctx, in.Project), in.Body, caller(ctx).Name))
}

func (s *server) release(ctx context.Context, in *change[flake.ReleaseRequest]) (*reply[flake.AuditEntry], error) {
	return replyWith(s.triage.Release(ctx, project(ctx, in.Project), in.Body, caller(ctx).Name))
}

type syncRequest struct {
	param.InProject
	DryRun bool `query:"dry_run" doc:"Say what would change, and change nothing."`
}

func (s *server) sync(ctx context.Context, in *syncRequest) (*reply[flake.QuarantineSync], error) {
	return replyWith(s.triage.SyncQuarantine(ctx, project(ctx, in.Project), in.DryRun, caller(ctx).Name))
}

func (s *server) alias(ctx context.Context, in *change[flake.AliasRequest]) (*reply[flake.AuditEntry], error) {
	return replyWith(s.triage.Alias(ctx, project(ctx, in.Project), in.Body, caller(ctx).Name))
}

func (s *server) exclude(ctx context.Context, in *change[flake.ExclusionRequest]) (*reply[flake.AuditEntry], error) {
	return replyWith(s.triage.Exclude(ctx, project(ctx, in.Project), in.Body, caller(ctx).Name))
}

func (s *server) policy(ctx context.Context, in *param.InProject) (*tagged[flake.Policy], error) {
	return replyTagged(s.triage.Policy(ctx, project(ctx, in.Project)))
}

type policyRequest struct {
	param.InProject
	Reason  string `query:"reason" default:"no reason given" doc:"For the audit log."`
	IfMatch string `header:"If-Match" doc:"The ETag that was read. If the settings have changed since, the answer is 412."`
	Force   bool   `query:"force" doc:"Accept a default branch that has no run."`
	Body    patch[flake.Policy]
}

func (s *server) changePolicy(ctx context.Context, in *policyRequest) (*tagged[flake.Policy], error) {
	change := triage.PolicyChange{Edit: in.Body.apply, IfMatch: in.IfMatch, Force: in.Force}
	return replyTagged(s.triage.ChangePolicy(ctx, project(ctx, in.Project), change, caller(ctx).Name, in.Reason))
}

func (s *server) audit(ctx context.Context, in *listRequest) (*reply[flake.Page[flake.AuditEntry]], error) {
	return replyWith(s.triage.Audit(ctx, project(ctx, in.Project), in.Cursor, in.Limit))
}
