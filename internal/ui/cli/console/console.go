// Package console is what all commands share: the global flags, the way to the
// API, and output. Results go to standard output; progress and warnings go to
// standard error.
package console

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/flake"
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

var formats = []string{"text", "json", "md"}

// Local is the API in this process.
type Local interface {
	Handler() http.Handler
	Close(context.Context) error
}

// Bind gives a whole tree of commands the global flags, and shell completion.
func (c *Console) Bind(root *cobra.Command) {
	root.Version = Version()
	root.Flags().Bool("version", false, "print the version") // or cobra would take -v for it
	root.SetOut(c.Out)
	root.SetErr(c.Err)
	flags := root.PersistentFlags()
	if c.OpenLocal != nil {
		flags.StringVar(&c.Data, "data", cmp.Or(c.Getenv("INQUEST_DATA"), ".inquest"), "the data `folder`, used if there is no server (INQUEST_DATA)")
	}
	flags.StringVar(&c.Server, "server", "", "use the server at this `URL` (INQUEST_SERVER, with INQUEST_TOKEN)")
	flags.StringVar(&c.Org, "org", c.Getenv("INQUEST_ORG"), "the org's `name`, if the credential does not settle it (INQUEST_ORG)")
	flags.StringVar(&c.Project, "project", cmp.Or(c.Getenv("INQUEST_PROJECT"), flake.DefaultProject), "the project's `name` (INQUEST_PROJECT)")
	flags.StringVar(&c.format, "format", "text", "text, json or md")
	flags.StringVar(&c.outFile, "out", "", "write the result to a `file`")

	Offer(root, "format", formats...)
	addCompletion(root)
	root.PersistentPreRunE = func(*cobra.Command, []string) error {
		if !flags.Changed("server") && !flags.Changed("data") { // a flag outranks a variable
			c.Server = c.Getenv("INQUEST_SERVER")
		}
		c.strayToken = c.Getenv("INQUEST_TOKEN") != "" && !flags.Changed("data") && c.Server+c.Getenv("INQUEST_DATABASE_URL") == ""
		if !slices.Contains(formats, c.format) {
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
