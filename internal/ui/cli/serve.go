package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/inquest-ci/inquest/internal/app"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
)

func serveCommand(c *console.Console) *cobra.Command {
	var config app.ServeConfig
	var maxUploadMiB uint32
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the web app and the HTTP API, and investigate red runs as they settle",
		Long: `Run the web app and the HTTP API, and investigate each red run once its uploads
have settled.

By itself it also runs Temporal, its UI and a worker, on the data folder. With
INQUEST_DATABASE_URL and TEMPORAL_ADDRESS it keeps no state, and "inquest worker"
does the work.

Until "inquest admin setup" turns authentication on, it listens on loopback only.`,
		Example: "  inquest serve\n  inquest serve --auth --listen 0.0.0.0:8230 --settle 10m",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			switch {
			case cmd.Flags().Changed("server"):
				return errors.New("serve takes no --server: give its own address with --listen")
			case config.Settle < 0:
				return fmt.Errorf("--settle is %s: it cannot be negative", config.Settle)
			case config.RateLimit < 0:
				return fmt.Errorf("--rate-limit is %d: give 0 for none", config.RateLimit)
			}
			if config.Log, err = c.Logger(); err != nil {
				return err
			}
			config.MaxUpload = int64(maxUploadMiB) << 20
			config.Ready = func(a app.Addresses) error {
				return c.Show(a, func(p *console.Page) { drawAddresses(p, a, config.Settle) })
			}
			return withApp(cmd.Context(), appConfig(c), func(a *app.App) error { return a.Serve(cmd.Context(), config) })
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&config.Listen, "listen", "", "the API's `address` (default 127.0.0.1:8230 if free, else any port)")
	flags.DurationVar(&config.Settle, "settle", time.Minute, "how long a red run must go without an upload to be investigated")
	flags.BoolVar(&config.Auth, "auth", false, "demand a credential even before any has been made")
	flags.BoolVar(&config.TemporalUI, "temporal-ui", false, "with authentication on, still serve Temporal's UI on loopback; it shows every org")
	flags.IntVar(&config.RateLimit, "rate-limit", 100, "the `requests` a second that each caller may keep up; 0 for no limit")
	flags.Uint32Var(&maxUploadMiB, "max-upload", 512, "the most `MiB` in one upload or import, as it is sent")
	return cmd
}

func drawAddresses(p *console.Page, a app.Addresses, settle time.Duration) {
	who := "anyone on this machine"
	if a.Authentication {
		who = "callers with a credential"
	}
	p.Line(0, console.Plain.Sprintf("Serving %s. Red runs are investigated %s after their last upload.", who, settle))
	var rows [][]console.Span
	for _, row := range [][2]string{{"Web app and API", a.API}, {"Temporal UI", a.TemporalUI}, {"Temporal", a.Temporal}} {
		if row[1] != "" {
			rows = append(rows, []console.Span{console.Plain.Text(row[0]), console.Name.Text(row[1])})
		}
	}
	p.Table([]string{"Service", "Address"}, rows)
}
