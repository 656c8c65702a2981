package cli

import (
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/spf13/cobra"

	"github.com/inquest-ci/inquest/internal/app"
	"github.com/inquest-ci/inquest/internal/cli/console"
)

func serveCommand(c *console.Console) *cobra.Command {
	config := app.ServeConfig{Log: slog.New(slog.NewTextHandler(c.Err, nil))}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the HTTP API, a worker, and Temporal with its UI",
		Long: `Run the HTTP API, a worker, and Temporal with its UI, on the data folder.

A red run is investigated by itself once its uploads have settled. There is no
sign-in, so everything listens on loopback only.`,
		Example: "  inquest serve\n  inquest serve --listen 127.0.0.1:9000 --settle 10m",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("server") {
				return errors.New("serve takes no --server: give its own address with --listen")
			}
			if config.Settle < 0 {
				return fmt.Errorf("--settle is %s: it cannot be negative", config.Settle)
			}
			config.Ready = func(a app.Addresses) error {
				return c.Show(a, func(p *console.Page) {
					p.Line(0, console.Plain.Sprintf("Serving %s. Red runs are investigated %s after their last upload.", c.Data, config.Settle))
					p.Table([]string{"Service", "Address"}, [][]console.Span{
						{console.Plain.Text("API"), console.Name.Text(a.API)},
						{console.Plain.Text("Temporal UI"), console.Name.Text(a.TemporalUI)},
						{console.Plain.Text("Temporal"), console.Name.Text(a.Temporal)},
					})
				})
			}
			a, err := openApp(cmd.Context(), c)
			if err != nil {
				return err
			}
			return errors.Join(a.Serve(cmd.Context(), config), a.Close(cmd.Context()))
		},
	}
	cmd.Flags().StringVar(&config.Listen, "listen", "", "the API's loopback `address` (default 127.0.0.1:8230 if free, else any port)")
	cmd.Flags().DurationVar(&config.Settle, "settle", time.Minute, "how long a red run must go without an upload to be investigated")
	return cmd
}
