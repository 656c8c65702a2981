// Package app wires Inquest together: around one data folder, or around PostgreSQL
// and a Temporal cluster.
package app

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/inquest-ci/inquest/api"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/service"
	"github.com/inquest-ci/inquest/internal/service/auth"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/access"
)

// Config says where the data is.
type Config struct {
	// DataDir holds the results and the embedded Temporal server's files, unless
	// variables name other places for those.
	DataDir string
	Getenv  func(string) string
	// Notice tells the user why something is taking a while.
	Notice func(message string)
	// Migrate allows changes to PostgreSQL that shut out older processes.
	Migrate bool
}

// NoVariables is the Getenv of a data folder that stands alone.
func NoVariables(string) string { return "" }

func (c Config) databaseURL() string { return c.Getenv("INQUEST_DATABASE_URL") }

// clustered takes both variables. Many people have Temporal's set for other work,
// and no worker of a cluster could read their data folder.
func (c Config) clustered() bool { return c.databaseURL() != "" && c.Getenv("TEMPORAL_ADDRESS") != "" }

func (c Config) path(name string) string { return filepath.Join(c.DataDir, name) }

const databaseFile = "inquest.db"

// Database says, for a message, where the results are kept.
func (c Config) Database() string {
	if c.databaseURL() != "" {
		return "PostgreSQL"
	}
	return "the data folder " + c.DataDir
}

// NeedData keeps a command that is of no use on a new data folder from making one and succeeding.
func (c Config) NeedData(purpose string) error {
	if _, err := os.Stat(c.path(databaseFile)); errors.Is(err, os.ErrNotExist) && c.databaseURL() == "" {
		return flake.Errorf(flake.ErrNotFound, "%s has no data to %s: check --data, or set INQUEST_DATABASE_URL", c.DataDir, purpose)
	}
	return nil
}

// App is an open database. Temporal is reached, or started, only when an
// investigation needs it.
type App struct {
	config  Config
	service *service.Services
	// access trusts no outside issuer: only serve's does.
	access *auth.Service

	mu       sync.Mutex
	temporal *temporal
}

// Open opens the database, creating it if need be.
func Open(ctx context.Context, config Config) (*App, error) {
	db, err := config.openStore(ctx)
	if err != nil {
		return nil, err
	}
	a := &App{config: config}
	a.service = service.New(db, time.Now, a.connect)
	a.service.Outbound.PublicURL = config.Getenv("INQUEST_PUBLIC_URL")
	a.service.Advice.Providers, _, _ = Providers(config.Getenv, 0) // a mistake there must not fail a gate; serve and doctor tell of it
	if err = db.UseKeys(ctx, config.Getenv("INQUEST_ENCRYPTION_KEY"), config.Migrate || config.databaseURL() == ""); err == nil {
		a.access, err = auth.New(db, time.Now, auth.Config{})
	}
	if err == nil && config.databaseURL() == "" { // or a project that nobody uses would keep its secrets
		err = db.UpgradeProjects(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return a, nil
}

func (c Config) openStore(ctx context.Context) (db *store.Store, err error) {
	if !c.clustered() {
		if err := c.makeDataDir(); err != nil {
			return nil, err
		}
	}
	if c.databaseURL() != "" {
		db, err = store.OpenPostgres(ctx, c.databaseURL(), c.Migrate)
	} else {
		db, err = store.OpenSQLite(ctx, c.path(databaseFile))
	}
	if err != nil {
		return nil, err
	}
	if err := c.endKilledRestore(ctx, db); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// makeDataDir has git ignore the folder, unless it already holds someone's files.
func (c Config) makeDataDir() (err error) {
	var entries []os.DirEntry
	if err = os.MkdirAll(c.DataDir, 0o700); err == nil {
		entries, err = os.ReadDir(c.DataDir)
	}
	if err == nil && len(entries) == 0 {
		err = os.WriteFile(c.path(".gitignore"), []byte("*\n"), 0o600)
	}
	if err != nil {
		return fmt.Errorf("cannot use the data folder (%w): choose another with --data", err)
	}
	return nil
}

// Handler is the API, for a command in this process to call.
func (a *App) Handler() http.Handler { return api.LocalHandler(a.service, a.access) }

// SetUp gives an org its first tokens, and so turns authentication on.
func (a *App) SetUp(ctx context.Context, actor string, req access.OrgRequest) (access.NewOrg, error) {
	return a.access.SetUp(ctx, actor, req)
}

// Rekey encrypts with the first key all that is not yet, and counts those values.
func (a *App) Rekey(ctx context.Context) (int, error) { return a.service.Store.Rekey(ctx) }

// Close stops whatever the app started. Unless ctx has ended, a workflow that is
// on its last steps is let finish.
func (a *App) Close(ctx context.Context) error {
	a.mu.Lock()
	t := a.temporal
	a.mu.Unlock()
	var err error
	if t != nil {
		err = t.close(ctx)
	}
	return errors.Join(err, a.service.Store.Close())
}
