// Package cli is the inquest command. Commands that read or add project data go
// through the HTTP API, on a server or in this process, so the two cannot drift.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/inquest-ci/inquest/internal/app"
	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/ui/cli/ci"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
)

// Run runs one command and returns its exit code.
func Run(ctx context.Context, args []string, in io.Reader, out, errOut io.Writer, getenv func(string) string) int {
	c := &console.Console{In: in, Out: out, Err: errOut, Getenv: getenv}
	return c.Run(ctx, Root(c), args)
}

// Root returns the whole tree of commands.
func Root(c *console.Console) *cobra.Command {
	c.OpenLocal = func(ctx context.Context) (console.Local, error) { return openApp(ctx, c) }
	root := &cobra.Command{
		Use:     "inquest",
		Short:   "Tell whether a failed CI test is real or flaky, with the evidence",
		Example: "  inquest demo\n  inquest ingest junit.xml && inquest report",
	}
	section := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	section("Send results", ci.Gate(c), ci.Ingest(c), importCommand(c), watchCommand(c))
	section("Ask what is real", demoCommand(c), reportCommand(c), explainCommand(c), investigateCommand(c), investigationsCommand(c),
		bisectCommand(c), rulingsCommand(c), mcpCommand(c))
	section("Get rid of flakes", huntCommand(c), fixCommand(c), repairsCommand(c), quarantineCommand(c))
	section("Manage a project", policyCommand(c), actionsCommand(c), testsCommand(c), runsCommand(c), auditCommand(c), exportHistoryCommand(c))
	section("Run a server", serveCommand(c), workerCommand(c), adminCommand(c), migrateCommand(c), backupCommand(c), restoreCommand(c), doctorCommand(c))
	root.AddCommand(backtestCommand(c), evalCommand(c), whoAmICommand(c), versionCommand(c))
	c.Bind(root)
	return root
}

// group is a command that only holds others. Its examples are the first of each of theirs.
func group(use, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use: use, Short: short, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return fmt.Errorf("say what to do (see `%s --help`)", cmd.CommandPath())
		},
	}
	return withSubcommands(cmd, commands...)
}

// listGroup is a group that, given no subcommand, lists: that is what people mean.
func listGroup(use, short string, list func() *cobra.Command, others ...*cobra.Command) *cobra.Command {
	cmd := list()
	cmd.Use, cmd.Short = use, short
	return withSubcommands(cmd, append([]*cobra.Command{list()}, others...)...)
}

func withSubcommands(cmd *cobra.Command, commands ...*cobra.Command) *cobra.Command {
	const mostExamples = 5
	var examples []string
	for _, sub := range commands[:min(mostExamples, len(commands))] {
		examples = append(examples, flake.FirstLine(sub.Example))
	}
	cmd.Example = strings.Join(examples, "\n")
	cmd.AddCommand(commands...)
	return cmd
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
