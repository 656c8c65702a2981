// Package ci holds the commands that CI jobs run. It links neither a database
// nor Temporal.
package ci

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/heap"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
	"github.com/inquest-ci/inquest/internal/wire/quote"
)

// Ingest returns the ingest command.
func Ingest(c *console.Console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ingest PATH...",
		Short: "Store one job's test reports",
		Long: `Store one job's test reports: JUnit, TRX, NUnit, xUnit.net or TestNG XML; the JSON
of go test, Jest, Playwright, Cucumber or CTRF; or TAP.

PATH is a file, a folder, an archive, a glob, or - for standard input. Reports are stored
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
	}
	origin := BindOrigin(cmd)
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		c.NoLinks = onGitHub(c)
		given, err := origin()
		if err != nil {
			return err
		}
		found, err := findReports(paths)
		if err != nil {
			return err
		}
		return c.WithClient(cmd.Context(), func(api *client.Client) error {
			receipt, err := found.ingest(cmd.Context(), c, api, DetectOrigin(cmd.Context(), given, c.Getenv, "."))
			if err != nil {
				return err
			}
			return c.Show(receipt, func(p *console.Page) { drawReceipt(p, receipt) })
		})
	}
	return cmd
}

// ingest sends the reports as one upload, and passes on any warnings.
func (r *reports) ingest(ctx context.Context, c *console.Console, api *client.Client, origin flake.Origin) (flake.Receipt, error) {
	c.Warn(r.warnings...)
	const large = 20 << 20
	if r.size > large || r.size < 0 {
		defer heap.KeepSmall()()
	}
	if c.Server != "" {
		discard, err := r.keepStreams(ctx, c)
		if err != nil {
			return flake.Receipt{}, err
		}
		defer discard()
	}
	progress := c.Progress("Reading reports", r.size)
	files, err := r.files(c, progress.Reader)
	var receipt flake.Receipt
	if err == nil {
		ctx, cancel := serverDeadline(ctx, c, r.size)
		defer cancel()
		receipt, err = api.Ingest(ctx, origin, files)
	}
	progress.Done()
	c.Warn(receipt.Warnings...)
	if err == nil && receipt.Failed+len(receipt.RunErrors) > 0 {
		const sinceLastRun = 50
		SendSources(ctx, c, api, receipt.Commit, sinceLastRun, origin.Run)
	}
	return receipt, err
}

// serverDeadline bounds the wait for a server to take some bytes, so that one that hangs
// is as one that is down.
func serverDeadline(ctx context.Context, c *console.Console, size int64) (context.Context, context.CancelFunc) {
	if c.Server == "" {
		return ctx, func() {}
	}
	const slowestRate = 500_000 // bytes a second
	return context.WithTimeout(ctx, 2*time.Minute+time.Duration(max(size, 0)/slowestRate)*time.Second)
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
		p.Line(0, console.Dim.Text("Real or flaky? Ask: "), console.Name.Text("inquest investigate "+quote.Word(r.Run)))
	}
}
