package app

import (
	"context"
	"encoding/json"
	"log/slog"
	"os"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"

	"github.com/inquest-ci/inquest/internal/flake"
)

// clusterOptions reads Temporal's usual variables, and none of its files.
func (a *App) clusterOptions() (client.Options, error) {
	options, err := envconfig.LoadClientOptions(envconfig.LoadClientOptionsRequest{DisableFile: true})
	if err != nil {
		return options, flake.Errorf(flake.ErrInvalid, "the TEMPORAL_ variables cannot be used: %w", err)
	}
	options.Logger = log.NewStructuredLogger(slog.New(slog.DiscardHandler))
	return options, nil
}

// join reaches a Temporal that runs elsewhere: a cluster, or else the data folder's serve.
func (a *App) join(ctx context.Context) (client.Client, error) {
	if a.config.Getenv("TEMPORAL_ADDRESS") == "" {
		var serve Addresses
		if text, err := os.ReadFile(a.path(serveFile)); err != nil || json.Unmarshal(text, &serve) != nil || !a.engineIsHeld() {
			return nil, flake.Errorf(flake.ErrInvalid, "a worker needs a Temporal to poll: set TEMPORAL_ADDRESS, or start `inquest serve` on this data folder")
		}
		return dial(ctx, serve.Temporal)
	}
	options, err := a.clusterOptions()
	if err != nil {
		return nil, err
	}
	c, err := client.DialContext(ctx, options)
	if err != nil {
		return nil, flake.Errorf(flake.ErrUnavailable, "Temporal does not answer at %s (%w): check TEMPORAL_ADDRESS, and its TLS and key", options.HostPort, err)
	}
	return c, nil
}
