package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"github.com/inquest-ci/inquest/internal/app"
	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
	"github.com/inquest-ci/inquest/internal/ui/cli/demo"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

func demoCommand(c *console.Console) *cobra.Command {
	var dest string
	var serve bool
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "See it work on a made-up history",
		Long: `Write a made-up history as JUnit files, ingest them into a scratch store, and
investigate the last run on the embedded Temporal server. Your own data folder
and server are not touched.`,
		Example: "  inquest demo\n  inquest demo --serve\n  inquest demo --dest demo-reports",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return runDemo(cmd.Context(), c, dest, serve) },
	}
	cmd.Flags().StringVar(&dest, "dest", "", "keep the JUnit files in this new or empty `folder`")
	cmd.Flags().BoolVar(&serve, "serve", false, "show it in the web app, until interrupted")
	return cmd
}

type demoResult struct {
	Notice        string                      `json:"notice"`
	Report        views.Report                `json:"report"`
	Investigation investigation.Investigation `json:"investigation"`
}

func runDemo(ctx context.Context, c *console.Console, dest string, serve bool) (err error) {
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
	api, err := client.InProcess(a.Handler(), flake.DefaultProject)
	if err != nil {
		return err
	}
	if err := ingestDemo(ctx, c, api, reports); err != nil {
		return err
	}
	lastRun := investigation.InvestigationRequest{Subject: investigation.Subject{Run: reports[len(reports)-1].Run.ID}}
	if serve {
		return serveDemo(ctx, c, a, api, lastRun)
	}

	result := demoResult{Notice: demo.Notice}
	if result.Report, err = api.Report(ctx, client.View{}, true); err != nil {
		return err
	}
	if result.Investigation, err = investigate(ctx, c, api, lastRun); err != nil {
		return err
	}
	return errors.Join(checkCompleted(result.Investigation), c.Show(result, func(p *console.Page) {
		p.Line(0, console.Cyan.Text(result.Notice))
		p.Gap()
		drawReport(p, reviewedReport{Report: result.Report}, false, false)
		p.Gap()
		drawInvestigation(p, result.Investigation, true)
		p.Gap()
		p.Line(0, console.Cyan.Text("That history was made up. For your own: "), console.Name.Text("inquest ingest PATH && inquest report"))
	}))
}

func serveDemo(ctx context.Context, c *console.Console, a *app.App, api *client.Client, first investigation.InvestigationRequest) error {
	api.Actor = "demo"
	if _, err := api.SyncQuarantine(ctx, false); err != nil {
		return err
	}
	// The other red runs are left for the visitor to investigate.
	config := app.ServeConfig{Settle: 365 * 24 * time.Hour, Notice: demo.Notice}
	config.Log = slog.New(slog.NewTextHandler(c.Err, &slog.HandlerOptions{Level: slog.LevelWarn}))
	config.Ready = func(addresses app.Addresses) error {
		if _, err := api.StartInvestigation(ctx, first); err != nil {
			return err
		}
		if c.Interactive() {
			go browser.OpenURL(addresses.API) //nolint:errcheck // the address is printed too
		}
		return c.Show(addresses, func(p *console.Page) {
			p.Line(0, console.Cyan.Text(demo.Notice))
			p.Line(0, console.Plain.Text("Open "), console.Name.Text(addresses.API), console.Plain.Text(". Ctrl-C stops it, and throws the history away."))
		})
	}
	return a.Serve(ctx, config)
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
