package client

import (
	"context"
	"net/http"
	"strconv"

	"github.com/inquest-ci/inquest/internal/wire/audit"
	"github.com/inquest-ci/inquest/internal/wire/settings"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// Quarantine lists the quarantined tests.
func (c *Client) Quarantine(ctx context.Context) (settings.Quarantine, error) {
	return call[settings.Quarantine](ctx, c, request{path: "/quarantine"})
}

// AddToQuarantine lets the gate excuse a test until a time.
func (c *Client) AddToQuarantine(ctx context.Context, req settings.QuarantineRequest) (audit.AuditEntry, error) {
	return post[audit.AuditEntry](ctx, c, "/quarantine", req)
}

// Release takes a test out of quarantine.
func (c *Client) Release(ctx context.Context, req settings.ReleaseRequest) (audit.AuditEntry, error) {
	return post[audit.AuditEntry](ctx, c, "/quarantine/release", req)
}

// SyncQuarantine admits, evicts and releases tests by their verdicts.
func (c *Client) SyncQuarantine(ctx context.Context, dryRun bool) (settings.QuarantineSync, error) {
	return call[settings.QuarantineSync](ctx, c, request{method: http.MethodPost, path: "/quarantine/sync", query: values("dry_run", strconv.FormatBool(dryRun))})
}

// Alias carries a test's history over a rename.
func (c *Client) Alias(ctx context.Context, req audit.AliasRequest) (audit.AuditEntry, error) {
	return post[audit.AuditEntry](ctx, c, "/aliases", req)
}

// Exclude voids a bad run.
func (c *Client) Exclude(ctx context.Context, req audit.ExclusionRequest) (audit.AuditEntry, error) {
	return post[audit.AuditEntry](ctx, c, "/exclusions", req)
}

// Policy returns the project's policy.
func (c *Client) Policy(ctx context.Context) (settings.Policy, error) {
	return call[settings.Policy](ctx, c, request{path: "/policy"})
}

// ChangePolicy edits the project's policy, which creates the project if the caller may.
// With force, it may name a default branch that has no run.
func (c *Client) ChangePolicy(ctx context.Context, reason string, force bool, edit func(*settings.Policy) error) (settings.Policy, error) {
	query := values("reason", reason)
	if force {
		query.Set("force", "true")
	}
	return patch(ctx, c, request{path: "/policy", query: query}, new(settings.DefaultPolicy()), edit)
}

// Audit lists part of the audit log, newest first.
func (c *Client) Audit(ctx context.Context, cursor string, limit int) (views.Page[audit.AuditEntry], error) {
	return call[views.Page[audit.AuditEntry]](ctx, c, request{path: "/audit", query: paging(cursor, limit)})
}
