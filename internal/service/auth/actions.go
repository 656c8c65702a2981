package auth

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/access"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// jobClaims are what GitHub Actions says of a job.
type jobClaims struct {
	RepositoryID json.Number `json:"repository_id"`
	Repository   string      `json:"repository"`
	Run          json.Number `json:"run_id"`
	Attempt      json.Number `json:"run_attempt"`
	Event        string      `json:"event_name"`
	Ref          string      `json:"ref"`
	HeadRef      string      `json:"head_ref"`
	BaseRef      string      `json:"base_ref"`
	Commit       string      `json:"sha"`
}

func (s *Service) byJob(ctx context.Context, c Credentials) (access.Caller, error) {
	var claims jobClaims
	if err := s.actions.verify(ctx, c.Bearer, s.config.PublicURL, onlyRS256, &claims); err != nil {
		return access.Caller{}, err
	}
	if claims.Run == "" || claims.Ref == "" {
		return access.Caller{}, flake.Errorf(flake.ErrUnknownCaller, "the token names no run or no ref: get it from within a GitHub Actions job")
	}
	// Any repository can ask for our audience, and a name can pass to another owner.
	grants, err := s.store.RepositoryGrants(ctx, claims.RepositoryID.String())
	if err == nil && len(grants) == 0 {
		err = flake.Errorf(flake.ErrForbidden, "no project allows %s: have an admin run `inquest admin repositories allow %s`", claims.Repository, claims.RepositoryID)
	}
	if err != nil {
		return access.Caller{}, err
	}
	grant, err := c.choose(grants)
	return access.Caller{Name: fmt.Sprintf("run %s of %s", claims.Run, claims.Repository), Org: grant.Org, Project: grant.Project, Scopes: grant.Scopes, Job: claims.origin()}, err
}

func (c jobClaims) origin() *flake.Origin {
	attempt, _ := c.Attempt.Int64() // zero means the first
	o := &flake.Origin{Run: flake.Run{ID: c.Run.String(), Commit: c.Commit, Branch: c.Ref}, Attempt: attempt}
	branch, isBranch := strings.CutPrefix(c.Ref, "refs/heads/")
	switch pull, isPull := strings.CutPrefix(c.Ref, "refs/pull/"); {
	case isPull:
		o.Run.PullRequest, _, _ = strings.Cut(pull, "/")
		o.Run.Branch, o.Run.TargetBranch = cmp.Or(c.HeadRef, c.Ref), strings.TrimPrefix(c.BaseRef, "refs/heads/")
	case !flake.TestsItsRef(c.Event):
		o.Run.Branch, o.Run.Commit = flake.EventTopic(c.Event, o.Run.ID), ""
	case isBranch: // a tag keeps its whole ref, as it may be named like the default branch
		o.Run.Branch = branch
	}
	return o
}

// Repositories lists part of those whose jobs may upload to a project.
func (s *Service) Repositories(ctx context.Context, by access.Caller, project, cursor string, limit int) (views.Page[access.Repository], error) {
	if err := s.checkProject(ctx, by.Org, project); err != nil {
		return views.Page[access.Repository]{}, err
	}
	return inOrg(ctx, s, by, func(org store.Org) (views.Page[access.Repository], error) {
		return org.Repositories(ctx, project, cursor, limit)
	})
}

var repositoryID = lazy.Compile(`^[1-9]\d{0,18}$`)

// AllowRepository lets a repository's jobs upload to a project with no secret.
func (s *Service) AllowRepository(ctx context.Context, by access.Caller, r access.Repository) (access.Repository, error) {
	if !repositoryID.MatchString(r.ID) {
		return r, flake.Errorf(flake.ErrInvalid, "%.100q is not a repository's id: get its number with `gh api repos/OWNER/REPO --jq .id`", r.ID)
	}
	if err := s.checkProject(ctx, by.Org, r.Project); err != nil {
		return r, err
	}
	return inOrg(ctx, s, by, func(org store.Org) (access.Repository, error) { return r, org.AllowRepository(ctx, r, s.act(by)) })
}

// RemoveRepository undoes AllowRepository.
func (s *Service) RemoveRepository(ctx context.Context, by access.Caller, r access.Repository) error {
	org, err := s.store.Org(ctx, by.Org)
	if err := cmp.Or(err, flake.CheckProject(r.Project), flake.CheckLabel("id", r.ID)); err != nil {
		return err
	}
	return org.RemoveRepository(ctx, r, s.act(by))
}
