package client

import (
	"context"
	"crypto/rand"
	"net/http"
	"strconv"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// Gate asks whether a job or a whole run may pass.
func (c *Client) Gate(ctx context.Context, req flake.GateRequest) (flake.Answer, error) {
	r := request{method: http.MethodPost, path: "/gate", key: rand.Text()}
	return retry(ctx, c, func() (flake.Answer, error) { return callJSON[flake.Answer](ctx, c, r, req) })
}

// Begin records that a job has started its tests. It tries once, as the tests are waiting.
func (c *Client) Begin(ctx context.Context, b flake.Beginning) error {
	_, err := callJSON[flake.Beginning](ctx, c, request{method: http.MethodPost, path: "/beginnings"}, b)
	return err
}

// Rerun streams the reports of one more attempt of some of an upload's failed tests.
func (c *Client) Rerun(ctx context.Context, of flake.RerunOf, files []File) (flake.Receipt, error) {
	query := values("run", of.Run, "upload", strconv.FormatInt(of.Upload, 10))
	query["test"] = of.Tests
	return c.upload(ctx, request{path: "/reruns", query: query, key: rand.Text()}, files)
}

// Answers lists what the gate has said of a run, oldest first.
func (c *Client) Answers(ctx context.Context, run string) ([]flake.Answer, error) {
	list, err := call[views.Page[flake.Answer]](ctx, c, request{path: "/gate", query: values("run", run)})
	return list.Items, err
}
