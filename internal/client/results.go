package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// File is a report to send. It is opened only when its turn comes, and again for each
// try of a server, so it must then give the same bytes.
type File struct {
	Name string
	Open func() (io.ReadCloser, error)
}

// Ingest streams reports as one upload.
func (c *Client) Ingest(ctx context.Context, o flake.Origin, files []File) (flake.Receipt, error) {
	query := values("run", o.Run.ID, "commit", o.Run.Commit, "head_commit", o.Run.HeadCommit, "branch", o.Run.Branch,
		"pull_request", o.Run.PullRequest, "target_branch", o.Run.TargetBranch, "author", o.Run.Author, "link", o.Run.Link,
		"started_at", timeValue(o.Run.StartedAt), "dirty", strconv.FormatBool(o.Run.Dirty),
		"attempt", strconv.FormatInt(max(o.Attempt, 1), 10), "job", o.Job, "shard", o.Shard, "env", o.Env, "component", o.Component)
	if o.Imported {
		query.Set("imported", "true")
	}
	var warnings []string
	if len(o.Packages) > 0 { // they only advise, so the results go without them if need be
		if saved, err := c.SaveSources(ctx, flake.Sources{Packages: o.Packages}); err != nil {
			warnings = append(warnings, "the packages were not stored: "+err.Error())
		} else {
			query.Add("tag", saved.Tag)
		}
	}
	for name, value := range o.Tags {
		query.Add("tag", name+"="+value)
	}
	receipt, err := c.upload(ctx, request{path: "/uploads", query: query}, files) // its content is its key
	receipt.Warnings = append(receipt.Warnings, warnings...)
	return receipt, err
}

func (c *Client) upload(ctx context.Context, r request, files []File) (flake.Receipt, error) {
	return retry(ctx, c, func() (flake.Receipt, error) { return c.uploadOnce(ctx, r, files) })
}

func (c *Client) uploadOnce(ctx context.Context, r request, files []File) (flake.Receipt, error) {
	body, sink := io.Pipe()
	defer body.Close()
	defer context.AfterFunc(ctx, func() { sink.CloseWithError(ctx.Err()) })() // standard input may never end
	form := multipart.NewWriter(sink)
	unreadable := make(chan error, 1)
	go func() {
		err := writeFiles(form, files)
		if err != nil && !errors.Is(err, io.ErrClosedPipe) {
			unreadable <- err
		}
		sink.CloseWithError(err)
	}()

	r.method, r.body, r.header = http.MethodPost, body, http.Header{"Content-Type": {form.FormDataContentType()}}
	receipt, err := call[flake.Receipt](ctx, c, r)
	select {
	case err = <-unreadable: // the cause of whatever the server said
	default:
	}
	return receipt, err
}

func writeFiles(form *multipart.Writer, files []File) error {
	for _, file := range files {
		disposition := mime.FormatMediaType("form-data", map[string]string{"name": "report", "filename": file.Name})
		part, err := form.CreatePart(textproto.MIMEHeader{"Content-Disposition": {disposition}})
		if err != nil {
			return err
		}
		content, err := file.Open()
		if err != nil {
			return err
		}
		_, err = io.Copy(part, content)
		if err = errors.Join(err, content.Close()); err != nil {
			return err
		}
	}
	return form.Close()
}

// Import streams a history file.
func (c *Client) Import(ctx context.Context, name string, history io.Reader) (flake.ImportReceipt, error) {
	return call[flake.ImportReceipt](ctx, c, request{
		method: http.MethodPost, path: "/imports", query: values("name", name), body: history, header: http.Header{"Content-Type": {"text/csv"}},
	})
}

// Export streams the project's history file, or only what a pull request's gate needs.
func (c *Client) Export(ctx context.Context, w io.Writer, forGate bool) error {
	response, err := c.send(ctx, request{path: "/history", query: values("for_gate", strconv.FormatBool(forGate))})
	if err == nil && forGate && response.Header.Get(flake.ForGateHeader) == "" {
		_ = response.Body.Close() // nothing is read
		return flake.Errorf(flake.ErrInvalid, "the server is too old to leave failure text out of an export: upgrade it first")
	}
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if _, err := io.Copy(w, response.Body); err != nil {
		return fmt.Errorf("the history was cut off (%w): export it again", err)
	}
	return nil
}

// View is where and when tests are judged from. Its zero value is the default
// branch, as of the newest result.
type View struct {
	AsOf   time.Time
	Branch string
	// Focus is for reports and lists.
	flake.Focus
}

func (v View) values() url.Values {
	return merge(values("as_of", timeValue(v.AsOf), "branch", v.Branch), focusValues(v.Focus))
}

func focusValues(f flake.Focus) url.Values {
	query := values("owner", f.Owner, "component", f.Component)
	if f.Days != 0 {
		query.Set("days", strconv.Itoa(f.Days))
	}
	return query
}

// Report judges the project's tests: those that need attention, or all.
func (c *Client) Report(ctx context.Context, view View, all bool) (views.Report, error) {
	return call[views.Report](ctx, c, request{path: "/report", query: merge(view.values(), values("all", strconv.FormatBool(all)))})
}

// Explain tells all that is known of one test, and may have a model asked for causes.
func (c *Client) Explain(ctx context.Context, test string, view View) (views.Explanation, error) {
	return call[views.Explanation](ctx, c, request{method: http.MethodPost, path: "/tests/" + segment(test) + "/explain", query: view.values()})
}

// values builds a query from names and values, leaving out the empty ones.
func values(pairs ...string) url.Values {
	query := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			query.Set(pairs[i], pairs[i+1])
		}
	}
	return query
}

func paging(cursor string, limit int) url.Values {
	return values("cursor", cursor, "limit", strconv.Itoa(limit))
}

func timeValue(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339Nano)
}

// segment escapes any text as one segment of a path, even "..".
func segment(text string) string { return strings.ReplaceAll(url.PathEscape(text), ".", "%2E") }

// IngestFile stores one report on disk.
func (c *Client) IngestFile(ctx context.Context, origin flake.Origin, path string) error {
	_, err := c.Ingest(ctx, origin, []File{{Name: filepath.Base(path), Open: func() (io.ReadCloser, error) { return os.Open(path) }}})
	return err
}

// SaveSources stores commits, or a job's packages.
func (c *Client) SaveSources(ctx context.Context, s flake.Sources) (flake.SourcesReceipt, error) {
	r := request{method: http.MethodPost, path: "/sources"}
	return retry(ctx, c, func() (flake.SourcesReceipt, error) { return callJSON[flake.SourcesReceipt](ctx, c, r, s) })
}
