package console

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"

	"golang.org/x/term"

	"github.com/inquest-ci/inquest/internal/wire/quote"
)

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

// WritesMarkdown reports whether that is the format that was asked for.
func (c *Console) WritesMarkdown() bool { return c.format == "md" }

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
		return WriteFile(c.outFile, write)
	}
	draft := c.outFile + "." + rand.Text()[:8] + ".part"
	defer os.Remove(draft)
	if err := WriteFile(draft, write); err != nil {
		return err
	}
	return os.Rename(draft, c.outFile)
}

// WriteFile creates or replaces a file with what write produces.
func WriteFile(path string, write func(io.Writer) error) error {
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
	_, _ = fmt.Fprintln(c.Err, c.forLog(quote.Printable(message))) // there is nowhere else to say so
}

func (c *Console) isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && c.Getenv("TERM") != "dumb"
}
