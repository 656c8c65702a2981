// Package client calls Inquest's HTTP API, on a server or in the same process.
package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/provider"
)

// Client works on one project.
type Client struct {
	// Actor is who the audit log is to name for a change.
	Actor string
	// Org, if set, chooses among those in which the credential is good.
	Org string
	// Retrying, if set, is told of each failure after which the client waits and tries again.
	Retrying func(cause error, wait time.Duration)

	http       *http.Client
	server     *url.URL
	project    string
	credential Credential
	retries    bool
}

// Remote returns a client of the server at a URL.
func Remote(server string, credential Credential, project string) (*Client, error) {
	u, err := url.Parse(server)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, flake.Errorf(flake.ErrInvalid, "the server is not given as a URL: write it like http://127.0.0.1:8230")
	}
	// A redirect would turn an upload into a GET, or take it elsewhere.
	direct := &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return &Client{http: direct, server: u, project: project, credential: credential, retries: true}, flake.CheckProject(project)
}

// InProcess returns a client that calls the API's handler directly.
func InProcess(handler http.Handler, project string) (*Client, error) {
	return &Client{http: &http.Client{Transport: handlerTransport{handler}}, server: &url.URL{Scheme: "http", Host: "localhost"}, project: project}, flake.CheckProject(project)
}

// InProject returns a client of the same server, for a project that the server has listed.
func (c Client) InProject(org, project string) *Client {
	c.Org, c.project = org, project
	return &c
}

type request struct {
	ofOrg        bool // its path is not below the project's
	method, path string
	query        url.Values
	body         io.Reader
	header       http.Header
	key          string // the same in each try of one request
	ifMatch      string
	etag         *string // is set to the reply's
}

func call[T any](ctx context.Context, c *Client, r request) (result T, err error) {
	response, err := c.send(ctx, r)
	if err != nil {
		return result, err
	}
	defer response.Body.Close()
	if r.etag != nil {
		*r.etag = response.Header.Get("ETag")
	}
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return result, flake.Errorf(flake.ErrUnavailable, "the answer from %s was cut off (%w): try again", c.server.Redacted(), err)
	}
	if err := json.Unmarshal(body, &result); err != nil {
		return result, fmt.Errorf("the answer from %s is not Inquest's (%w): check --server", c.server.Redacted(), err)
	}
	return result, nil
}

// send returns the reply to a request, if it is a success.
func (c *Client) send(ctx context.Context, r request) (*http.Response, error) {
	if !r.ofOrg {
		r.path = "/projects/" + c.project + r.path
	}
	req, err := http.NewRequestWithContext(ctx, cmp.Or(r.method, http.MethodGet), strings.TrimSuffix(c.server.String(), "/")+"/v1"+r.path+"?"+r.query.Encode(), r.body)
	if err != nil {
		return nil, err
	}
	if r.header != nil {
		req.Header = r.header
	}
	if r.key != "" {
		req.Header.Set("Idempotency-Key", r.key)
	}
	if r.ifMatch != "" {
		req.Header.Set("If-Match", r.ifMatch)
	}
	req.Header.Set("User-Agent", "inquest/1")
	if c.Actor != "" {
		req.Header.Set("Inquest-Actor", c.Actor)
	}
	if c.Org != "" {
		req.Header.Set("Inquest-Org", c.Org)
	}
	if token, err := c.bearer(ctx); err != nil {
		return nil, err
	} else if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}

	response, err := c.http.Do(req)
	if failure, ok := errors.AsType[*url.Error](err); ok { // it would print the whole URL
		return nil, flake.Errorf(flake.ErrUnavailable, "no answer from %s (%w): check --server, and that `inquest serve` is running", c.server.Redacted(), failure.Err)
	} else if err != nil {
		return nil, err
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		defer response.Body.Close()
		return nil, c.problem(response)
	}
	return response, nil
}

// callJSON is call with a value for the body.
func callJSON[T any](ctx context.Context, c *Client, r request, value any) (result T, err error) {
	body, err := json.Marshal(value)
	if err != nil {
		return result, err
	}
	r.body, r.header = bytes.NewReader(body), http.Header{"Content-Type": {"application/json"}}
	return call[T](ctx, c, r)
}

func post[T any](ctx context.Context, c *Client, path string, value any) (T, error) {
	return callJSON[T](ctx, c, request{method: http.MethodPost, path: path}, value)
}

// kinds are the errors that a caller can act on, by status. Every 5xx counts as 500,
// since proxies have many ways to say that a server is down.
var kinds = map[int]error{
	http.StatusBadRequest: flake.ErrInvalid, http.StatusNotFound: flake.ErrNotFound, http.StatusRequestEntityTooLarge: flake.ErrTooLarge, http.StatusPreconditionFailed: flake.ErrStale,
	http.StatusRequestTimeout: flake.ErrUnavailable, http.StatusTooManyRequests: flake.ErrUnavailable, http.StatusInternalServerError: flake.ErrUnavailable,
}

// Refusal is an error that the API answered with.
type Refusal struct {
	Status int
	error
	retryAfter time.Duration
}

// problem turns an error reply back into an error of its kind.
func (c *Client) problem(response *http.Response) error {
	err := &Refusal{response.StatusCode, c.words(response), provider.RetryAfter(response.Header)}
	if kind, ok := kinds[min(response.StatusCode, http.StatusInternalServerError)]; ok {
		return flake.Errorf(kind, "%w", err)
	}
	return err
}

// words returns an error with the server's own words.
func (c *Client) words(response *http.Response) error {
	var problem struct {
		Detail string
		Errors []struct{ Location, Message string }
	}
	const longest = 1 << 20
	if json.NewDecoder(io.LimitReader(response.Body, longest)).Decode(&problem) != nil || problem.Detail == "" {
		return fmt.Errorf("%s answered %q, and not as Inquest does: check --server", c.server.Redacted(), response.Status)
	}
	message := []string{problem.Detail}
	for _, e := range problem.Errors {
		message = append(message, e.Location+": "+e.Message)
	}
	return errors.New(strings.Join(message, "; "))
}
