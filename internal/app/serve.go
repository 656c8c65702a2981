package app

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"os"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/inquest-ci/inquest/api"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/loopback"
	"github.com/inquest-ci/inquest/internal/provider/sentry"
	"github.com/inquest-ci/inquest/starter"
)

// The ports used when they are free.
const (
	apiPort = 8230
	uiPort  = 8233
)

// Addresses are where a running serve can be reached.
type Addresses struct {
	API        string `json:"api"`
	Temporal   string `json:"temporal"`
	TemporalUI string `json:"temporal_ui"`
}

// ServeConfig says how to serve.
type ServeConfig struct {
	// Listen is the API's address. If empty, it is the usual port if that is free.
	Listen string
	// Settle is how long a red run must go without an upload before it is investigated.
	Settle time.Duration
	Log    *slog.Logger
	// Ready is called once everything answers.
	Ready func(Addresses) error
}

// Serve runs the API, the Temporal server and its UI, a worker and the dispatcher,
// until ctx ends.
func (a *App) Serve(ctx context.Context, config ServeConfig) error {
	if _, _, err := Providers(a.config.Getenv, 0); err != nil {
		return err
	}
	stopReporting, err := a.reportFaults(config.Log)
	if err != nil {
		return err
	}
	defer stopReporting()
	apiListener, err := listen(ctx, config.Listen)
	if err != nil {
		return err
	}
	defer apiListener.Close()
	t, err := a.shareEngine(ctx)
	if err != nil {
		return err
	}
	ui, err := t.engine.UI()
	if err != nil {
		return err
	}
	uiListener, err := loopback.ListenPreferring(ctx, uiPort)
	if err != nil {
		return err
	}
	defer uiListener.Close()

	addresses := Addresses{API: "http://" + apiListener.Addr().String(), Temporal: t.engine.Address, TemporalUI: "http://" + uiListener.Addr().String()}
	text, err := json.Marshal(addresses)
	if err == nil {
		err = os.WriteFile(a.path(serveFile), text, 0o600)
	}
	if err != nil {
		return err
	}

	const drain = 20 * time.Second // for uploads that are under way
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return serveHTTP(ctx, apiListener, api.Handler(a.service, config.Log), drain) })
	group.Go(func() error { return serveHTTP(ctx, uiListener, ui, 0) }) // its long polls would hold up the exit
	group.Go(func() error { return a.dispatch(ctx, config) })
	group.Go(func() error { return config.Ready(addresses) })
	return errors.Join(group.Wait(), os.Remove(a.path(serveFile)))
}

// reportFaults sends faults to Sentry, if that is configured, and logs those of
// activities, as the API does its own. Only serve does this: in a CI job, that
// variable is likelier to be the tested program's.
func (a *App) reportFaults(log *slog.Logger) (stop func(), err error) {
	report, stop := func(flake.Fault) {}, func() {}
	if dsn := a.config.Getenv("SENTRY_DSN"); dsn != "" {
		reporter, err := sentry.New(dsn)
		if err != nil {
			return nil, err
		}
		report, stop = reporter.Report, reporter.Close
	}
	a.service.OnFault = func(fault flake.Fault) {
		if report(fault); fault.Activity != "" {
			log.Error("activity failed", "activity", fault.Activity, "error", fault.Cause)
		}
	}
	return stop, nil
}

func listen(ctx context.Context, address string) (net.Listener, error) {
	if address == "" {
		return loopback.ListenPreferring(ctx, apiPort)
	}
	return loopback.Listen(ctx, address)
}

func (a *App) shareEngine(ctx context.Context) (*temporal, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	t, other, err := a.acquire(ctx)
	if err != nil {
		return nil, err
	}
	if t.lock == nil {
		return nil, errors.Join(t.close(ctx), flake.Errorf(flake.ErrConflict, "this data folder is already being served at %s: use that, or choose another with --data", other.API))
	}
	t.TaskQueue = starter.TaskQueue
	if err := a.startEngine(ctx, t, true); err != nil {
		return nil, err
	}
	a.temporal = t
	return t, nil
}

func serveHTTP(ctx context.Context, listener net.Listener, handler http.Handler, drain time.Duration) error {
	server := &http.Server{Handler: loopback.Guard(handler), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), drain)
	defer cancel()
	if server.Shutdown(ctx) != nil {
		return server.Close()
	}
	return nil
}

// dispatch runs the dispatcher until ctx ends. A problem is logged when it
// first appears, not on every round.
func (a *App) dispatch(ctx context.Context, config ServeConfig) error {
	logged := ""
	for rounds := time.Tick(time.Second); ; {
		switch err := a.service.Dispatch(ctx, config.Settle); {
		case err == nil:
			logged = ""
		case ctx.Err() == nil && err.Error() != logged:
			logged = err.Error()
			a.service.Fault(flake.Fault{Cause: err})
			config.Log.ErrorContext(ctx, "the dispatcher failed, and will try again", "error", err)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-rounds:
		}
	}
}
