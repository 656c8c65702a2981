package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/inquest-ci/inquest/internal/app"
	"github.com/inquest-ci/inquest/internal/cli/console"
	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/demo"
	"github.com/inquest-ci/inquest/internal/flake"
)

func demoCommand(c *console.Console) *cobra.Command {
	var dest string
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "See it work on a made-up history",
		Long: `Write a made-up history as JUnit files, ingest them into a scratch store, and
investigate the last run on the embedded Temporal server. Your own data folder
and server are not touched.`,
		Example: "  inquest demo\n  inquest demo --dest demo-reports",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return runDemo(cmd.Context(), c, dest) },
	}
	cmd.Flags().StringVar(&dest, "dest", "", "keep the JUnit files in this new or empty `folder`")
	return cmd
}

type demoResult struct {
	Notice        string              `json:"notice"`
	Report        flake.Report        `json:"report"`
	Investigation flake.Investigation `json:"investigation"`
}

func runDemo(ctx context.Context, c *console.Console, dest string) (err error) {
	if entries, _ := os.ReadDir(dest); len(entries) > 0 { // any other problem shows on writing
		return fmt.Errorf("--dest %s already holds files, which the demo will not overwrite: name a new or empty folder", dest)
	}
	scratch, err := os.MkdirTemp("", "inquest-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	if dest == "" {
		dest = filepath.Join(scratch, "reports")
	}
	reports, err := demo.Write(dest, time.Now())
	if err != nil {
		return err
	}

	a, err := app.Open(ctx, app.Config{DataDir: scratch, Getenv: app.NoVariables, Notice: c.Notice})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, a.Close(ctx)) }()
	api, err := client.InProcess(a.Handler(), "demo")
	if err != nil {
		return err
	}
	if err := ingestDemo(ctx, c, api, reports); err != nil {
		return err
	}

	result := demoResult{Notice: demo.Notice}
	if result.Report, err = api.Report(ctx, client.View{}, true); err != nil {
		return err
	}
	lastRun := flake.Subject{Run: reports[len(reports)-1].Run.ID}
	if result.Investigation, err = investigate(ctx, c, api, flake.InvestigationRequest{Subject: lastRun}); err != nil {
		return err
	}
	return errors.Join(checkCompleted(result.Investigation), c.Show(result, func(p *console.Page) {
		p.Line(0, console.Cyan.Text(result.Notice))
		p.Gap()
		drawReport(p, result.Report, false, false)
		p.Gap()
		drawInvestigation(p, result.Investigation)
		p.Gap()
		p.Line(0, console.Cyan.Text("That history was made up. For your own: "), console.Name.Text("inquest ingest PATH && inquest report"))
	}))
}

func ingestDemo(ctx context.Context, c *console.Console, api *client.Client, reports []demo.Report) error {
	const label = "Ingesting the made-up history"
	progress := c.Progress(label, int64(len(reports)))
	defer progress.Done()
	for i, report := range reports {
		progress.Set(i, label)
		file := client.File{Name: report.Path, Open: func() (io.ReadCloser, error) { return os.Open(report.Path) }}
		if _, err := api.Ingest(ctx, report.Origin, []client.File{file}); err != nil {
			return err
		}
	}
	return nil
}
