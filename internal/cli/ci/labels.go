package ci

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/inquest-ci/inquest/internal/flake"
)

// BindOrigin gives another command ingest's flags, and returns a function that reads them.
func BindOrigin(cmd *cobra.Command) func() (flake.Origin, error) { return bindOrigin(cmd) }

// DetectOrigin fills in what those flags leave out, as ingest would if it were run in dir.
func DetectOrigin(ctx context.Context, given flake.Origin, getenv func(string) string, dir string) flake.Origin {
	return detectOrigin(ctx, given, getenv, dir)
}
