package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/formats"
	"github.com/inquest-ci/inquest/internal/ui/cli/ci"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
)

func importCommand(c *console.Console) *cobra.Command {
	var gitHub backfillOptions
	cmd := &cobra.Command{
		Use:   "import {FILE | --github OWNER/REPO}",
		Short: "Store past results from a history CSV, or from GitHub Actions",
		Long: `Store past results from a history CSV, plain or gzipped, whole or not at all.

The columns are run, attempt, commit, branch, started_at, job, shard, env,
component, suite, test, outcome, duration_s and message, in any order. Only run,
test and outcome are required.

With --github, store the reports in the artifacts of a repository's past runs,
newest first. An artifact's name is its env, unless --artifact says how to read
it. Stop it at any time: the same command carries on.`,
		Example: "  inquest import results.csv.gz\n  inquest import --github acme/shop --artifact 'junit-{env}' --dry-run",
		Args:    gitHub.checkArguments,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return gitHub.run(cmd.Context(), c)
			}
			return importHistory(cmd.Context(), c, args[0])
		},
	}
	gitHub.bind(cmd)
	return cmd
}

func exportHistoryCommand(c *console.Console) *cobra.Command {
	var forGate bool
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Write the project's results as a history CSV",
		Long: `Write the project's results as a history CSV, which import reads. Runs that are excluded,
or had uncommitted changes, are left out. To carry everything, use backup.`,
		Example: "  inquest export --out history.csv",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("format") {
				return errors.New("export writes only CSV: leave out --format")
			}
			return c.WithClient(cmd.Context(), func(api *client.Client) error {
				return c.Stream(func(w io.Writer) error { return api.Export(cmd.Context(), w, forGate) })
			})
		},
	}
	cmd.Flags().BoolVar(&forGate, "for-gate", false, "write only what a pull request's gate needs, with digests in place of failure text")
	return cmd
}

func importHistory(ctx context.Context, c *console.Console, path string) error {
	size := int64(-1)
	switch info, err := os.Stat(path); {
	case err != nil: // standard input, or else opening it will say
	case info.IsDir():
		return fmt.Errorf("%s is a folder: name the history CSV in it, or use `inquest ingest` for test reports", path)
	case info.Size() > formats.MaxHistoryBytes:
		return fmt.Errorf("%s: %w", path, formats.TooLarge(formats.MaxHistoryBytes))
	case info.Mode().IsRegular():
		size = info.Size()
	}
	file, err := ci.Open(c, path)
	if err != nil {
		return fmt.Errorf("%w: check the path", err)
	}
	defer file.Close()

	return c.WithClient(ctx, func(api *client.Client) error {
		progress := c.Progress("Importing", size)
		receipt, err := api.Import(ctx, ci.DisplayName(path), progress.Reader(file))
		progress.Done()
		if err != nil {
			return err
		}
		c.Warn(receipt.Warnings...)
		return c.Show(receipt, func(p *console.Page) {
			verb := "Imported"
			if receipt.Duplicate {
				verb = "Already stored, so nothing changed:"
			}
			p.Line(0, console.Plain.Sprintf("%s %s of %s.", verb, flake.Plural(receipt.Results, "result"), flake.Plural(receipt.Runs, "run")))
		})
	})
}
