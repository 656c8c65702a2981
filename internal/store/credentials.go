package store

import (
	"context"
	"fmt"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/access"
	"github.com/inquest-ci/inquest/internal/wire/audit"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

const tokenColumns = `t.id, t.name, t.scopes, t.project, t.member, t.created_by, t.created_at, t.expires_at, t.revoked`

func tokenFields(t *access.Token) []any {
	return []any{&t.ID, &t.Name, (*scopes)(&t.Scopes), &t.Project, &t.Member, &t.CreatedBy, (*instant)(&t.CreatedAt), (*instant)(&t.ExpiresAt), &t.Revoked}
}

// HasTokens reports whether any token was ever made.
func (s *Store) HasTokens(ctx context.Context) (has bool, err error) {
	err = s.db.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM tokens)`).Scan(&has)
	return has, err
}

// Token finds the token with a digest, and what it was given. Its ID is empty if there is none.
func (s *Store) Token(ctx context.Context, digest []byte) (t access.Token, g Grant, err error) {
	_, err = found(s.db.QueryRowContext(ctx, `
		SELECT `+tokenColumns+`, o.slug, COALESCE(m.role, '') FROM tokens t JOIN orgs o ON o.id = t.org_id
		LEFT JOIN members m ON m.org_id = t.org_id AND m.name = t.member WHERE t.digest = $1`, digest).Scan(append(tokenFields(&t), &g.Org, &g.Role)...))
	g.Project, g.Member, g.Scopes = t.Project, t.Member, t.Scopes
	return t, g, err
}

// Tokens lists part of the org's tokens.
func (o Org) Tokens(ctx context.Context, cursor string, limit int) (views.Page[access.Token], error) {
	return page(ctx, o.store.db, `SELECT `+tokenColumns+` FROM tokens t WHERE org_id = $3 AND id > $1 ORDER BY id`, tokenFields, cursor, limit, o.id)
}

// AddToken stores a token under the digest of its secret.
func (o Org) AddToken(ctx context.Context, t access.Token, digest []byte) error {
	return o.change(ctx, audit.CreateToken, describeToken(t), audit.Note{At: t.CreatedAt, Actor: t.CreatedBy}, nil, `
		INSERT INTO tokens (org_id, id, digest, name, scopes, project, member, created_by, created_at, expires_at, revoked)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, FALSE)`,
		t.ID, digest, t.Name, t.Scopes.String(), t.Project, t.Member, t.CreatedBy, t.CreatedAt.UnixMicro(), t.ExpiresAt.UnixMicro())
}

// RevokeToken ends a token.
func (o Org) RevokeToken(ctx context.Context, id string, note audit.Note) error {
	var t access.Token
	absent := flake.Errorf(flake.ErrNotFound, "the org has no such token: `inquest admin tokens list` shows their ids") // it may be a secret
	if _, err := found(o.store.db.QueryRowContext(ctx, `SELECT `+tokenColumns+` FROM tokens t WHERE org_id = $1 AND id = $2`, o.id, id).Scan(tokenFields(&t)...)); err != nil {
		return flake.During("look up the token", err)
	}
	return o.change(ctx, audit.RevokeToken, describeToken(t), note, absent, `UPDATE tokens SET revoked = TRUE WHERE org_id = $1 AND id = $2`, id)
}

func describeToken(t access.Token) string {
	limits := "in every project"
	if t.Project != "" {
		limits = "in project " + t.Project
	}
	if t.Member != "" {
		limits += " as " + t.Member
	}
	return fmt.Sprintf("%s %q, to %s %s, until %s", t.ID, t.Name, t.Scopes, limits, flake.FormatTime(t.ExpiresAt))
}

// Bindings lists part of the org's bindings that have not run out.
func (o Org) Bindings(ctx context.Context, cursor string, limit int, now time.Time) (views.Page[access.Binding], error) {
	return page(ctx, o.store.db, `SELECT id, agent, subject, member, scopes, expires_at FROM bindings WHERE org_id = $3 AND expires_at > $4 AND id > $1 ORDER BY id`,
		func(b *access.Binding) []any {
			return []any{&b.ID, &b.Agent, &b.Subject, &b.Member, (*scopes)(&b.Scopes), (*instant)(&b.ExpiresAt)}
		}, cursor, limit, o.id, now.UnixMicro())
}

// Bind stores a binding, in the place of any that the agent has for that subject.
func (o Org) Bind(ctx context.Context, b access.Binding, note audit.Note) error {
	subject := fmt.Sprintf("%s: %s for %s (%s), to %s until %s", b.ID, b.Agent, b.Member, b.Subject, b.Scopes, flake.FormatTime(b.ExpiresAt))
	return o.change(ctx, audit.BindAgent, subject, note, nil, `
		INSERT INTO bindings (org_id, id, agent, subject, member, scopes, expires_at) VALUES ($1, $2, $3, $4, $5, $6, $7)
		ON CONFLICT (agent, subject, org_id) DO UPDATE SET id = excluded.id, member = excluded.member, scopes = excluded.scopes, expires_at = excluded.expires_at`,
		b.ID, b.Agent, b.Subject, b.Member, b.Scopes.String(), b.ExpiresAt.UnixMicro())
}

// Unbind ends a binding.
func (o Org) Unbind(ctx context.Context, id string, note audit.Note) error {
	absent := flake.Errorf(flake.ErrNotFound, "the org has no binding %q: `inquest admin agents list` shows their ids", id)
	return o.change(ctx, audit.UnbindAgent, id, note, absent, `DELETE FROM bindings WHERE org_id = $1 AND id = $2`, id)
}

// AgentGrants returns an agent's bindings for a subject that have not run out.
func (s *Store) AgentGrants(ctx context.Context, agent, subject string, now time.Time) ([]Grant, error) {
	return s.grants(ctx, `
		SELECT o.slug, '', m.name, m.role, b.scopes FROM bindings b JOIN members m ON m.org_id = b.org_id AND m.name = b.member JOIN orgs o ON o.id = b.org_id
		WHERE b.agent = $1 AND b.subject = $2 AND b.expires_at > $3`, agent, subject, now.UnixMicro())
}

// Repositories lists part of those that may upload to a project of the org.
func (o Org) Repositories(ctx context.Context, project, cursor string, limit int) (views.Page[access.Repository], error) {
	return page(ctx, o.store.db, `SELECT id, project FROM repositories WHERE org_id = $3 AND project = $4 AND id > $1 ORDER BY id`,
		func(r *access.Repository) []any { return []any{&r.ID, &r.Project} }, cursor, limit, o.id, project)
}

// AllowRepository lets a repository upload to a project.
func (o Org) AllowRepository(ctx context.Context, r access.Repository, note audit.Note) error {
	return o.change(ctx, audit.AllowRepository, r.ID+" to "+r.Project, note, nil,
		`INSERT INTO repositories (org_id, id, project) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, r.ID, r.Project)
}

// RemoveRepository undoes AllowRepository.
func (o Org) RemoveRepository(ctx context.Context, r access.Repository, note audit.Note) error {
	absent := flake.Errorf(flake.ErrNotFound, "project %q does not allow repository %q: `inquest admin repositories list` shows those that it does", r.Project, r.ID)
	return o.change(ctx, audit.RemoveRepository, r.ID+" from "+r.Project, note, absent, `DELETE FROM repositories WHERE org_id = $1 AND id = $2 AND project = $3`, r.ID, r.Project)
}

// RepositoryGrants returns the projects that allow a repository.
func (s *Store) RepositoryGrants(ctx context.Context, id string) ([]Grant, error) {
	return s.grants(ctx, `SELECT o.slug, r.project, '', '', 'upload' FROM repositories r JOIN orgs o ON o.id = r.org_id WHERE r.id = $1`, id)
}
