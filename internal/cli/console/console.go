// Package console is what all commands share: the global flags, the way to the
// API, and output. Results go to standard output; progress and warnings go to
// standard error.
package console

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/flake"
)

// Console is a command's surroundings.
type Console struct {
	In       io.Reader
	Out, Err io.Writer
	Getenv   func(string) string
	// OpenLocal opens the data folder, for when no server is given.
	OpenLocal func(context.Context) (Local, error)

	// The global flags.
	Data, Server, Project string
	format, outFile       string
}

// Local is the API in this process.
type Local interface {
	Handler() http.Handler
	Close(context.Context) error
}

// Bind adds the global flags to the root command.
func (c *Console) Bind(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringVar(&c.Data, "data", cmp.Or(c.Getenv("INQUEST_DATA"), ".inquest"), "the data `folder` (INQUEST_DATA)")
	flags.StringVar(&c.Server, "server", "", "use the server at this `URL`, not the data folder (INQUEST_SERVER, with INQUEST_TOKEN)")
	flags.StringVar(&c.Project, "project", cmp.Or(c.Getenv("INQUEST_PROJECT"), flake.DefaultProject), "the project's `name` (INQUEST_PROJECT)")
	flags.StringVar(&c.format, "format", "text", "text, json or md")
	flags.StringVar(&c.outFile, "out", "", "write the result to a `file`")

	root.PersistentPreRunE = func(*cobra.Command, []string) error {
		if !flags.Changed("server") && !flags.Changed("data") { // a flag outranks a variable
			c.Server = c.Getenv("INQUEST_SERVER")
		}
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
func (c *Console) WithClient(ctx context.Context, fn func(*client.Client) error) error {
	if c.Server != "" {
		api, err := client.Remote(c.Server, c.Getenv("INQUEST_TOKEN"), c.Project)
		if err != nil {
			return err
		}
		return fn(api)
	}
	local, err := c.OpenLocal(ctx)
	if err != nil {
		return err
	}
	api, err := client.InProcess(local.Handler(), c.Project)
	if err == nil {
		err = fn(api)
	}
	return errors.Join(err, local.Close(ctx))
}

// Show writes a command's result: the value as JSON, or else what draw makes of it.
func (c *Console) Show(value any, draw func(*Page)) error {
	var out bytes.Buffer
	if c.format == "json" {
		encoder := json.NewEncoder(&out)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(value); err != nil {
			return err
		}
	} else {
		page := &Page{out: &out, markdown: c.format == "md"}
		if c.outFile == "" && !page.markdown && c.isTerminal(c.Out) {
			page.colour = c.Getenv("NO_COLOR") == ""
			page.width, _, _ = term.GetSize(int(c.Out.(*os.File).Fd())) // 0 if unknown
		}
		draw(page)
	}
	if c.outFile != "" {
		return os.WriteFile(c.outFile, out.Bytes(), 0o666)
	}
	_, err := out.WriteTo(c.Out)
	return err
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
	_, _ = fmt.Fprintln(c.Err, printable(message)) // there is nowhere else to say so
}

func (c *Console) isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && c.Getenv("TERM") != "dumb"
}

// TimeFlag is a flag that holds a time. Without a zone it is in UTC.
type TimeFlag struct {
	*time.Time
	// EndOfDay makes a date alone mean its last moment, not its first.
	EndOfDay bool
}

// Set parses the flag's value.
func (f TimeFlag) Set(text string) error {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", "2006-01-02 15:04:05 -0700", "2006-01-02 15:04:05Z07:00", time.DateTime, "2006-01-02 15:04", time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil {
			if *f.Time = t; layout == time.DateOnly && f.EndOfDay {
				*f.Time = t.AddDate(0, 0, 1).Add(-time.Microsecond)
			}
			return nil
		}
	}
	return errors.New("write it like 2026-01-31 or 2026-01-31T14:00:00Z")
}

func (TimeFlag) String() string { return "" }

// Type names the value in the help.
func (TimeFlag) Type() string { return "time" }
