// Package ci holds the commands that CI jobs run. It links neither a database
// nor Temporal.
package ci

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/inquest-ci/inquest/internal/cli/console"
	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/flake"
)

// Ingest returns the ingest command.
func Ingest(c *console.Console) *cobra.Command {
	var given flake.Origin
	var tags []string
	cmd := &cobra.Command{
		Use:   "ingest PATH...",
		Short: "Store one job's test reports",
		Long: `Store one job's test reports: JUnit XML or the output of go test -json.

PATH is a file, a folder, a glob, or - for standard input. The reports are stored
whole or not at all, and sending them again changes nothing. Run, commit and the
rest come from the flags, else from the CI system's variables, else from git.`,
		Example: `  inquest ingest junit.xml --env linux-py3.12
  inquest ingest '**/surefire-reports/*.xml'
  go test -json ./... | inquest ingest -`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("say which reports to read: a file, a folder, a glob, or - for standard input")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, paths []string) (err error) {
			if cmd.Flags().Changed("attempt") && given.Attempt < 1 {
				return fmt.Errorf("--attempt is %d: attempts count from 1", given.Attempt)
			}
			if given.Tags, err = flake.ParseTags(tags); err != nil {
				return err
			}
			return ingest(cmd.Context(), c, paths, given)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&given.Run.ID, "run", "", "the CI run's `id`, shared by all of its jobs")
	flags.Int64Var(&given.Attempt, "attempt", 0, "which try of the job this is, from 1; a later one is a retry")
	flags.StringVar(&given.Job, "job", "", "the job's `name`")
	flags.StringVar(&given.Shard, "shard", "", "which `part` of the job's tests these are")
	flags.StringVar(&given.Env, "env", "", "the matrix `cell`, such as linux-py3.12")
	flags.StringVar(&given.Component, "component", "", "the `service` in a monorepo that the tests belong to")
	flags.StringVar(&given.Run.Commit, "commit", "", "the commit's `id`")
	flags.StringVar(&given.Run.Branch, "branch", "", "the branch's `name`")
	flags.Var(console.TimeFlag{Time: &given.Run.StartedAt}, "started-at", "when the run started (default: now)")
	flags.StringArrayVar(&tags, "tag", nil, "a fact about the job, as `name=value`; repeatable")
	return cmd
}

func ingest(ctx context.Context, c *console.Console, paths []string, given flake.Origin) error {
	found, err := findReports(paths)
	if err != nil {
		return err
	}
	c.Warn(found.warnings...)
	origin := detectOrigin(ctx, given, c.Getenv, ".")
	// Left alone, the garbage collector lets the heap grow to twice what is in use.
	const large, frugal = 20 << 20, 8
	if (found.size > large || found.size < 0) && c.Getenv("GOGC") == "" {
		debug.SetGCPercent(frugal)
	}

	return c.WithClient(ctx, func(api *client.Client) error {
		progress := c.Progress("Reading reports", found.size)
		files := make([]client.File, len(found.paths))
		for i, path := range found.paths {
			files[i] = client.File{Name: DisplayName(path), Open: func() (io.ReadCloser, error) {
				file, err := Open(c, path)
				return progress.Reader(file), err
			}}
		}
		receipt, err := api.Ingest(ctx, origin, files)
		progress.Done()
		if err != nil {
			return err
		}
		c.Warn(receipt.Warnings...)
		return c.Show(receipt, func(p *console.Page) { drawReceipt(p, receipt) })
	})
}

func drawReceipt(p *console.Page, r flake.Receipt) {
	verb := "Stored"
	if r.Duplicate {
		verb = "Already stored, so nothing changed:"
	}
	line := []console.Span{console.Plain.Sprintf("%s %s of run ", verb, flake.Plural(r.Tests, "test")), console.Name.Text(r.Run), console.Plain.Sprintf(": %d passed", r.Passed)}
	if r.Recovered > 0 {
		line = append(line, console.Yellow.Sprintf(" (%d on a retry)", r.Recovered))
	}
	failed := console.Plain
	if r.Failed > 0 {
		failed = console.Red
	}
	p.Line(0, append(line, console.Plain.Text(", "), failed.Sprintf("%d failed", r.Failed), console.Plain.Sprintf(", %d skipped.", r.Skipped))...)
	for _, e := range r.RunErrors {
		p.Line(1, console.Red.Sprintf("%s error", e.Kind), console.Plain.Text(" in "), console.Name.Text(flake.Test{Suite: e.Suite, Name: e.Name}.String()),
			console.Plain.Text(": "+flake.Clip(flake.FirstLine(e.Message), 200)))
	}
	if r.Failed+r.Recovered+len(r.RunErrors) > 0 {
		p.Line(0, console.Dim.Text("Real or flaky? Ask: "), console.Name.Text("inquest investigate "+console.ShellWord(r.Run)))
	}
}
