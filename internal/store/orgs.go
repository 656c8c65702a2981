package store

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/access"
	"github.com/inquest-ci/inquest/internal/wire/audit"
	"github.com/inquest-ci/inquest/internal/wire/settings"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// Org is an org that exists.
type Org struct {
	AIPolicy settings.AIPolicy
	store    *Store
	id       int64
}

// Org finds an org.
func (s *Store) Org(ctx context.Context, name string) (Org, error) {
	o := Org{AIPolicy: settings.DefaultAIPolicy(), store: s}
	var policy []byte
	ok, err := found(s.db.QueryRowContext(ctx, `SELECT id, ai_policy FROM orgs WHERE slug = $1`, name).Scan(&o.id, &policy))
	switch {
	case err != nil:
		return Org{}, fmt.Errorf("find org %s: %w", name, err)
	case !ok:
		return Org{}, flake.Errorf(flake.ErrNotFound, "there is no org %q: check the name", name)
	}
	return o, json.Unmarshal(policy, &o.AIPolicy)
}

// write runs fn as the org's only writer of what is not any one project's.
func (o Org) write(ctx context.Context, operation string, fn func(*tx) error) error {
	err := o.store.write(ctx, 0, func(t *tx) error {
		if o.store.postgres {
			if _, err := t.ExecContext(ctx, `SELECT FROM orgs WHERE id = $1 FOR NO KEY UPDATE`, o.id); err != nil {
				return err
			}
		}
		return fn(t)
	})
	if err != nil && !flake.Permanent(err) {
		return flake.During(operation, err)
	}
	return err
}

// change runs a statement whose $1 is the org, and audits it. If it affects no row,
// it returns unchanged instead.
func (o Org) change(ctx context.Context, action audit.Action, subject string, note audit.Note, unchanged error, statement string, args ...any) error {
	return o.write(ctx, string(action), func(t *tx) error {
		switch ok, err := changed(t.ExecContext(ctx, statement, append([]any{o.id}, args...)...)); {
		case err != nil:
			return err
		case !ok:
			return unchanged
		}
		return o.audit(ctx, t, action, subject, note)
	})
}

func namedFields(n *access.Named) []any { return []any{&n.Name} }

// Orgs lists part of the orgs.
func (s *Store) Orgs(ctx context.Context, cursor string, limit int) (views.Page[access.Named], error) {
	return page(ctx, s.db, `SELECT slug FROM orgs WHERE slug > $1 ORDER BY slug`, namedFields, cursor, limit)
}

// EnsureOrg finds an org, creating it if need be, and reports whether it did.
func (s *Store) EnsureOrg(ctx context.Context, name string) (o Org, created bool, err error) {
	err = s.write(ctx, 0, func(t *tx) error {
		created, err = changed(t.ExecContext(ctx, `INSERT INTO orgs (slug) VALUES ($1) ON CONFLICT DO NOTHING`, name))
		return err
	})
	if err == nil {
		o, err = s.Org(ctx, name)
	}
	return o, created, err
}

// Projects lists part of the org's projects.
func (o Org) Projects(ctx context.Context, cursor string, limit int) (views.Page[access.Named], error) {
	return page(ctx, o.store.db, `SELECT slug FROM projects WHERE org_id = $3 AND slug > $1 ORDER BY slug`, namedFields, cursor, limit, o.id)
}

// AddProject creates a project, unless it exists.
func (o Org) AddProject(ctx context.Context, name string, note audit.Note) error {
	return o.change(ctx, audit.CreateProject, name, note, nil,
		`INSERT INTO projects (org_id, slug, signature_version) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, name, o.store.signatureVersion)
}

// ChangeAIPolicy edits the org's newest AI policy. A change goes in the audit log of each
// of its projects, and in its own.
func (o Org) ChangeAIPolicy(ctx context.Context, edit func(*settings.AIPolicy) error, note audit.Note) (settings.AIPolicy, error) {
	policy := settings.DefaultAIPolicy()
	err := o.write(ctx, "change the AI policy", func(t *tx) error {
		if old, err := editJSON(ctx, t, "orgs", "ai_policy", o.id, &policy, edit); old == nil || err != nil {
			return err
		}
		query := `SELECT id FROM projects WHERE org_id = $1 ORDER BY id`
		if o.store.postgres {
			query += ` FOR NO KEY UPDATE`
		}
		var projects []int64
		var id int64
		if err := each(ctx, t, query, []any{o.id}, []any{&id}, func() error { projects = append(projects, id); return nil }); err != nil {
			return err
		}
		for _, t.project = range projects {
			if _, err := t.audit(ctx, audit.SetAIPolicy, policy.String(), note); err != nil {
				return err
			}
		}
		return o.audit(ctx, t, audit.SetAIPolicy, policy.String(), note)
	})
	return policy, err
}
