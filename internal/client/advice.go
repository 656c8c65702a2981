package client

import (
	"context"
	"fmt"
	"io"
	"net/http"

	"github.com/inquest-ci/inquest/internal/wire/settings"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// AIPolicy returns the org's AI policy.
func (c *Client) AIPolicy(ctx context.Context) (settings.AIPolicy, error) {
	return call[settings.AIPolicy](ctx, c, request{ofOrg: true, path: "/ai-policy"})
}

// ChangeAIPolicy edits the org's AI policy.
func (c *Client) ChangeAIPolicy(ctx context.Context, reason string, edit func(*settings.AIPolicy) error) (settings.AIPolicy, error) {
	return patch(ctx, c, request{ofOrg: true, path: "/ai-policy", query: values("reason", reason)}, nil, edit)
}

// Audio returns an investigation's counts, read aloud as an MP3.
func (c *Client) Audio(ctx context.Context, id string) ([]byte, error) {
	return c.download(ctx, "audio", request{method: http.MethodPost, path: "/investigations/" + segment(id) + "/audio"})
}

// Capture returns a captured page.
func (c *Client) Capture(ctx context.Context, sha256 string) ([]byte, error) {
	return c.download(ctx, "page", request{path: "/captures/" + segment(sha256)})
}

// Providers says which providers are on for the org.
func (c *Client) Providers(ctx context.Context) ([]settings.ProviderState, error) {
	page, err := call[views.Page[settings.ProviderState]](ctx, c, request{ofOrg: true, path: "/providers"})
	return page.Items, err
}

func (c *Client) download(ctx context.Context, what string, r request) ([]byte, error) {
	response, err := c.send(ctx, r)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	file, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, fmt.Errorf("the %s was cut off (%w): ask again", what, err)
	}
	return file, nil
}
