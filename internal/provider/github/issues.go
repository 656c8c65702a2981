package github

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/google/go-github/v93/github"
)

// Issue is one on GitHub.
type Issue struct {
	Number int
	URL    string
	// ClosedAt is zero while it is open.
	ClosedAt time.Time
	// Abandoned means that it was closed as not planned, or as a duplicate.
	Abandoned bool
}

func issueOf(i *github.Issue) Issue {
	issue := Issue{Number: i.GetNumber(), URL: i.GetHTMLURL()}
	if i.GetState() == "closed" {
		issue.ClosedAt, issue.Abandoned = i.GetClosedAt().Time, i.GetStateReason() == "not_planned" || i.GetStateReason() == "duplicate"
	}
	return issue
}

// Draft is what an issue says.
type Draft struct {
	// Key tells it from every other.
	Key, Title, Body string
}

// File opens an issue, unless an earlier try since some time has. Owners that GitHub cannot assign are left out.
func (d Desk) File(ctx context.Context, draft Draft, owners []string, since time.Time) (Issue, error) {
	const mostAssignees = 10
	request := github.CreateIssueRequest{Title: draft.Title, Body: new(marked(draft.Key, draft.Body))}
	for _, owner := range owners {
		if !strings.Contains(owner, "/") && len(request.Assignees) < mostAssignees { // a team can only be mentioned
			request.Assignees = append(request.Assignees, owner)
		}
	}
	filed, err := call(ctx, d.Client, "file an issue on "+d.String(), func(ctx context.Context) (*github.Issue, *github.Response, error) {
		filed, reply, err := d.findIssue(ctx, draft.Key, since)
		if filed != nil || err != nil {
			return filed, reply, err
		}
		if filed, reply, err = d.api.Issues.Create(ctx, d.owner, d.name, request); refused(err, http.StatusUnprocessableEntity) && request.Assignees != nil {
			request.Assignees = nil
			return d.api.Issues.Create(ctx, d.owner, d.name, request)
		}
		return filed, reply, err
	})
	return issueOf(filed), err
}

// Filed returns the issue with a key that File has opened since some time. Its number is 0 if there is none.
func (d Desk) Filed(ctx context.Context, key string, since time.Time) (Issue, error) {
	filed, err := call(ctx, d.Client, "look for an issue on "+d.String(), func(ctx context.Context) (*github.Issue, *github.Response, error) {
		return d.findIssue(ctx, key, since)
	})
	return issueOf(filed), err
}

func (d Desk) findIssue(ctx context.Context, key string, since time.Time) (*github.Issue, *github.Response, error) {
	const clockSkew = time.Hour
	return find(func(page github.ListOptions) ([]*github.Issue, *github.Response, error) {
		return d.api.Issues.ListByRepo(ctx, d.owner, d.name, &github.IssueListByRepoOptions{State: "all", Creator: d.login, Since: since.Add(-clockSkew), ListOptions: page})
	}, func(i *github.Issue) bool { return d.wrote(i.User, i.GetBody(), key) })
}

// Issue reads an issue. One that has been deleted or moved elsewhere counts as abandoned.
func (d Desk) Issue(ctx context.Context, number int) (Issue, error) {
	return call(ctx, d.Client, fmt.Sprintf("read issue %d of %s", number, d), func(ctx context.Context) (Issue, *github.Response, error) {
		issue, reply, err := d.api.Issues.Get(ctx, d.owner, d.name, number)
		gone := err != nil && reply != nil && (reply.StatusCode == http.StatusGone || reply.StatusCode == http.StatusMovedPermanently)
		moved := err == nil && !strings.HasSuffix(reply.Request.URL.Path, fmt.Sprintf("/repos/%s/issues/%d", d, number))
		if !gone && !moved {
			return issueOf(issue), reply, err
		}
		// It may only have moved along with its repository.
		repository, reply, err := d.api.Repositories.Get(ctx, d.owner, d.name)
		if moved && strings.EqualFold(issue.GetRepositoryURL(), repository.GetURL()) {
			return issueOf(issue), reply, err
		}
		return Issue{Number: number, ClosedAt: time.Now(), Abandoned: true}, reply, err
	})
}

// Rewrite replaces what an issue says, and unless state is empty makes it open or closed.
func (d Desk) Rewrite(ctx context.Context, number int, draft Draft, state string) error {
	request := github.UpdateIssueRequest{Title: &draft.Title, Body: new(marked(draft.Key, draft.Body))}
	if state != "" {
		request.State = &state
	}
	_, err := call(ctx, d.Client, fmt.Sprintf("change issue %d of %s", number, d), func(ctx context.Context) (*github.Issue, *github.Response, error) {
		return d.api.Issues.Update(ctx, d.owner, d.name, number, request)
	})
	return err
}
