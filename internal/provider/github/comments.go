package github

import (
	"context"
	"fmt"
	"strings"

	"github.com/google/go-github/v93/github"
)

// Comment makes our one comment with a key say something. Unless create is set, it only
// changes one that exists. It returns the comment's URL if it has written.
func (d Desk) Comment(ctx context.Context, number int, key, body string, create bool) (string, error) {
	request, tried := github.IssueCommentRequest{Body: marked(key, body)}, false
	written, err := call(ctx, d.Client, fmt.Sprintf("comment on pull request %d of %s", number, d), func(ctx context.Context) (*github.IssueComment, *github.Response, error) {
		// Looked for at each try, since one that seemed to fail may have written it.
		ours, reply, err := find(func(page github.ListOptions) ([]*github.IssueComment, *github.Response, error) {
			return d.api.Issues.ListComments(ctx, d.owner, d.name, number, &github.IssueListCommentsOptions{ListOptions: page})
		}, func(c *github.IssueComment) bool { return d.wrote(c.User, c.GetBody(), key) })
		same := strings.TrimSpace(ours.GetBody()) == strings.TrimSpace(request.Body)
		switch {
		case same && tried:
			return ours, reply, nil
		case err != nil || same || ours == nil && !create:
			return nil, reply, err
		}
		if tried = true; ours == nil {
			return d.api.Issues.CreateComment(ctx, d.owner, d.name, number, request)
		}
		return d.api.Issues.UpdateComment(ctx, d.owner, d.name, ours.GetID(), request)
	})
	return written.GetHTMLURL(), err
}
