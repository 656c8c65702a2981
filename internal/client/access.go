package client

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/access"
	"github.com/inquest-ci/inquest/internal/wire/audit"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// Credential is how a client proves who it is.
type Credential struct {
	Token string
	// Without a token, these get one from GitHub Actions for each request, as it lasts only minutes.
	ActionsURL, ActionsToken string
}

func (c *Client) bearer(ctx context.Context) (string, error) {
	if c.credential.Token != "" || c.credential.ActionsURL == "" {
		return strings.TrimSpace(c.credential.Token), nil
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	unavailable := flake.Errorf(flake.ErrUnavailable, "GitHub Actions gave this job no token for %s: run it again, or set INQUEST_TOKEN", c.server.Redacted())
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.credential.ActionsURL+"&audience="+url.QueryEscape(strings.TrimRight(c.server.String(), "/")), nil)
	if err != nil {
		return "", unavailable
	}
	request.Header.Set("Authorization", "Bearer "+c.credential.ActionsToken)
	reply, err := c.http.Do(request)
	if err != nil {
		return "", unavailable
	}
	defer reply.Body.Close()
	var token struct{ Value string }
	if json.NewDecoder(reply.Body).Decode(&token) != nil || token.Value == "" {
		return "", unavailable
	}
	return token.Value, nil
}

// WhoAmI says whom the server takes the client for.
func (c *Client) WhoAmI(ctx context.Context) (access.Caller, error) {
	return call[access.Caller](ctx, c, request{ofOrg: true, path: "/whoami"})
}

// OrgAudit lists part of the org's own log, newest first.
func (c *Client) OrgAudit(ctx context.Context, cursor string, limit int) (views.Page[audit.AuditEntry], error) {
	return call[views.Page[audit.AuditEntry]](ctx, c, request{ofOrg: true, path: "/audit", query: paging(cursor, limit)})
}

// Collection is a list of T that admins keep. Adding an In to it gives an Out.
type Collection[T, In, Out any] struct {
	path  string
	ofOrg bool
}

// The collections.
var (
	Orgs         = Collection[access.Named, access.OrgRequest, access.NewOrg]{"/orgs", true}
	Projects     = Collection[access.Named, access.Named, access.Named]{"/projects", true}
	Members      = Collection[access.Member, access.Member, access.Member]{"/members", true}
	Tokens       = Collection[access.Token, access.TokenRequest, access.NewToken]{"/tokens", true}
	Agents       = Collection[access.Binding, access.Binding, access.Binding]{"/agents", true}
	Repositories = Collection[access.Repository, access.Repository, access.Repository]{"/repositories", false}
)

// List returns every page as one.
func (l Collection[T, In, Out]) List(ctx context.Context, c *Client) (views.Page[T], error) {
	all := views.Page[T]{Items: []T{}}
	for {
		page, err := call[views.Page[T]](ctx, c, request{ofOrg: l.ofOrg, path: l.path, query: paging(all.NextCursor, 1000)})
		if all.Items, all.NextCursor = append(all.Items, page.Items...), page.NextCursor; err != nil || page.NextCursor == "" {
			return all, err
		}
	}
}

// Add adds an item.
func (l Collection[T, In, Out]) Add(ctx context.Context, c *Client, item In) (Out, error) {
	return callJSON[Out](ctx, c, request{ofOrg: l.ofOrg, method: http.MethodPost, path: l.path}, item)
}

// Remove ends the item with an id.
func (l Collection[T, In, Out]) Remove(ctx context.Context, c *Client, id string) error {
	response, err := c.send(ctx, request{ofOrg: l.ofOrg, method: http.MethodDelete, path: l.path + "/" + segment(id)})
	if err != nil {
		return err
	}
	return response.Body.Close()
}
