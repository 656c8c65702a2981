package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/rules"
	"github.com/inquest-ci/inquest/internal/wire/audit"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

// Project is a project that exists. Every read and write goes through one, which
// is what keeps tenants apart.
type Project struct {
	flake.ProjectRef
	Policy settings.Policy
	store  *Store
	id     int64
	bulk   *sql.DB // if set, writes go through it
}

// Project finds a project, and brings its signatures up to date if they are of
// an older version.
func (s *Store) Project(ctx context.Context, ref flake.ProjectRef) (Project, error) {
	if err := errors.Join(flake.CheckProject(ref.Project), flake.CheckLabel("org", ref.Org)); err != nil {
		return Project{}, err
	}
	p := Project{ProjectRef: ref, Policy: settings.DefaultPolicy(), store: s}
	var policy []byte
	var version int64
	ok, err := found(s.db.QueryRowContext(ctx, `
		SELECT p.id, p.policy, p.signature_version FROM projects p JOIN orgs o ON o.id = p.org_id
		WHERE o.slug = $1 AND p.slug = $2`, ref.Org, ref.Project).Scan(&p.id, &policy, &version))
	switch {
	case err != nil:
		return Project{}, fmt.Errorf("find project %s: %w", ref.Project, err)
	case !ok:
		if _, err := s.Org(ctx, ref.Org); err != nil {
			return Project{}, err
		}
		return Project{}, flake.Errorf(flake.ErrNotFound, "there is no project %q: check the name, or create it by sending it a report", ref.Project)
	case version > s.signatureVersion:
		return Project{}, usedByNewer(ref.Project)
	case version < s.signatureVersion:
		ctx := context.WithoutCancel(ctx) // or a large project would start again with every request that times out
		if err := s.upgrade(ctx, p.id); err != nil {
			return Project{}, fmt.Errorf("upgrade the project %s: %w", ref.Project, err)
		}
		return s.Project(ctx, ref) // its policy may have changed
	}
	return p, json.Unmarshal(policy, &p.Policy)
}

// Reload returns the project with its newest policy.
func (p Project) Reload(ctx context.Context) (Project, error) {
	return p.store.Project(ctx, p.ProjectRef)
}

// UpgradeProjects does for every project what its first use would.
func (s *Store) UpgradeProjects(ctx context.Context) error {
	refs, err := s.AllProjects(ctx)
	for i := 0; err == nil && i < len(refs); i++ {
		_, err = s.Project(ctx, refs[i])
	}
	return err
}

func usedByNewer(project string) error {
	return flake.Errorf(flake.ErrConflict, "project %q was last used by a newer Inquest: upgrade this one", project)
}

// EnsureProject finds a project, creating it in its org if need be.
func (s *Store) EnsureProject(ctx context.Context, ref flake.ProjectRef) (Project, error) {
	if p, err := s.Project(ctx, ref); !errors.Is(err, flake.ErrNotFound) {
		return p, err
	}
	err := s.write(ctx, 0, func(t *tx) error {
		_, err := t.ExecContext(ctx, `
			INSERT INTO projects (org_id, slug, signature_version) SELECT id, $2, $3 FROM orgs WHERE slug = $1
			ON CONFLICT DO NOTHING`, ref.Org, ref.Project, s.signatureVersion)
		return err
	})
	if err != nil {
		return Project{}, fmt.Errorf("create project %s: %w", ref.Project, err)
	}
	return s.Project(ctx, ref)
}

// ChangePolicy edits the project's newest policy, and audits any change.
func (p Project) ChangePolicy(ctx context.Context, edit func(*settings.Policy) error, note audit.Note) (settings.Policy, error) {
	policy := settings.DefaultPolicy()
	err := p.write(ctx, "change the policy", func(t *tx) error {
		old, err := editJSON(ctx, t, "projects", "policy", p.id, &policy, edit)
		if old == nil || err != nil {
			return err
		}
		_, err = t.audit(ctx, audit.SetPolicy, policy.Since(*old), note)
		return err
	})
	return policy, err
}

// DefaultBranch returns the configured branch, or else the one that the rules find.
func (p Project) DefaultBranch(ctx context.Context) (branch string, err error) {
	if p.Policy.DefaultBranch != "" {
		return p.Policy.DefaultBranch, nil
	}
	has := func(name string) bool {
		ok, unread := found(p.store.db.QueryRowContext(ctx,
			`SELECT 1 FROM runs WHERE project_id = $1 AND pull_request = '' AND branch = $2 LIMIT 1`, p.id, name).Scan(new(int)))
		err = errors.Join(err, unread)
		return ok
	}
	branch = rules.DefaultBranch(has, func(yield func(flake.Run, int) bool) {
		var run flake.Run
		count, more := 0, true
		err = errors.Join(err, each(ctx, p.store.db, `
			SELECT branch, pull_request, target_branch, COUNT(*) FROM runs WHERE project_id = $1 GROUP BY 1, 2, 3 ORDER BY MIN(id)`,
			[]any{p.id}, []any{&run.Branch, &run.PullRequest, &run.TargetBranch, &count}, func() error { more = more && yield(run, count); return nil }))
	})
	return branch, err
}

// write runs fn as the project's only writer. An error that is not the caller's
// own doing gets the operation's name.
func (p Project) write(ctx context.Context, operation string, fn func(*tx) error) error {
	err := p.store.writeThrough(ctx, cmp.Or(p.bulk, p.store.db), p.id, func(t *tx) error {
		if err := t.store.checkKeys(ctx, t); err != nil {
			return err
		}
		return fn(t)
	})
	if err != nil && !flake.Permanent(err) && !errors.Is(err, flake.ErrUnavailable) {
		return flake.During(operation, err)
	}
	return err
}
