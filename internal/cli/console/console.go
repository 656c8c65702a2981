// Package console is what all commands share: the global flags, the way to the
// API, and output. Results go to standard output; progress and warnings go to
// standard error.
package console

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/markdown"
)

// Console is a command's surroundings.
type Console struct {
	In       io.Reader
	Out, Err io.Writer
	Getenv   func(string) string
	// OpenLocal opens the data folder, for when no server is given. It is nil in
	// a program that has no database.
	OpenLocal func(context.Context) (Local, error)

	// Secret is set by a command whose result is for its user's eyes only.
	Secret bool
	// NoLinks is set by a command whose text goes to a log that makes links of URLs.
	NoLinks bool

	// The global flags.
	Data, Server, Org, Project string
	format, outFile            string
	// strayToken is whether there is a token, and nothing says where the data is.
	strayToken bool
}

// Local is the API in this process.
type Local interface {
	Handler() http.Handler
	Close(context.Context) error
}

// bind adds the global flags to the root command.
func (c *Console) bind(root *cobra.Command) {
	flags := root.PersistentFlags()
	if c.OpenLocal != nil {
		flags.StringVar(&c.Data, "data", cmp.Or(c.Getenv("INQUEST_DATA"), ".inquest"), "the data `folder`, used if there is no server (INQUEST_DATA)")
	}
	flags.StringVar(&c.Server, "server", "", "use the server at this `URL` (INQUEST_SERVER, with INQUEST_TOKEN)")
	flags.StringVar(&c.Org, "org", c.Getenv("INQUEST_ORG"), "the org's `name`, if the credential does not settle it (INQUEST_ORG)")
	flags.StringVar(&c.Project, "project", cmp.Or(c.Getenv("INQUEST_PROJECT"), flake.DefaultProject), "the project's `name` (INQUEST_PROJECT)")
	flags.StringVar(&c.format, "format", "text", "text, json or md")
	flags.StringVar(&c.outFile, "out", "", "write the result to a `file`")

	root.PersistentPreRunE = func(*cobra.Command, []string) error {
		if !flags.Changed("server") && !flags.Changed("data") { // a flag outranks a variable
			c.Server = c.Getenv("INQUEST_SERVER")
		}
		c.strayToken = c.Getenv("INQUEST_TOKEN") != "" && !flags.Changed("data") && c.Server+c.Getenv("INQUEST_DATABASE_URL") == ""
		if !slices.Contains([]string{"text", "json", "md"}, c.format) {
			return fmt.Errorf("unknown --format %q: use text, json or md", c.format)
		}
		if c.outFile == "" {
			return nil
		}
		// Found out now, not after the work is done.
		if info, err := os.Stat(c.outFile); err == nil && info.IsDir() {
			return fmt.Errorf("--out %s is a folder: name a file", c.outFile)
		}
		if _, err := os.Stat(filepath.Dir(c.outFile)); err != nil {
			return fmt.Errorf("--out %s cannot be written (%w): create its folder first", c.outFile, err)
		}
		return nil
	}
}

// WithClient calls fn with a client of the server, or else of the data folder.
func (c *Console) WithClient(ctx context.Context, fn func(*client.Client) error) (err error) {
	if c.Server == "" && c.OpenLocal == nil {
		return errors.New("there is no server: set INQUEST_SERVER or give --server; to use a data folder instead, run `inquest`")
	}
	if c.strayToken {
		c.Warn("INQUEST_TOKEN is set and INQUEST_SERVER is not, so this uses the data folder " + c.Data + " and no server")
	}
	var local Local
	if c.Server == "" {
		if local, err = c.OpenLocal(ctx); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, local.Close(ctx)) }()
	}
	api, err := c.Client(local, c.Project)
	if err != nil {
		return err
	}
	return fn(api)
}

// Client returns one of a project on the server, or if none is given on local.
func (c *Console) Client(local Local, project string) (api *client.Client, err error) {
	if c.Server != "" {
		api, err = client.Remote(c.Server, client.Credential{
			Token: c.Getenv("INQUEST_TOKEN"), ActionsURL: c.Getenv("ACTIONS_ID_TOKEN_REQUEST_URL"), ActionsToken: c.Getenv("ACTIONS_ID_TOKEN_REQUEST_TOKEN"),
		}, project)
	} else {
		api, err = client.InProcess(local.Handler(), project)
	}
	if err == nil {
		api.Actor, api.Org = c.Actor(), c.Org
		api.Retrying = func(cause error, wait time.Duration) {
			c.Notice(fmt.Sprintf("inquest: trying again in %s: %s", wait.Round(100*time.Millisecond), cause))
		}
	}
	return api, err
}

