package github

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/google/go-github/v93/github"

	"github.com/inquest-ci/inquest/internal/flake"
)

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

// Pull is the state of a pull request.
type Pull struct {
	// Head is empty if it is closed, or there is no such pull request.
	Head  string
	Files []string
}

// Pull reads a pull request, with as many of its changed files as GitHub lists.
func (d Desk) Pull(ctx context.Context, number int) (Pull, error) {
	pull, err := call(ctx, d.Client, fmt.Sprintf("read pull request %d of %s", number, d), func(ctx context.Context) (p Pull, _ *github.Response, _ error) {
		found, reply, err := d.api.PullRequests.Get(ctx, d.owner, d.name, number)
		if err != nil || found.GetState() != "open" {
			return p, reply, err
		}
		p.Head = found.GetHead().GetSHA()
		_, reply, err = find(func(page github.ListOptions) ([]*github.CommitFile, *github.Response, error) {
			return d.api.PullRequests.ListFiles(ctx, d.owner, d.name, number, &page)
		}, func(f *github.CommitFile) bool { p.Files = append(p.Files, f.GetFilename()); return false })
		return p, reply, err
	})
	if errors.Is(err, flake.ErrNotFound) { // unless it is the repository that cannot be seen
		_, err = d.Repository(ctx, d.String())
	}
	return pull, err
}
