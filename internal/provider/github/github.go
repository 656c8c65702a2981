// Package github forks repositories, and writes pull requests, issues and comments. It has no way to merge one.
package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/google/go-github/v93/github"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/provider"
)

// Client acts as the owner of a token.
type Client struct {
	caller provider.Caller
	api    *github.Client
	// granted is the repository of the Actions job, if any, whose token this is.
	// GitHub reports no permissions for such a token.
	granted string
}

// New returns a client. It calls nothing.
func New(s provider.Settings, granted string) (*Client, error) {
	caller := provider.NewCaller("GitHub", s, "https://api.github.com", 2*time.Minute)
	api, err := github.NewClient(github.WithHTTPClient(provider.NewHTTPClient(nil)), github.WithAuthToken(s.Key),
		github.WithURLs(&caller.URL, nil), github.WithUserAgent("inquest/1"), github.WithDisableRateLimitCheck())
	if err != nil {
		return nil, flake.Errorf(flake.ErrInvalid, "GITHUB_API_URL is no URL: write it like https://github.example.com/api/v3")
	}
	return &Client{caller, api, granted}, nil
}

// Token is for git.
func (c *Client) Token() string { return c.caller.Key }

// call repeats what may pass, and words a failure with what GitHub said of it.
func call[T any](ctx context.Context, c *Client, doing string, try func(context.Context) (T, *github.Response, error)) (T, error) {
	status, said := 0, ""
	result, err := provider.Call(ctx, c.caller, func(ctx context.Context) (T, error) {
		result, reply, err := try(ctx)
		if _, accepted := errors.AsType[*github.AcceptedError](err); err == nil || accepted {
			return result, nil
		} else if reply == nil || reply.Response == nil {
			return result, err
		}
		status = reply.StatusCode
		e := provider.StatusError(status, reply.Header, "")
		e.What, _, _ = strings.Cut(e.What, " (")
		if refusal, ok := errors.AsType[*github.ErrorResponse](err); ok {
			if said = ": " + flake.Clip(c.caller.Scrub(refusal.Message), 200); isLimit(refusal) {
				e.Transient, e.Wait = true, cmp.Or(e.Wait, time.Minute)
			}
		} else if limit, ok := errors.AsType[*github.RateLimitError](err); ok {
			e.Transient, e.Wait, said = true, time.Until(limit.Rate.Reset.Time), ": the rate limit is used up"
		} else if _, ok := errors.AsType[*github.AbuseRateLimitError](err); ok {
			if e.Transient = true; e.Wait == 0 {
				e.Wait = time.Minute
			}
		}
		return result, e
	})
	switch {
	case err == nil || ctx.Err() != nil:
		return result, err
	case status == http.StatusNotFound:
		return result, flake.Errorf(flake.ErrNotFound, "cannot %s: %w%s; check the name, and that GITHUB_TOKEN may see it", doing, err, said)
	default:
		return result, flake.Errorf(flake.ErrConflict, "cannot %s: %w%s", doing, err, said)
	}
}

// Repository is one on GitHub.
type Repository struct {
	Owner, Name, CloneURL, DefaultBranch string
	// Own means that the token's owner may push to it.
	Own bool
}

func (r Repository) String() string { return r.Owner + "/" + r.Name }

var fullName = regexp.MustCompile(`^([\w-]+)/(\.*[\w-][\w.-]*)$`)

// Repository finds OWNER/REPO.
func (c *Client) Repository(ctx context.Context, name string) (Repository, error) {
	parts := fullName.FindStringSubmatch(name)
	if parts == nil {
		return Repository{}, flake.Errorf(flake.ErrInvalid, "%q is not a repository's name: write it as OWNER/REPO", name)
	}
	found, err := call(ctx, c, "find "+name, func(ctx context.Context) (*github.Repository, *github.Response, error) {
		return c.api.Repositories.Get(ctx, parts[1], parts[2])
	})
	return Repository{parts[1], parts[2], found.GetCloneURL(), found.GetDefaultBranch(), found.GetPermissions().GetPush() || strings.EqualFold(name, c.granted)}, err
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
		select {
		case <-ctx.Done():
			return r, ctx.Err()
		case <-time.After(time.Second):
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

// PullRequest asks to merge one of a repository's branches into another.
type PullRequest struct {
	Head, Base, Title string
	// Text is shown as code, so that nothing in it can be a mention or a link.
	Text string
	// Issue, if set, is one that it fixes, as OWNER/REPO#NUMBER.
	Issue string
	Draft bool
}

// Open opens a pull request unless its branch has one that is open, and returns its URL.
func (c *Client) Open(ctx context.Context, r Repository, p PullRequest) (string, error) {
	const longest = 60_000
	fence := "```"
	for strings.Contains(p.Text, fence) {
		fence += "`"
	}
	body := fmt.Sprintf("Inquest reproduced this flake, patched it and checked the patch. It never merges.\n\n%stext\n%s\n%[1]s\n", fence, flake.Clip(p.Text, longest))
	if p.Issue != "" {
		body += "\nFixes " + p.Issue + "\n"
	}
	opened, err := call(ctx, c, "open a pull request on "+r.String(), func(ctx context.Context) (*github.PullRequest, *github.Response, error) {
		// Looked for at each try, since one that seemed to fail may have opened it.
		open, reply, err := c.api.PullRequests.List(ctx, r.Owner, r.Name, &github.PullRequestListOptions{State: "open", Head: r.Owner + ":" + p.Head})
		if err != nil {
			return nil, reply, err
		} else if len(open) > 0 {
			return open[0], reply, nil
		}
		return c.api.PullRequests.Create(ctx, r.Owner, r.Name, github.CreatePullRequest{Title: &p.Title, Head: p.Head, Base: p.Base, Body: &body, Draft: &p.Draft})
	})
	if address, parseErr := url.Parse(opened.GetHTMLURL()); err == nil && (parseErr != nil || address.Host == "") {
		err = flake.Errorf(flake.ErrConflict, "GitHub gave the pull request no URL: look for it on %s", r)
	}
	return opened.GetHTMLURL(), err
}