// Actor is who the audit log is to name: whoever started the CI job, or is logged in.
func (c *Console) Actor() string {
	for _, variable := range []string{"INQUEST_ACTOR", "GITHUB_ACTOR", "GITLAB_USER_LOGIN", "BUILDKITE_BUILD_CREATOR", "CIRCLE_USERNAME", "BUILD_REQUESTEDFOR", "USER", "USERNAME"} {
		if name := c.Getenv(variable); name != "" && flake.CheckLabel(variable, name) == nil {
			return name
		}
	}
	if account, err := user.Current(); err == nil {
		return account.Username
	}
	return "cli"
}

// The exit codes other than 0.
const (
	ExitNo     = 1 // the answer is no
	ExitFailed = 2 // bad usage or input, or the job could not be done
)

// Exit is the error by which a command that has said all it has to sets its exit code.
type Exit int

func (e Exit) Error() string { return fmt.Sprintf("exit code %d", int(e)) }

// Passthrough is where the standard output of a command that Inquest runs should
// go: to its own, unless a program is to read the result from there.
func (c *Console) Passthrough() io.Writer {
	if c.format != "text" && c.outFile == "" {
		return c.Err
	}
	return c.Out
}

// WritesToTerminal reports whether a result would go to a terminal.
func (c *Console) WritesToTerminal() bool { return c.outFile == "" && c.isTerminal(c.Out) }

// Interactive reports whether standard input is a terminal.
func (c *Console) Interactive() bool {
	file, ok := c.In.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Show writes a command's result: the value as JSON, or else what draw makes of it.
func (c *Console) Show(value any, draw func(*Page)) error {
	if c.format == "json" {
		return c.ShowJSON(value)
	}
	if c.format == "md" {
		return c.Write([]byte(Markdown(draw)))
	}
	page := &Page{out: new(bytes.Buffer)}
	if c.WritesToTerminal() {
		page.colour = c.Getenv("NO_COLOR") == ""
		page.width, _, _ = term.GetSize(int(c.Out.(*os.File).Fd())) // 0 if unknown
	}
	draw(page)
	return c.Write([]byte(c.forLog(page.out.String())))
}

// Markdown returns what draw makes, as Markdown.
func Markdown(draw func(*Page)) string {
	page := &Page{out: new(bytes.Buffer), markdown: true}
	draw(page)
	return withoutCommands(page.out.String())
}

// ShowJSON writes a command's result as JSON, whatever the format.
func (c *Console) ShowJSON(value any) error {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	return c.Write(jsonWithoutCommands(out.Bytes()))
}

// Write writes a command's result as it is.
func (c *Console) Write(result []byte) error {
	if c.outFile != "" {
		mode := os.FileMode(0o666)
		if c.Secret {
			mode = 0o600
		}
		return os.WriteFile(c.outFile, result, mode)
	}
	_, err := c.Out.Write(result)
	return err
}

// Stream has write produce a result of any size. If that fails, no file is left or replaced.
func (c *Console) Stream(write func(io.Writer) error) error {
	if info, err := os.Lstat(c.outFile); c.outFile == "" {
		return write(c.Out)
	} else if err == nil && !info.Mode().IsRegular() { // a device or a link must stay one
		return writeFile(c.outFile, write)
	}
	draft := c.outFile + "." + rand.Text()[:8] + ".part"
	defer os.Remove(draft)
	if err := writeFile(draft, write); err != nil {
		return err
	}
	return os.Rename(draft, c.outFile)
}

func writeFile(path string, write func(io.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}

// Logger writes to standard error: as text on a terminal, and otherwise as JSON.
func (c *Console) Logger() (*slog.Logger, error) {
	var level slog.Level
	if text := c.Getenv("INQUEST_LOG_LEVEL"); text != "" && level.UnmarshalText([]byte(text)) != nil {
		return nil, fmt.Errorf("INQUEST_LOG_LEVEL is %q: give debug, info, warn or error", text)
	}
	options := &slog.HandlerOptions{Level: level}
	if c.isTerminal(c.Err) {
		return slog.New(slog.NewTextHandler(c.Err, options)), nil
	}
	return slog.New(slog.NewJSONHandler(jsonLog{c.Err}, options)), nil
}

// Warn writes warnings to standard error.
func (c *Console) Warn(warnings ...string) {
	for _, warning := range warnings {
		c.Notice("warning: " + warning)
	}
}

// Notice writes a message to standard error.
func (c *Console) Notice(message string) {
	if c.isTerminal(c.Err) {
		_, _ = io.WriteString(c.Err, "\r\x1b[K") // over any progress bar
	}
	_, _ = fmt.Fprintln(c.Err, c.forLog(markdown.Printable(message))) // there is nowhere else to say so
}

func (c *Console) isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && c.Getenv("TERM") != "dumb"
}
