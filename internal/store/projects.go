package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Project is a project that exists. Every read and write goes through one, which
// is what keeps tenants apart.
type Project struct {
	flake.ProjectRef
	Policy flake.Policy
	store  *Store
	id     int64
}

// Project finds a project, and brings its signatures up to date if they are of
// an older version.
func (s *Store) Project(ctx context.Context, ref flake.ProjectRef) (Project, error) {
	if err := errors.Join(flake.CheckProject(ref.Project), flake.CheckLabel("org", ref.Org)); err != nil {
		return Project{}, err
	}
	p := Project{ProjectRef: ref, Policy: flake.DefaultPolicy(), store: s}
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
func (p Project) ChangePolicy(ctx context.Context, edit func(*flake.Policy) error, act flake.Act) (flake.Policy, error) {
	policy := flake.DefaultPolicy()
	err := p.write(ctx, "change the policy", func(t *tx) error {
		old, err := editJSON(ctx, t, "projects", "policy", p.id, &policy, edit)
		if old == nil || err != nil {
			return err
		}
		_, err = t.audit(ctx, flake.SetPolicy, policy.Since(*old), act)
		return err
	})
	return policy, err
}

// DefaultBranch returns the configured branch, else main or master, else the
// one with the most runs. Pull requests and merge queues have no say, and runs
// without a branch count as one.
func (p Project) DefaultBranch(ctx context.Context) (string, error) {
	if p.Policy.DefaultBranch != "" {
		return p.Policy.DefaultBranch, nil
	}
	const runs = `SELECT branch FROM runs WHERE project_id = $1 AND pull_request = '' AND `
	for _, query := range []string{
		runs + `branch = 'main' LIMIT 1`,
		runs + `branch = 'master' LIMIT 1`,
		runs + `target_branch = '' AND branch NOT LIKE '%:%' GROUP BY branch ORDER BY COUNT(*) DESC, MIN(id) LIMIT 1`, // a colon marks a fork's, or none
	} {
		var branch string
		if ok, err := found(p.store.db.QueryRowContext(ctx, query, p.id).Scan(&branch)); ok || err != nil {
			return branch, err
		}
	}
	return "", nil
}

// write runs fn as the project's only writer. An error that is not the caller's
// own doing gets the operation's name.
func (p Project) write(ctx context.Context, operation string, fn func(*tx) error) error {
	err := p.store.write(ctx, p.id, func(t *tx) error {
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
