package app

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/service/launch"
	"github.com/inquest-ci/inquest/starter"
	"github.com/inquest-ci/inquest/worker"
)

// reachCluster reads Temporal's usual variables, and none of its files. It connects
// only when the client is first used, so a cluster that is down holds nothing up.
func reachCluster(sdkLog slog.Handler) (*temporal, error) {
	options, err := envconfig.LoadClientOptions(envconfig.LoadClientOptionsRequest{DisableFile: true})
	t := &temporal{Connection: launch.Connection{TaskQueue: starter.TaskQueue, Namespace: cmp.Or(options.Namespace, client.DefaultNamespace)}, cluster: options.HostPort}
	if err == nil {
		options.Logger = log.NewStructuredLogger(slog.New(sdkLog))
		t.Client, err = client.NewLazyClient(options)
	}
	if err != nil {
		return nil, flake.Errorf(flake.ErrInvalid, "the TEMPORAL_ variables cannot be used: %w", err)
	}
	return t, nil
}

// join reaches a Temporal that runs elsewhere: a cluster, or else the data folder's serve.
func (a *App) join(ctx context.Context) (client.Client, error) {
	if a.config.Getenv("TEMPORAL_ADDRESS") != "" {
		t, err := reachCluster(slog.DiscardHandler)
		if err != nil {
			return nil, err
		}
		return t.Client, nil
	}
	serve, ok := a.served()
	if !ok || !a.engineIsHeld() {
		return nil, flake.Errorf(flake.ErrInvalid, "a worker needs a Temporal to poll: set TEMPORAL_ADDRESS, or start `inquest serve` on this data folder")
	}
	return dial(ctx, serve.Temporal, serve.Secret)
}

// clusterTimeout bounds what a command asks of a cluster as it starts.
const clusterTimeout = 30 * time.Second

// Migrate does what is left once the app has been opened to migrate: it upgrades each project,
// so that no request waits for that. With a cluster, it registers the search attributes,
// and returns their namespace.
func (a *App) Migrate(ctx context.Context) (namespace string, err error) {
	if err := a.service.Store.UpgradeProjects(ctx); err != nil || !a.config.clustered() {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, clusterTimeout)
	defer cancel()
	if _, err := a.connect(ctx, launch.Work{}); err != nil {
		return "", err
	}
	searchable, err := worker.EnsureSearchAttributes(ctx, a.temporal.Client, a.temporal.Namespace)
	if err == nil && !searchable {
		a.config.Notice(notSearchable)
	}
	return a.temporal.Namespace, err
}

const notSearchable = "the namespace lacks the optional search attributes, so histories cannot be found by test, branch or decision: docs/investigations.md lists them"

// Work runs investigations and upkeep for a cluster, until ctx ends. Given an address, it serves its metrics there.
func (a *App) Work(ctx context.Context, log *slog.Logger, metricsAddress string) error {
	if !a.config.clustered() {
		return flake.Errorf(flake.ErrInvalid, "a worker needs both INQUEST_DATABASE_URL and TEMPORAL_ADDRESS: set them, or use `inquest serve`, which without them has its own")
	}
	stopReporting, err := a.equip(log)
	if err != nil {
		return err
	}
	defer stopReporting()
	if metricsAddress != "" {
		stop, err := a.serveMetrics(ctx, metricsAddress, log)
		if err != nil {
			return err
		}
		defer stop()
	}
	t, err := reachCluster(log.Handler()) // nothing else would tell that polls are failing
	if err != nil {
		return err
	}
	a.temporal = t
	starting, cancel := context.WithTimeout(ctx, clusterTimeout)
	defer cancel()
	w, err := worker.Start(starting, t.Client, t.Namespace, t.TaskQueue, a.service)
	if err != nil {
		return err
	}
	defer w.Stop()
	if !w.Searchable {
		log.WarnContext(ctx, notSearchable)
	}
	if err := worker.EnsureSchedules(starting, t.Client, a.service.Upkeep.Archive != nil); err != nil {
		return err
	}
	log.InfoContext(ctx, "polling", "temporal", t.cluster, "namespace", t.Namespace, "task_queue", t.TaskQueue)
	select {
	case <-ctx.Done():
		return nil
	case err := <-w.Failed:
		return err
	}
}
