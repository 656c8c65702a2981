package client

import (
	"context"
	"net/http"
	"strconv"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Quarantine lists the quarantined tests.
func (c *Client) Quarantine(ctx context.Context) (flake.Quarantine, error) {
	return call[flake.Quarantine](ctx, c, request{path: "/quarantine"})
}

// AddToQuarantine lets the gate excuse a test until a time.
func (c *Client) AddToQuarantine(ctx context.Context, req flake.QuarantineRequest) (flake.AuditEntry, error) {
	return post[flake.AuditEntry](ctx, c, "/quarantine", req)
}

// Release takes a test out of quarantine.
func (c *Client) Release(ctx context.Context, req flake.ReleaseRequest) (flake.AuditEntry, error) {
	return post[flake.AuditEntry](ctx, c, "/quarantine/release", req)
}

// SyncQuarantine admits, evicts and releases tests by their verdicts.
func (c *Client) SyncQuarantine(ctx context.Context, dryRun bool) (flake.QuarantineSync, error) {
	return call[flake.QuarantineSync](ctx, c, request{method: http.MethodPost, path: "/quarantine/sync", query: values("dry_run", strconv.FormatBool(dryRun))})
}

// Alias carries a test's history over a rename.
func (c *Client) Alias(ctx context.Context, req flake.AliasRequest) (flake.AuditEntry, error) {
	return post[flake.AuditEntry](ctx, c, "/aliases", req)
}

// Exclude voids a bad run.
func (c *Client) Exclude(ctx context.Context, req flake.ExclusionRequest) (flake.AuditEntry, error) {
	return post[flake.AuditEntry](ctx, c, "/exclusions", req)
}

// Policy returns the project's policy.
func (c *Client) Policy(ctx context.Context) (flake.Policy, error) {
	return call[flake.Policy](ctx, c, request{path: "/policy"})
}

// ChangePolicy edits the project's policy, which creates the project if the caller may.
// With force, it may name a default branch that has no run.
func (c *Client) ChangePolicy(ctx context.Context, reason string, force bool, edit func(*flake.Policy) error) (flake.Policy, error) {
	query := values("reason", reason)
	if force {
		query.Set("force", "true")
	}
	return patch(ctx, c, request{path: "/policy", query: query}, new(flake.DefaultPolicy()), edit)
}

// Audit lists part of the audit log, newest first.
func (c *Client) Audit(ctx context.Context, cursor string, limit int) (flake.Page[flake.AuditEntry], error) {
	return call[flake.Page[flake.AuditEntry]](ctx, c, request{path: "/audit", query: paging(cursor, limit)})
}
