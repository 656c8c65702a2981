package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/inquest-ci/inquest/api"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/provider/mongodb"
	"github.com/inquest-ci/inquest/internal/provider/sentry"
	"github.com/inquest-ci/inquest/internal/service/auth"
	"github.com/inquest-ci/inquest/internal/service/launch"
	"github.com/inquest-ci/inquest/internal/ui/mcp"
	"github.com/inquest-ci/inquest/internal/ui/web"
	"github.com/inquest-ci/inquest/starter"
	"github.com/inquest-ci/inquest/worker"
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
	TemporalUI string `json:"temporal_ui,omitempty"`
	// Authentication is whether the API needs a credential.
	Authentication bool `json:"authentication"`
}

// ServeConfig says how to serve.
type ServeConfig struct {
	api.Config
	// Listen is the API's address. If empty, it is the usual port if that is free.
	Listen string
	// Settle is how long a red run must go without an upload before it is investigated.
	Settle time.Duration
	// Auth demands a credential even before there is one. TemporalUI serves the
	// embedded UI even so, to operators.
	Auth, TemporalUI bool
	// Notice, if set, is shown on every page.
	Notice string
	// Ready is called once everything answers.
	Ready func(Addresses) error
}

// Serve runs the API, the web app and the dispatcher until ctx ends. Without a cluster it also runs
// the Temporal server, its UI and a worker.
func (a *App) Serve(ctx context.Context, config ServeConfig) error {
	stopReporting, err := a.equip(config.Log)
	if err != nil {
		return err
	}
	defer stopReporting()
	access, err := auth.New(a.service.Store, time.Now, authConfig(a.config.Getenv))
	if err != nil {
		return err
	}
	if config.Auth {
		access.Require()
	}
	var addresses Addresses
	if addresses.Authentication, err = access.Required(ctx); err != nil {
		return err
	}
	if addresses.Authentication { // it guards Temporal, and knows of no flag or issuer
		a.access.Require()
	}
	listener, err := listen(ctx, config.Listen, addresses.Authentication)
	if err != nil {
		return err
	}
	defer listener.Close()
	addresses.API = "http://" + listener.Addr().String()

	group, ctx := errgroup.WithContext(ctx)
	if a.config.clustered() {
		addresses.Temporal = a.config.Getenv("TEMPORAL_ADDRESS")
		_, err = a.connect(ctx, launch.Work{})
	} else {
		err = a.serveEngine(ctx, group, config, access, &addresses)
	}
	if err != nil {
		return err
	}
	pages := web.Config{SignIns: access.SignIns(), PublicURL: a.service.Outbound.PublicURL, Notice: config.Notice, Log: config.Log}
	if ui := cmp.Or(a.config.Getenv("INQUEST_TEMPORAL_UI_URL"), addresses.TemporalUI); ui != "" {
		pages.Histories = strings.TrimRight(ui, "/") + "/namespaces/" + url.PathEscape(a.temporal.Namespace) + "/workflows/"
	}
	config.Pages = func(api http.Handler) http.Handler { return web.Handler(api, pages) }
	program, _ := os.Executable() // without it, only the variable can name a folder
	config.MCP, config.Clients = mcp.Handler, cmp.Or(a.config.Getenv("INQUEST_CLIENTS_DIR"), filepath.Dir(program))
	const drain = 20 * time.Second // for uploads that are under way
	group.Go(func() error {
		return serveHTTP(ctx, listener, api.Handler(a.service, access, config.Config), drain, config.Log)
	})
	group.Go(func() error { return a.dispatch(ctx, config, time.Second, a.service.Investigations.Dispatch) })
	// A round of the planner may have to judge whole projects.
	group.Go(func() error {
		return a.dispatch(ctx, config, min(max(config.Settle, time.Second), time.Minute), a.service.Outbound.Dispatch)
	})
	group.Go(func() error { return config.Ready(addresses) })
	return group.Wait()
}

func authConfig(getenv func(string) string) auth.Config {
	return auth.Config{
		PublicURL: getenv("INQUEST_PUBLIC_URL"), ActionsIssuer: getenv("INQUEST_ACTIONS_ISSUER"),
		GitHubURL: getenv("INQUEST_GITHUB_URL"), GitHub: auth.App{ID: getenv("INQUEST_GITHUB_CLIENT_ID"), Secret: getenv("INQUEST_GITHUB_CLIENT_SECRET")},
		OIDCIssuer: getenv("INQUEST_OIDC_ISSUER"), OIDC: auth.App{ID: getenv("INQUEST_OIDC_CLIENT_ID"), Secret: getenv("INQUEST_OIDC_CLIENT_SECRET")},
		Auth0Issuer: getenv("INQUEST_AUTH0_ISSUER"), Auth0Audience: getenv("INQUEST_AUTH0_AUDIENCE"),
	}
}

