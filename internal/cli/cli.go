// Package cli is the inquest command. Commands that read or add project data go
// through the HTTP API, on a server or in this process, so the two cannot drift.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/inquest-ci/inquest/internal/app"
	"github.com/inquest-ci/inquest/internal/cli/ci"
	"github.com/inquest-ci/inquest/internal/cli/console"
	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/rules"
)

// Run runs one command and returns its exit code.
func Run(ctx context.Context, args []string, in io.Reader, out, errOut io.Writer, getenv func(string) string) int {
	c := &console.Console{In: in, Out: out, Err: errOut, Getenv: getenv}
	c.OpenLocal = func(ctx context.Context) (console.Local, error) { return openApp(ctx, c) }

	root := &cobra.Command{
		Use:     "inquest",
		Short:   "Tell whether a failed CI test is real or flaky, with the evidence",
		Example: "  inquest demo\n  inquest ingest junit.xml && inquest report",
	}
	root.AddCommand(
		demoCommand(c), ci.Ingest(c), ci.Gate(c), importCommand(c), exportHistoryCommand(c), reportCommand(c), explainCommand(c),
		investigateCommand(c), investigationsCommand(c), huntCommand(c), fixCommand(c), repairsCommand(c), backtestCommand(c),
		quarantineCommand(c), testsCommand(c), runsCommand(c), policyCommand(c), actionsCommand(c), auditCommand(c),
		adminCommand(c), whoAmICommand(c), doctorCommand(c), evalCommand(c), versionCommand(c),
		serveCommand(c), workerCommand(c), migrateCommand(c), backupCommand(c), restoreCommand(c),
		watchCommand(c), mcpCommand(c),
	)
	return c.Run(ctx, root, args)
}

func openApp(ctx context.Context, c *console.Console) (*app.App, error) {
	return app.Open(ctx, appConfig(c))
}

func appConfig(c *console.Console) app.Config {
	return app.Config{DataDir: c.Data, Getenv: c.Getenv, Notice: c.Notice}
}

func withApp(ctx context.Context, config app.Config, fn func(*app.App) error) error {
	a, err := app.Open(ctx, config)
	if err != nil {
		return err
	}
	return errors.Join(fn(a), a.Close(ctx))
}

// onDatabase keeps a command that has no route from being taken for one that acts on a server.
func onDatabase(c *console.Console) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, _ []string) error {
		if cmd.Flags().Changed("server") || c.Server != "" && c.Getenv("INQUEST_DATABASE_URL") == "" {
			return fmt.Errorf("`%s` works on a database, not through a server: run it where the server runs, with --data or INQUEST_DATABASE_URL", cmd.CommandPath())
		}
		return nil
	}
}

// show is the whole of a command that asks the API for one thing.
func show[T any](cmd *cobra.Command, c *console.Console, ask func(*client.Client) (T, error), draw func(*console.Page, T)) error {
	return c.WithClient(cmd.Context(), func(api *client.Client) error {
		result, err := ask(api)
		if err != nil {
			return err
		}
		return c.Show(result, func(p *console.Page) { draw(p, result) })
	})
}

// oneArgument demands exactly one argument, and says what it is for.
func oneArgument(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 || strings.TrimSpace(args[0]) == "" {
			return fmt.Errorf("give %s, as one argument (see `%s --help`)", what, cmd.CommandPath())
		}
		return nil
	}
}

type version struct {
	Version string `json:"version"`
	Rules   string `json:"rules"`
	Go      string `json:"go"`
}

func versionCommand(c *console.Console) *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Show the versions of Inquest and of its rules",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			v := version{Version: console.Version(), Rules: rules.Version, Go: runtime.Version()}
			return c.Show(v, func(p *console.Page) {
				p.Line(0, console.Plain.Sprintf("inquest %s (%s, %s)", v.Version, v.Rules, v.Go))
			})
		},
	}
}
