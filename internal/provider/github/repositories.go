package github

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/google/go-github/v93/github"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
	"github.com/inquest-ci/inquest/internal/provider"
)

// Repository is one on GitHub.
type Repository struct {
	Owner, Name, CloneURL, DefaultBranch string
	// Own means that the token's owner may push to it.
	Own bool
}

func (r Repository) String() string { return r.Owner + "/" + r.Name }

var fullName = lazy.Compile(`^[\w-]+/\.*[\w-][\w.-]*$`)

// IsName reports whether a text could be a repository's OWNER/REPO.
func IsName(text string) bool { return fullName.MatchString(text) }

// named returns a repository of which only OWNER/REPO is known.
func named(name string) (r Repository, err error) {
	if !IsName(name) {
		return r, flake.Errorf(flake.ErrInvalid, "%q is not a repository's name: write it as OWNER/REPO", name)
	}
	r.Owner, r.Name, _ = strings.Cut(name, "/")
	return r, nil
}

// Repository finds OWNER/REPO. One that has been renamed or transferred comes with its present name.
func (c *Client) Repository(ctx context.Context, name string) (Repository, error) {
	r, err := named(name)
	if err != nil {
		return r, err
	}
	found, err := call(ctx, c, "find "+name, func(ctx context.Context) (*github.Repository, *github.Response, error) {
		return c.api.Repositories.Get(ctx, r.Owner, r.Name)
	})
	if present, unnamed := named(found.GetFullName()); unnamed == nil {
		r = present
	}
	return Repository{r.Owner, r.Name, found.GetCloneURL(), found.GetDefaultBranch(), found.GetPermissions().GetPush() || strings.EqualFold(r.String(), c.granted)}, err
}

// Own returns a repository if it is the user's own, and otherwise their fork of it,
// made if need be.
func (c *Client) Own(ctx context.Context, name string) (Repository, error) {
	r, err := c.Repository(ctx, name)
	if err != nil || r.Own {
		return r, err
	}
	fork, err := call(ctx, c, "fork "+name, func(ctx context.Context) (*github.Repository, *github.Response, error) {
		return c.api.Repositories.CreateFork(ctx, r.Owner, r.Name, github.CreateForkRequest{})
	})
	if err != nil {
		return r, err
	}
	// A new fork takes a while to get its branches.
	for deadline := time.Now().Add(5 * time.Minute); ; {
		ready := false
		if r, err = c.Repository(ctx, fork.GetFullName()); err == nil {
			ready, err = c.Has(ctx, r, r.DefaultBranch, r.DefaultBranch)
		}
		if ready || err != nil && !errors.Is(err, flake.ErrNotFound) {
			return r, err
		} else if time.Now().After(deadline) {
			return r, flake.Errorf(flake.ErrUnavailable, "GitHub is still making the fork %s: try again later", fork.GetFullName())
		}
		if err := provider.Pause(ctx, time.Second); err != nil {
			return r, err
		}
	}
}

// Has reports whether a commit is on one of a repository's branches.
func (c *Client) Has(ctx context.Context, r Repository, branch, commit string) (bool, error) {
	comparison, err := call(ctx, c, "compare with "+r.String(), func(ctx context.Context) (*github.CommitsComparison, *github.Response, error) {
		return c.api.Repositories.CompareCommits(ctx, r.Owner, r.Name, branch, commit, &github.ListOptions{PerPage: 1})
	})
	if errors.Is(err, flake.ErrNotFound) {
		return false, nil
	}
	return comparison.GetStatus() == "identical" || comparison.GetStatus() == "behind", err
}
