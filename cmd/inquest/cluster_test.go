//go:build unix

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.yaml.in/yaml/v3"

	"github.com/inquest-ci/inquest/internal/testenv"
	"github.com/inquest-ci/inquest/internal/wire/access"
)

// daemon is a process that can be killed, and started again as it was.
type daemon struct {
	folder
	name    string
	command func() *exec.Cmd
	ready   func() bool
	// crash is the signal by which it dies with nothing saved.
	crash   syscall.Signal
	process *exec.Cmd
}

func (f folder) daemon(name string, crash syscall.Signal, command func() *exec.Cmd, ready func() bool) *daemon {
	d := &daemon{folder: f, name: name, command: command, ready: ready, crash: crash}
	f.Cleanup(func() {
		if d.kill(); f.Failed() {
			logged := d.logged()
			f.Logf("the log of %s ends:\n%s", name, logged[max(0, len(logged)-2000):])
		}
	})
	d.start()
	return d
}

func (d *daemon) logged() string {
	return string(must(os.ReadFile(filepath.Join(d.dir, d.name+".log"))))
}

func (d *daemon) start() {
	log := must(os.OpenFile(filepath.Join(d.dir, d.name+".log"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600))
	defer log.Close()
	d.process = d.command()
	d.process.Stdout, d.process.Stderr = log, log
	must(0, d.process.Start())
	d.until(d.name+" to start", d.ready)
}

func (d *daemon) kill() { _ = d.end(d.crash) }

func (d *daemon) end(signal syscall.Signal) error {
	if d.process.ProcessState != nil {
		return nil
	}
	_ = d.process.Process.Signal(signal)
	return d.process.Wait()
}

func (f folder) until(what string, condition func() bool) {
	f.Helper()
	for deadline := time.Now().Add(4 * time.Minute); !condition(); <-time.After(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			f.Fatalf("gave up waiting for %s", what)
		}
	}
}

func freePort() string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

// ownPostgres starts a server that is the test's alone, and as durable as PostgreSQL is by default.
func (f folder) ownPostgres() (_ *daemon, url string) {
	initdb := "initdb"
	if debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(debian) > 0 {
		initdb = debian[len(debian)-1]
	}
	initdb, dir := testenv.Program(f, initdb, "postgresql"), must(os.MkdirTemp("", "inquest-pg-"))
	f.Cleanup(func() { _ = os.RemoveAll(dir) })
	as := new(syscall.SysProcAttr)
	if os.Geteuid() == 0 { // which it refuses to be
		nobody := must(strconv.Atoi(must(user.Lookup("nobody")).Uid))
		as.Credential = &syscall.Credential{Uid: uint32(nobody), Gid: uint32(nobody)}
		must(0, os.Chown(dir, nobody, nobody))
	}
	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(filepath.Dir(initdb), name), append(args, "-D", "data")...)
		cmd.Dir, cmd.SysProcAttr = dir, as
		return cmd
	}
	if out, err := command("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync").CombinedOutput(); err != nil {
		f.Fatalf("%v: %s", err, out)
	}
	url = "postgres://postgres@/postgres?host=" + dir
	return f.daemon("postgres", syscall.SIGQUIT, func() *exec.Cmd { return command("postgres", "-k", dir, "-c", "listen_addresses=") }, func() bool {
		conn, err := pgx.Connect(f.Context(), url)
		return err == nil && conn.Close(f.Context()) == nil
	}), url
}

const namespace = "company"

func (f folder) ownTemporal(flags ...string) (_ *daemon, address string, c client.Client) {
	program, port := testenv.Program(f, "temporal", "temporalio-cli, from conda-forge"), freePort()
	address = "127.0.0.1:" + port
	c = must(client.NewLazyClient(client.Options{HostPort: address, Namespace: namespace, Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler))}))
	f.Cleanup(c.Close)
	return f.daemon("temporal", syscall.SIGKILL, func() *exec.Cmd {
		return exec.Command(program, append([]string{
			"server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", port, "--namespace", namespace, "--db-filename", filepath.Join(f.dir, "temporal.db"),
			"--sqlite-pragma", "journal_mode=wal", "--sqlite-pragma", "synchronous=normal", "--log-level", "error", "--dynamic-config-value", "frontend.enableServerVersionCheck=false",
		}, flags...)...)
	}, func() bool {
		return exec.Command(program, "workflow", "count", "--address", address, "--namespace", namespace).Run() == nil
	}), address, c
}

