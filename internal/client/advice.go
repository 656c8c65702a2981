package client

import (
	"context"
	"fmt"
	"io"
	"net/http"

	"github.com/inquest-ci/inquest/internal/flake"
)

// AIPolicy returns the org's AI policy.
func (c *Client) AIPolicy(ctx context.Context) (flake.AIPolicy, error) {
	return call[flake.AIPolicy](ctx, c, request{ofOrg: true, path: "/ai-policy"})
}

// SetAIPolicy replaces the org's AI policy.
func (c *Client) SetAIPolicy(ctx context.Context, policy flake.AIPolicy, reason string) (flake.AIPolicy, error) {
	return callJSON[flake.AIPolicy](ctx, c, request{ofOrg: true, method: http.MethodPut, path: "/ai-policy", query: values("reason", reason)}, policy)
}

// Audio returns an investigation's counts, read aloud as an MP3.
func (c *Client) Audio(ctx context.Context, id string) ([]byte, error) {
	response, err := c.send(ctx, request{method: http.MethodPost, path: "/investigations/" + segment(id) + "/audio"})
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	audio, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, fmt.Errorf("the audio was cut off (%w): ask again", err)
	}
	return audio, nil
}