// serveEngine starts the embedded Temporal, and shares it with the data folder's other commands.
func (a *App) serveEngine(ctx context.Context, group *errgroup.Group, config ServeConfig, access *auth.Service, addresses *Addresses) error {
	if a.config.Getenv("TEMPORAL_ADDRESS") != "" {
		config.Log.WarnContext(ctx, "TEMPORAL_ADDRESS is not used without INQUEST_DATABASE_URL, so Temporal runs in this process")
	}
	t, err := a.shareEngine(ctx)
	if err != nil {
		return err
	}
	addresses.Temporal = t.engine.Address
	if config.TemporalUI || !addresses.Authentication {
		ui, err := t.engine.UI()
		if err != nil {
			return err
		}
		if !config.TemporalUI {
			ui = untilAuthentication(access, ui)
		}
		listener, err := auth.ListenPreferring(ctx, uiPort)
		if err != nil {
			return err
		}
		addresses.TemporalUI = "http://" + listener.Addr().String()
		group.Go(func() error { return serveHTTP(ctx, listener, auth.GuardLoopback(ui), 0, config.Log) }) // its long polls would hold up the exit
	}
	text, err := json.Marshal(served{*addresses, t.engine.Secret})
	if err == nil {
		err = os.WriteFile(a.config.path(serveFile), text, 0o600)
	}
	if err != nil {
		return err
	}
	group.Go(func() error {
		if err := worker.EnsureSchedules(ctx, t.Client, a.service.Upkeep.Archive != nil); err != nil && ctx.Err() == nil {
			config.Log.ErrorContext(ctx, "upkeep is not scheduled, until serve starts again", "error", err)
		}
		<-ctx.Done()
		return os.Remove(a.config.path(serveFile))
	})
	return nil
}

// untilAuthentication closes Temporal's UI when the first token is made.
func untilAuthentication(access *auth.Service, ui http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if required, err := access.Required(r.Context()); required || err != nil {
			http.Error(w, "Authentication is on, and this UI shows every org: to open it even so, start `inquest serve --temporal-ui`.", http.StatusForbidden)
			return
		}
		ui.ServeHTTP(w, r)
	})
}

// equip readies a process that runs for long. It refuses mistaken settings, sends faults to
// Sentry if that is configured, and logs those of activities as the API does its own. No
// other command does this: in a CI job, that variable is likelier to be the tested program's.
func (a *App) equip(log *slog.Logger) (stop func(), err error) {
	if _, _, err := Providers(a.config.Getenv, 0); err != nil {
		return nil, err
	}
	if a.service.Outbound.GitHub, err = GitHub(a.config.Getenv); err != nil {
		return nil, err
	}
	a.service.Investigations.GitHub, a.service.Surveys.Books.GitHub = a.service.Outbound.GitHub, a.service.Outbound.GitHub
	if url := a.config.Getenv("INQUEST_MONGODB_URL"); url != "" {
		if a.service.Upkeep.Archive, err = mongodb.New(url); err != nil {
			return nil, err
		}
	}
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

func listen(ctx context.Context, address string, authenticated bool) (net.Listener, error) {
	if address == "" {
		return auth.ListenPreferring(ctx, apiPort)
	} else if !authenticated {
		return auth.ListenLoopback(ctx, address)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w: give a host and a free port, such as 0.0.0.0:8230", err)
	}
	return listener, nil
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

func serveHTTP(ctx context.Context, listener net.Listener, handler http.Handler, drain time.Duration, log *slog.Logger) error {
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelError),
	}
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

// dispatch runs rounds of a dispatcher until ctx ends. A problem is logged when it
// first appears, not on every round.
func (a *App) dispatch(ctx context.Context, config ServeConfig, every time.Duration, do func(ctx context.Context, quiet time.Duration) error) error {
	logged := ""
	for rounds := time.Tick(every); ; {
		round, cancel := context.WithTimeout(ctx, 5*time.Minute) // a connection can die without a word
		switch err := do(round, config.Settle); {
		case err == nil:
			logged = ""
		case ctx.Err() == nil && err.Error() != logged:
			logged = err.Error()
			a.service.OnFault(flake.Fault{Cause: err})
			config.Log.ErrorContext(ctx, "the dispatcher failed, and will try again", "error", err)
		}
		cancel()
		select {
		case <-ctx.Done():
			return nil
		case <-rounds:
		}
	}
}
