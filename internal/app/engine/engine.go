// Package engine runs a Temporal server, and its UI, inside the process. It is the
// only package that links the server.
package engine

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/server/common/authorization"
	"go.temporal.io/server/common/cluster"
	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/dynamicconfig"
	"go.temporal.io/server/common/log"
	"go.temporal.io/server/common/membership/static"
	"go.temporal.io/server/common/metrics"
	"go.temporal.io/server/common/primitives"
	"go.temporal.io/server/common/testing/freeport"
	"go.temporal.io/server/temporal"

	"github.com/inquest-ci/inquest/internal/service/auth"
)

// Namespace is the engine's one namespace. It is the default of Temporal's tools.
const Namespace = "default"

const clusterName = "active"

// Config says how to run an engine.
type Config struct {
	// Dir holds its database and its log. The caller makes sure that no other
	// engine is using it.
	Dir string
	// Shared is for an engine that operators use. It takes Temporal's usual port if
	// that is free, and runs the system workflows behind batch operations.
	Shared bool
	// SearchAttributes are registered when the database is created.
	SearchAttributes map[string]enumspb.IndexedValueType
	// Admit is asked about each request that lacks the engine's secret.
	Admit Admit
}

// Engine is a running Temporal server, on loopback.
type Engine struct {
	// Address is where clients connect.
	Address string
	// Secret is a bearer token for those who own the data folder. It lasts as long as the engine.
	Secret   string
	database string
	admit    Admit
	server   temporal.Server
}

// Start starts an engine, creating its database if need be.
func Start(ctx context.Context, cfg Config) (*Engine, error) {
	dir, err := filepath.Abs(cfg.Dir)
	if err != nil {
		return nil, err
	}
	database := filepath.Join(dir, DatabaseFile)
	if err := prepareDatabase(ctx, database, cfg.SearchAttributes); err != nil {
		return nil, fmt.Errorf("prepare %s: %w", database, err)
	}
	logFile := filepath.Join(dir, "temporal.log")
	if err := os.WriteFile(logFile, nil, 0o600); err != nil { // each start begins a new log
		return nil, err
	}

	// The server binds its port a while after we find it free, and exits if it no longer
	// is. Of engines that start at once, only the one that holds this other port may try.
	mayTakeUsualPort := false
	if cfg.Shared {
		if turn, err := auth.ListenLoopback(ctx, "127.0.0.1:17233"); err == nil {
			defer turn.Close()
			mayTakeUsualPort = true
		}
	}
	services, hosts, err := allocatePorts(ctx, mayTakeUsualPort)
	if err != nil {
		return nil, err
	}
	internode, err := internodeTLS()
	if err != nil {
		return nil, err
	}
	// The services call one another with no token, so they need a frontend of their own.
	names := []string{string(primitives.FrontendService), string(primitives.InternalFrontendService), string(primitives.HistoryService), string(primitives.MatchingService)}
	e := &Engine{Address: hosts[primitives.FrontendService].Self, Secret: rand.Text(), database: database, admit: cfg.Admit}
	settings, door := serverConfig(database, e.Address, services, internode), guard{e.Secret, cfg.Admit}
	if cfg.Shared {
		names = append(names, string(primitives.WorkerService))
	}
	e.server, err = temporal.NewServer(
		temporal.WithConfig(settings),
		temporal.ForServices(names),
		// With gossip, a restart waits most of a minute for its former self.
		temporal.WithStaticHosts(hosts),
		temporal.WithLogger(log.NewZapLogger(log.BuildZapLogger(log.Config{Level: "error", OutputFile: fileURL(logFile)}))),
		temporal.WithCustomMetricsHandler(metrics.NoopMetricsHandler),
		temporal.WithAuthorizer(door),
		temporal.WithClaimMapper(func(*config.Config) authorization.ClaimMapper { return door }),
		temporal.WithDynamicConfigClient(dynamicconfig.StaticClient{
			dynamicconfig.EnableServerVersionCheck.Key():                     false, // it calls home
			dynamicconfig.ForceSearchAttributesCacheRefreshOnRead.Key():      true,
			dynamicconfig.MatchingNumTaskqueueReadPartitions.Key():           1,
			dynamicconfig.MatchingNumTaskqueueWritePartitions.Key():          1,
			dynamicconfig.FrontendShutdownDrainDuration.Key():                time.Duration(0),
			dynamicconfig.FrontendShutdownFailHealthCheckDuration.Key():      time.Duration(0),
			dynamicconfig.FrontendMaxNamespaceVisibilityRPSPerInstance.Key(): 100,
		}),
	)
	if err == nil {
		err = e.server.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("start Temporal (its log is %s): %w", logFile, err)
	}
	return e, nil
}

// Stop stops the server.
func (e *Engine) Stop() error { return errors.Join(e.server.Stop(), emptyLog(e.database)) }

func allocatePorts(ctx context.Context, preferUsual bool) (map[string]config.Service, map[primitives.ServiceName]static.Hosts, error) {
	services, hosts := map[string]config.Service{}, map[primitives.ServiceName]static.Hosts{}
	for _, name := range []primitives.ServiceName{
		primitives.FrontendService, primitives.InternalFrontendService, primitives.HistoryService, primitives.MatchingService, primitives.WorkerService,
	} {
		port := freeport.MustGetFreePort()
		if preferUsual && name == primitives.FrontendService {
			const usualPort = 7233
			listener, err := auth.ListenPreferring(ctx, usualPort)
			if err != nil {
				return nil, nil, err
			}
			if listener.Addr().(*net.TCPAddr).Port == usualPort {
				port = usualPort
			}
			if err := listener.Close(); err != nil {
				return nil, nil, err
			}
		}
		services[string(name)] = config.Service{RPC: config.RPC{GRPCPort: port, BindOnIP: "127.0.0.1"}}
		hosts[name] = static.SingleLocalHost(fmt.Sprintf("127.0.0.1:%d", port))
	}
	return services, hosts, nil
}

func serverConfig(database, address string, services map[string]config.Service, internode config.GroupTLS) *config.Config {
	const store = "sqlite"
	return &config.Config{
		Global: config.Global{Membership: config.Membership{BroadcastAddress: "127.0.0.1"}, TLS: config.RootTLS{Internode: internode}},
		Persistence: config.Persistence{
			DefaultStore: store, VisibilityStore: store, NumHistoryShards: 1,
			DataStores: map[string]config.DataStore{store: {SQL: fileConfig(database)}},
		},
		ClusterMetadata: &cluster.Config{
			FailoverVersionIncrement: 10, MasterClusterName: clusterName, CurrentClusterName: clusterName,
			ClusterInformation: map[string]cluster.ClusterInformation{clusterName: {Enabled: true, InitialFailoverVersion: 1, RPCAddress: address}},
		},
		DCRedirectionPolicy: config.DCRedirectionPolicy{Policy: "noop"},
		Services:            services,
	}
}
