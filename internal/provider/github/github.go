// Package github reads workflow runs and their artifacts, forks repositories, and writes
// pull requests, issues and comments. It has no way to merge one.
package github

import (
	"cmp"
	"context"
	"errors"
	"net/http"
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
	// callerWaits leaves the wait for a secondary limit to the caller, unless GitHub says how long it is.
	callerWaits bool
}

// New returns a client. It calls nothing.
func New(s provider.Settings, granted string) (*Client, error) {
	caller := provider.NewCaller("GitHub", s, "https://api.github.com", 2*time.Minute)
	api, err := github.NewClient(github.WithHTTPClient(provider.NewHTTPClient(followMoves{})), github.WithAuthToken(s.Key),
		github.WithURLs(&caller.URL, nil), github.WithUserAgent(provider.UserAgent), github.WithDisableRateLimitCheck())
	if err != nil {
		return nil, flake.Errorf(flake.ErrInvalid, "GITHUB_API_URL is no URL: write it like https://github.example.com/api/v3")
	}
	return &Client{caller: caller, api: api, granted: granted}, nil
}

// Token is for git.
func (c *Client) Token() string { return c.caller.Key }

// call repeats what may pass, and words a failure with what GitHub said of it.
func call[T any](ctx context.Context, c *Client, doing string, try func(context.Context) (T, *github.Response, error)) (T, error) {
	status, said, refusals, limit := 0, "", 0, rateLimit{}
	result, err := provider.Call(ctx, c.caller, func(ctx context.Context) (T, error) {
		result, reply, err := try(ctx)
		limit = limitOf(reply, err)
		if _, accepted := errors.AsType[*github.AcceptedError](err); err == nil || accepted {
			return result, nil
		} else if reply == nil || reply.Response == nil {
			return result, err
		}
		status = reply.StatusCode
		e := provider.StatusError(status, reply.Header, "")
		provider.OnlyStatus(e, status)
		if refusal, ok := errors.AsType[*github.ErrorResponse](err); ok {
			said = ": " + flake.Clip(c.caller.Scrub(refusal.Message), 200)
		}
		if limit.hourly {
			e.Transient, e.Wait, said = true, limit.asked, ": the rate limit is used up"
		} else if limit.secondary {
			refusals++
			e.Transient, e.Wait = limit.asked > 0 || !c.callerWaits, cmp.Or(limit.asked, LimitWait(refusals))
		}
		return result, e
	})
	switch {
	case err == nil || ctx.Err() != nil:
		return result, err
	case limit.secondary:
		return result, flake.Errorf(flake.ErrConflict, "cannot %s: %w: %w", doing, err, ErrSecondaryLimit)
	case status == http.StatusNotFound:
		return result, flake.Errorf(flake.ErrNotFound, "cannot %s: %w%s; check the name, and that GITHUB_TOKEN may see it", doing, err, said)
	default:
		return result, flake.Errorf(flake.ErrConflict, "cannot %s: %w%s", doing, err, said)
	}
}

// refused reports whether GitHub answered with a status, other than for a rate limit.
func refused(err error, status int) bool {
	refusal, ok := errors.AsType[*github.ErrorResponse](err)
	return ok && refusal.Response.StatusCode == status && limitOf(&github.Response{Response: refusal.Response}, err) == rateLimit{}
}
