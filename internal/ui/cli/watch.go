package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/client/feed"
	"github.com/inquest-ci/inquest/internal/client/watch"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/ui/cli/ci"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
)

func watchCommand(c *console.Console) *cobra.Command {
	var config watch.Config
	var pattern string
	cmd := &cobra.Command{
		Use:   "watch DIR",
		Short: "Store test reports as they appear in a folder",
		Long: `Store the test reports in a folder and below it, and then each new one once it is whole.

Each report is a run of its own, unless --layout or --run says otherwise. Reports
wait in the data folder while the server is down, and none is stored twice. Nothing
in DIR is changed.`,
		Example: "  inquest watch build/test-results\n  inquest watch /srv/reports --layout '{branch}/{run}/{env}/**'",
		Args:    oneArgument("the folder to watch"),
	}
	origin := ci.BindOrigin(cmd)
	cmd.Flags().StringVar(&pattern, "layout", "", "read labels from each path below DIR, by a `pattern` such as '{run}/{env}/*.xml'")
	cmd.Flags().DurationVar(&config.Settle, "settle", 5*time.Second, "how long a file must stay unchanged before it is read")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if config.Settle <= 0 {
			return fmt.Errorf("--settle is %s: give a time such as 5s", config.Settle)
		}
		if config.Dir, err = watchedFolder(args[0]); err != nil {
			return err
		}
		if config.Origin, err = origin(); err != nil {
			return err
		}
		if cmd.Flags().Changed("layout") {
			parsed, err := feed.ParseLayout(pattern, feed.AllFields)
			if config.Layout = &parsed; err != nil {
				return fmt.Errorf("--layout: %w", err)
			}
		}
		if config.Log, err = c.Logger(); err != nil {
			return err
		}
		config.Detect = func(ctx context.Context, given flake.Origin) flake.Origin {
			return ci.DetectOrigin(ctx, given, c.Getenv, config.Dir)
		}
		return c.WithClient(cmd.Context(), func(api *client.Client) error {
			// The server's address is left out, so that what waits still goes if that is corrected.
			if config.State, err = appConfig(c).ProgressDir("watch", config.Dir, fmt.Sprint(c.Server == ""), c.Org, c.Project); err != nil {
				return err
			}
			return watch.Run(cmd.Context(), config, api)
		})
	}
	return cmd
}

func watchedFolder(path string) (string, error) {
	if info, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("cannot watch %s (%w): check the path, or create the folder", path, err)
	} else if !info.IsDir() {
		return "", fmt.Errorf("%s is not a folder: watch the one that it is in, or store it once with `inquest ingest`", path)
	}
	return filepath.Abs(path)
}
