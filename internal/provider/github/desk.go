package github

import (
	"context"
	"net/http"
	"strings"

	"github.com/google/go-github/v93/github"
)

// Desk writes issues and comments in one repository.
type Desk struct {
	*Client
	owner, name string
	// login is the token's owner's. It is empty for an app's token, which cannot ask.
	login string
}

// Desk returns the desk for OWNER/REPO. Its calls fail at once with ErrSecondaryLimit, so that their
// caller can make the waits grow from one try of a write to the next.
func (c *Client) Desk(ctx context.Context, repository string) (Desk, error) {
	owner, name, _ := strings.Cut(repository, "/")
	c = new(*c)
	c.callerWaits = true
	me, err := call(ctx, c, "find whose the token is", func(ctx context.Context) (*github.User, *github.Response, error) {
		me, reply, err := c.api.Users.Get(ctx, "")
		if refused(err, http.StatusForbidden) {
			err = nil
		}
		return me, reply, err
	})
	return Desk{c, owner, name, me.GetLogin()}, err
}

// marked starts a body with a hidden key, by which it is found again.
func marked(key, body string) string { return "<!-- inquest " + key + " -->\n" + body }

// wrote reports whether a body is ours with that key. Anyone can copy a key, so the author must match too.
func (d Desk) wrote(author *github.User, body, key string) bool {
	return strings.HasPrefix(body, strings.TrimSpace(marked(key, ""))) && (author.GetLogin() == d.login || d.login == "" && author.GetType() == "Bot")
}

// find pages through a list until it has an item that is wanted.
func find[T any](list func(github.ListOptions) ([]*T, *github.Response, error), wanted func(*T) bool) (*T, *github.Response, error) {
	for page := 1; ; {
		items, reply, err := list(github.ListOptions{Page: page, PerPage: fullPage})
		for _, item := range items {
			if wanted(item) {
				return item, reply, nil
			}
		}
		if err != nil || reply.NextPage <= page {
			return nil, reply, err
		}
		page = reply.NextPage
	}
}

func (d Desk) String() string { return d.owner + "/" + d.name }
