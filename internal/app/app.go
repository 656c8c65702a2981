// Package app wires Inquest together around one data folder.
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
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/triage"
)

// Config says where the data is.
type Config struct {
	// DataDir holds the embedded Temporal server's files, and the results unless
	// DatabaseURL names a PostgreSQL database for those.
	DataDir     string
	DatabaseURL string
	// Getenv gives the variables that configure providers. If it is nil, there are none.
	Getenv func(string) string
	// Notice tells the user why something is taking a while.
	Notice func(message string)
}

// App is an open data folder. Temporal is reached, or started, only when an
// investigation needs it.
type App struct {
	config  Config
	service *triage.Service

	mu       sync.Mutex
	temporal *temporal
}

// Open opens a data folder, creating it if need be.
func Open(ctx context.Context, config Config) (*App, error) {
	if err := makeDataDir(config.DataDir); err != nil {
		return nil, fmt.Errorf("cannot use the data folder (%w): choose another with --data", err)
	}
	a := &App{config: config}
	a.service = &triage.Service{Connect: a.connect, Now: time.Now}
	if config.Getenv != nil {
		a.service.Providers, _, _ = Providers(config.Getenv, 0) // a mistake there must not fail a gate; serve and doctor tell of it
		a.service.PublicURL = config.Getenv("INQUEST_PUBLIC_URL")
	}
	var err error
	if config.DatabaseURL != "" {
		a.service.Store, err = store.OpenPostgres(ctx, config.DatabaseURL)
	} else {
		a.service.Store, err = store.OpenSQLite(ctx, a.path("inquest.db"))
	}
	if err != nil {
		return nil, err
	}
	return a, nil
}

// makeDataDir has git ignore the folder, unless it already holds someone's files.
func makeDataDir(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if entries, err := os.ReadDir(dir); err != nil || len(entries) > 0 {
		return err
	}
	return os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o600)
}

func (a *App) path(name string) string { return filepath.Join(a.config.DataDir, name) }

// Handler is the API, for a command in this process to call.
func (a *App) Handler() http.Handler { return api.Handler(a.service, nil) }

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
