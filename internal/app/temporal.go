package app

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"time"

	"github.com/gofrs/flock"
	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"

	"github.com/inquest-ci/inquest/internal/app/engine"
	"github.com/inquest-ci/inquest/internal/provider"
	"github.com/inquest-ci/inquest/internal/service/launch"
	"github.com/inquest-ci/inquest/starter"
	"github.com/inquest-ci/inquest/worker"
	"github.com/inquest-ci/inquest/workflows"
)

// Two servers must never open one database, so whoever runs the engine holds
// engineLock. Serve also says in serveFile where others can reach it.
const (
	engineLock = "temporal.lock"
	serveFile  = "serve.json"
)

// temporal is this process's hold on Temporal.
type temporal struct {
	launch.Connection
	// cluster is its address, if it is one.
	cluster string
	// The rest is set only if the engine is our own.
	lock       *flock.Flock
	engine     *engine.Engine
	worker     *worker.Running
	workflowID string // what a command's engine was started for
}

// connect is the service's launch.Connector. Without a cluster, a command uses serve's
// engine if that is up, and else runs its own, with a worker for its one subject.
func (a *App) connect(ctx context.Context, work launch.Work) (_ launch.Connection, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.config.clustered() {
		if a.temporal == nil {
			if a.temporal, err = reachCluster(slog.DiscardHandler); err != nil {
				return launch.Connection{}, err
			}
		}
		return a.temporal.Connection, nil
	}
	if a.temporal != nil && a.temporal.lock == nil && !a.engineIsHeld() { // the serve has died
		a.temporal.Client.Close()
		a.temporal = nil
	}
	if a.temporal == nil {
		t, _, err := a.acquire(ctx)
		if err != nil {
			return launch.Connection{}, err
		}
		if t.lock != nil {
			t.TaskQueue = fmt.Sprintf("%s-%.6x", starter.TaskQueue, sha256.Sum256([]byte(work.Subject)))
			if err := a.startEngine(ctx, t, false); err != nil {
				return launch.Connection{}, err
			}
		}
		a.temporal = t
	}
	if work.WorkflowID != "" && a.temporal.TaskQueue != starter.TaskQueue {
		a.temporal.workflowID = work.WorkflowID
	}
	return a.temporal.Connection, nil
}

func (a *App) engineIsHeld() bool {
	lock := flock.New(a.config.path(engineLock))
	defer lock.Close()
	free, _ := lock.TryLock() // in doubt, the connection will tell
	return !free
}

// served is what a serve writes in serveFile, which only the folder's owner can read.
type served struct {
	Addresses
	Secret string `json:"temporal_secret"`
}

// served returns where a serve has said that it is. It may have died since.
func (a *App) served() (serve served, ok bool) {
	text, err := os.ReadFile(a.config.path(serveFile))
	return serve, err == nil && json.Unmarshal(text, &serve) == nil
}

// acquire waits until it either holds the engine's lock or has reached a serve.
func (a *App) acquire(ctx context.Context) (*temporal, Addresses, error) {
	const poll, quietTries = 100 * time.Millisecond, 30
	lock := flock.New(a.config.path(engineLock))
	for tries := 1; ; tries++ {
		locked, err := lock.TryLock()
		if err != nil {
			return nil, Addresses{}, fmt.Errorf("lock the data folder's Temporal server: %w", err)
		}
		if locked { // so a serve that left its address behind is dead
			return &temporal{Connection: launch.Connection{Namespace: engine.Namespace}, lock: lock}, Addresses{}, os.RemoveAll(a.config.path(serveFile))
		}

		if serve, ok := a.served(); ok {
			if c, err := dial(ctx, serve.Temporal, serve.Secret); err == nil {
				return &temporal{Connection: launch.Connection{Client: c, Namespace: engine.Namespace, TaskQueue: starter.TaskQueue}}, serve.Addresses, nil
			}
		}
		if tries == quietTries {
			a.config.Notice("Waiting for another inquest command to finish with this data folder.")
		}
		if err := provider.Pause(ctx, poll); err != nil {
			return nil, Addresses{}, err
		}
	}
}

// startEngine starts the engine and a worker for t, which holds the lock. If it
// fails, t is closed.
func (a *App) startEngine(ctx context.Context, t *temporal, shared bool) (err error) {
	config := engine.Config{Dir: a.config.DataDir, Shared: shared, Admit: a.access.AdmitOperator, SearchAttributes: map[string]enumspb.IndexedValueType{}}
	for _, key := range slices.Concat(workflows.SearchAttributes(), workflows.OptionalSearchAttributes()) {
		config.SearchAttributes[key.GetName()] = key.GetValueType()
	}
	if t.engine, err = engine.Start(ctx, config); err == nil {
		t.Client, err = dial(ctx, t.engine.Address, t.engine.Secret)
	}
	if err == nil {
		t.worker, err = worker.Start(ctx, t.Client, engine.Namespace, t.TaskQueue, a.service)
	}
	if err != nil {
		return errors.Join(err, t.close(ctx))
	}
	return nil
}

func dial(ctx context.Context, address, secret string) (client.Client, error) {
	// What the SDK would log is in the workflows' histories, or comes back as an error.
	return client.DialContext(ctx, client.Options{
		HostPort: address, Namespace: engine.Namespace, HeadersProvider: bearer(secret), Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler)),
	})
}

type bearer string

func (b bearer) GetHeaders(context.Context) (map[string]string, error) {
	return map[string]string{"authorization": "Bearer " + string(b)}, nil
}

func (t *temporal) close(ctx context.Context) error {
	if t.workflowID != "" {
		// An investigation ends a moment before its workflow does.
		ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
		defer cancel()
		_, _ = starter.Await(ctx, t.Client, t.workflowID) // the investigation has the outcome
	}
	if t.worker != nil {
		t.worker.Stop()
	}
	if t.Client != nil {
		t.Client.Close()
	}
	var err error
	if t.engine != nil {
		err = t.engine.Stop()
	}
	if t.lock != nil {
		err = errors.Join(err, t.lock.Unlock())
	}
	return err
}