// cluster is the topology of docker-compose.yml, as plain processes with that file's commands.
type cluster struct {
	folder
	postgres, temporal *daemon
	databaseURL        string
	client             client.Client
	admin              string // a token
}

func newCluster(f folder) *cluster {
	c := &cluster{folder: f}
	var address string
	c.postgres, c.databaseURL = f.ownPostgres()
	c.temporal, address, c.client = f.ownTemporal()
	c.env = append(c.env, "INQUEST_DATABASE_URL="+c.databaseURL, "TEMPORAL_ADDRESS="+address, "TEMPORAL_NAMESPACE="+namespace)
	result[struct{}](c.folder, c.command(composed("migrate")...))
	c.admin = result[access.NewOrg](c.folder, c.command("admin", "setup", "--org", "acme", "--project", "shop")).AdminToken.Secret
	return c
}

func composed(service string) []string {
	var file struct {
		Services map[string]struct{ Command []string }
	}
	must(0, yaml.Unmarshal(must(os.ReadFile("../../docker-compose.yml")), &file))
	return file.Services[service].Command
}

func (c *cluster) worker(name string, flags ...string) (d *daemon) {
	starts := 0
	return c.daemon(name, syscall.SIGKILL, func() *exec.Cmd {
		starts++
		return c.commandUntil(context.Background(), append(composed("worker"), flags...)...)
	}, func() bool {
		return strings.Count(string(must(os.ReadFile(filepath.Join(c.dir, name+".log")))), `"msg":"polling"`) == starts
	})
}

// endpoint is a running API.
type endpoint struct {
	*daemon
	url, token string
}

func (f folder) endpoint(name, token string, flags ...string) endpoint {
	address := "127.0.0.1:" + freePort()
	e := endpoint{url: "http://" + address, token: token}
	e.daemon = f.daemon(name, syscall.SIGKILL, func() *exec.Cmd {
		return f.commandUntil(context.Background(), slices.Concat(composed("api"), []string{"--listen", address}, flags)...)
	}, func() bool { return e.call(f.Context(), "GET /readyz", "", nil) == nil })
	return e
}

var manyConnections = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 1000}}

type refusal struct {
	status int
	body   string
}

func (r refusal) Error() string { return fmt.Sprint(r.status, " ", r.body) }

func (e endpoint) call(ctx context.Context, route, body string, reply any) error {
	method, path, _ := strings.Cut(strings.Replace(route, "~", "/v1/projects/shop", 1), " ")
	request := must(http.NewRequestWithContext(ctx, method, e.url+path, strings.NewReader(body)))
	request.Header = http.Header{"Authorization": {"Bearer " + e.token}, "Content-Type": {"application/json"}}
	response, err := manyConnections.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	switch {
	case err == nil && response.StatusCode >= http.StatusMultipleChoices:
		return refusal{response.StatusCode, string(text)}
	case err == nil && reply != nil:
		return json.Unmarshal(text, reply)
	default:
		return err
	}
}

// column returns what a query selects, as text.
func (c *cluster) column(query string) []string {
	conn := must(pgx.Connect(c.Context(), c.databaseURL))
	defer conn.Close(c.Context())
	return must(pgx.CollectRows(must(conn.Query(c.Context(), query)), pgx.RowTo[string]))
}

func (c *cluster) count(from string) int {
	return must(strconv.Atoi(c.column(`SELECT COUNT(*)::text FROM ` + from)[0]))
}

// backlog counts the red runs and investigations that are not done.
func (c *cluster) backlog() int {
	return c.count(`(SELECT 1 FROM wishes UNION ALL SELECT 1 FROM investigations WHERE ended_at IS NULL) waiting`)
}
