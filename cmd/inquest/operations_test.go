//go:build unix

package main

import (
	"bufio"
	"crypto/tls"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.temporal.io/api/operatorservice/v1"
	"go.temporal.io/sdk/client"

	"github.com/inquest-ci/inquest/internal/app"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/service/launch"
	"github.com/inquest-ci/inquest/internal/testenv"
	"github.com/inquest-ci/inquest/internal/wire/access"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/settings"
	"github.com/inquest-ci/inquest/starter"
)

func (f folder) refused(want string, args ...string) {
	f.Helper()
	cmd := f.command(args...)
	if err := cmd.Run(); err == nil || !strings.Contains(fmt.Sprint(cmd.Stderr), want) {
		f.Errorf("%s: got %v and %s, want %q", args, err, cmd.Stderr, want)
	}
}

// trigger has a job's schedule start it now, and returns its summary.
func (s *server) trigger(job string) string {
	s.Helper()
	schedule := s.temporal.ScheduleClient().GetHandle(s.Context(), "inquest-"+job)
	var described *client.ScheduleDescription
	describe := func() (err error) { described, err = schedule.Describe(s.Context()); return err }
	s.until("the schedule of "+job, func() bool { return describe() == nil })
	before := len(described.Info.RecentActions)
	must(0, schedule.Trigger(s.Context(), client.ScheduleTriggerOptions{}))
	s.until(job+" to start", func() bool { return describe() == nil && len(described.Info.RecentActions) > before })
	var result launch.UpkeepResult
	started := described.Info.RecentActions[before].StartWorkflowResult
	must(0, s.temporal.GetWorkflow(s.Context(), started.WorkflowID, started.FirstExecutionRunID).Get(s.Context(), &result))
	s.keep("upkeep", started.WorkflowID)
	return result.Summary
}

func TestSchedulesDoTheUpkeep(t *testing.T) {
	f, port := newFolder(t), freePort()
	mongod, address := testenv.Program(t, "mongod", "mongodb, from conda-forge"), "127.0.0.1:"+port
	f.daemon("mongod", syscall.SIGKILL, func() *exec.Cmd {
		return exec.Command(mongod, "--auth", "--bind_ip", "127.0.0.1", "--port", port, "--nounixsocket", "--dbpath", f.dir)
	}, func() bool { conn, err := net.Dial("tcp", address); return err == nil && conn.Close() == nil })
	connect := func(user string) *mongo.Client {
		c := must(mongo.Connect(options.Client().ApplyURI("mongodb://" + user + address)))
		t.Cleanup(func() { _ = c.Disconnect(t.Context()) })
		return c
	}
	run := func(db *mongo.Database, command string) {
		var document bson.D
		must(0, bson.UnmarshalExtJSON([]byte(command), false, &document))
		must(0, db.RunCommand(t.Context(), document).Err())
	}
	run(connect("").Database("admin"), `{"createUser": "root", "pwd": "root", "roles": ["root"]}`)
	archive := connect("root:root@").Database("archive")
	run(archive, `{"createRole": "writer", "roles": [], "privileges": [{"resource": {"db": "archive", "collection": ""}, "actions": ["insert", "update"]}]}`)
	run(archive, `{"createUser": "inquest", "pwd": "p/w", "roles": ["writer"]}`)

	f.env = []string{"INQUEST_MONGODB_URL=mongodb://inquest:p%2Fw@" + address + "/archive"}
	s := f.serve(never)
	s.ingestRedRun("1", "linux")
	inv := result[investigation.Investigation](f, f.command("investigate", "1"))
	f.execSQL("inquest.db", `UPDATE uploads SET received_at = 1`)
	for _, step := range [][2]string{
		{launch.SyncQuarantine, "Made 1 change"}, {launch.ApplyRetention, "reports of 1 upload"}, {launch.ExportVerdicts, "Exported 1 "},
	} {
		if summary := s.trigger(step[0]); !strings.Contains(summary, step[1]) {
			t.Errorf("%s: got %q, want %q", step[0], summary, step[1])
		}
	}
	for again, want := range map[bool]string{false: "Exported 0 ", true: "Exported 1 "} {
		var result launch.UpkeepResult
		workflow := must(s.temporal.ExecuteWorkflow(t.Context(), client.StartWorkflowOptions{TaskQueue: starter.TaskQueue}, launch.UpkeepWorkflow, launch.UpkeepRequest{Job: launch.ExportVerdicts, Again: again}))
		if err := workflow.Get(t.Context(), &result); err != nil || !strings.Contains(result.Summary, want) {
			t.Errorf("got %q and %v, want %q", result.Summary, err, want)
		}
	}

	for collection, wants := range map[string][]string{
		"investigations": {`"org": "default"`, `"counts": {"flaky"`, inv.ID}, "verdicts": {`"verdict": "flaky"`, inv.Tests[0].ID, inv.Tests[0].Evidence[0].ID},
	} {
		var documents []bson.Raw
		must(0, must(archive.Collection(collection).Find(t.Context(), bson.D{})).All(t.Context(), &documents))
		text := fmt.Sprint(documents)
		has := func(part string) bool { return strings.Contains(text, part) }
		if len(documents) != 1 || len(slices.DeleteFunc(wants, has)) > 0 || slices.ContainsFunc([]string{"cart", "adds", "timed out"}, has) {
			t.Errorf("%s has %s", collection, text)
		}
	}
}

func TestABackupMovesEverythingToPostgresAndBack(t *testing.T) {
	key := "INQUEST_ENCRYPTION_KEY=" + strings.Repeat("k", 32)
	from, onPostgres, back := newFolder(t), newFolder(t), newFolder(t)
	onPostgres.env = []string{"INQUEST_DATABASE_URL=" + testenv.Postgres(t)}
	from.ingestRedRun("1", "linux")
	inv := result[investigation.Investigation](from, from.command("investigate", "1"))
	from.env = []string{key}
	result[settings.QuarantineSync](from, from.command("quarantine", "sync"))
	for _, file := range must(filepath.Glob(filepath.Join(from.dir, "*", "*.db*"))) {
		if strings.Contains(string(must(os.ReadFile(file))), testOutput) {
			t.Errorf("%s still has the failure's text", file)
		}
	}
	token := result[access.NewOrg](from, from.command("admin", "setup")).AdminToken.Secret

	first, second := filepath.Join(from.dir, "first.zip"), filepath.Join(from.dir, "second.zip")
	s := from.serve(never)
	if s.TemporalUI != "" || !s.Authentication {
		t.Errorf("with a token made, serve has %+v", s.Addresses)
	}
	made := result[app.Copied](from, from.command("backup", first))
	result[app.Copied](from, onPostgres.command("restore", first))
	result[app.Copied](from, onPostgres.command("backup", second))
	if restored := result[app.Copied](from, back.command("restore", second)); restored.Rows != made.Rows || !restored.Histories {
		t.Errorf("backed up %+v, and restored %+v", made, restored)
	}
	onPostgres.refused("not empty", "restore", first)
	onPostgres.refused("INQUEST_ENCRYPTION_KEY", "report")

	for _, to := range []folder{onPostgres, back} {
		to.env = append(to.env, key)
		for _, args := range [][]string{{"report"}, {"audit"}, {"quarantine", "list"}, {"admin", "tokens", "list"}, {"investigations", "show", inv.ID}} {
			if got, want := must(to.command(args...).Output()), must(from.command(args...).Output()); string(got) != string(want) {
				t.Errorf("%s gives\n%s\nand gave\n%s", args, got, want)
			}
		}
	}
	back.env = []string{key}
	s = back.serve(never)
	if status, reply := s.request(http.MethodGet, s.API+"/v1/whoami", "", "Authorization", "Bearer "+token); status != http.StatusOK || s.await(inv.WorkflowID).ID != inv.ID {
		t.Errorf("got %d %s, or lost the workflow's history", status, reply)
	}
}

func TestAFileOfTokensIsPrivate(t *testing.T) {
	f := newFolder(t)
	for _, args := range [][]string{{"admin", "setup"}, {"admin", "orgs", "create", "labs"}, {"admin", "tokens", "create", "ci"}} {
		file := filepath.Join(f.dir, args[1])
		must(0, f.command(append(args, "--out", file)...).Run())
		if mode := must(os.Stat(file)).Mode(); mode.Perm() != 0o600 {
			t.Errorf("%s wrote a file of mode %s", args, mode)
		}
	}
}

// TestAHostedTemporal puts TLS and an API key before a real server, and like Temporal
// Cloud refuses its operator service.
func TestAHostedTemporal(t *testing.T) {
	f := newFolder(t)
	_, address, temporal := f.ownTemporal()
	proxy, cleartext := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address}), new(http.Protocols)
	cleartext.SetUnencryptedHTTP2(true)
	proxy.Transport, proxy.ErrorHandler = &http.Transport{Protocols: cleartext}, func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	hosted := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer the-key" || strings.Contains(r.URL.Path, "OperatorService") {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		proxy.ServeHTTP(hideFlush{w}, r)
	}))
	hosted.EnableHTTP2, hosted.TLS = true, new(tls.Config)
	hosted.StartTLS()
	t.Cleanup(hosted.Close)

	database := "INQUEST_DATABASE_URL=" + testenv.Postgres(t)
	direct, c := f, &cluster{folder: f}
	direct.env = []string{database, "TEMPORAL_ADDRESS=" + address, "TEMPORAL_NAMESPACE=" + namespace}
	c.env = []string{
		database, "TEMPORAL_ADDRESS=" + hosted.Listener.Addr().String(), "TEMPORAL_NAMESPACE=" + namespace, "TEMPORAL_API_KEY=the-key",
		"TEMPORAL_TLS_SERVER_CA_CERT_DATA=" + string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: hosted.Certificate().Raw})),
	}
	c.refused("have an operator add it as a Keyword", "worker")
	result[struct{}](f, direct.command("migrate"))
	f.until("the attributes to be known", func() bool { return c.command("migrate").Run() == nil })
	must(temporal.OperatorService().RemoveSearchAttributes(t.Context(), &operatorservice.RemoveSearchAttributesRequest{Namespace: namespace, SearchAttributes: []string{"InquestTests"}}))
	f.until("an optional one to be gone", func() bool {
		migrate := c.command("migrate")
		return migrate.Run() == nil && strings.Contains(fmt.Sprint(migrate.Stderr), "lacks the optional")
	})
	metrics := "127.0.0.1:" + freePort()
	c.worker("worker", "--listen", metrics)
	c.ingestRedRun("1", "linux")
	inv := result[investigation.Investigation](f, c.command("investigate", "1"))
	if got := must(starter.Await(t.Context(), temporal, inv.WorkflowID)); got.Status != string(investigation.StatusCompleted) {
		t.Errorf("got %+v", got)
	}
	scrape := func(token string) string {
		_, text := (&server{folder: f}).request(http.MethodGet, "http://"+metrics+"/metrics", "", "Authorization", "Bearer "+token)
		return string(text)
	}
	wantAll(t, scrape(""), `inquest_activity_duration_seconds_count{activity="verdict",outcome="done"} 1`, "inquest_open_investigations 0")
	org := result[access.NewOrg](f, c.command("admin", "setup", "--org", "acme", "--project", "shop"))
	wantAll(t, scrape(org.UploadToken.Secret), "send an operator's token")
}

// hideFlush lets a gRPC error, which is headers alone, stay one frame.
type hideFlush struct{ http.ResponseWriter }

func TestAnUploadThatIsUnderWayOutlivesTheSignalToStop(t *testing.T) {
	f := newFolder(t)
	e := f.endpoint("api", result[access.NewOrg](f, f.command("admin", "setup", "--project", "shop")).UploadToken.Secret)
	const report = `<testsuite><testcase name="a"/></testsuite>`
	address := strings.TrimPrefix(e.url, "http://")
	conn := must(net.Dial("tcp", address))
	defer conn.Close()
	replies := bufio.NewReader(conn)
	next := func() (int, []byte) {
		reply, err := http.ReadResponse(replies, nil)
		if err != nil {
			t.Fatal(err)
		}
		defer reply.Body.Close()
		return reply.StatusCode, must(io.ReadAll(reply.Body))
	}
	must(fmt.Fprintf(conn, "POST /v1/projects/shop/uploads HTTP/1.1\r\nHost: ci.example\r\nAuthorization: Bearer %s\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n", e.token, len(report)))
	next()
	must(0, e.process.Process.Signal(syscall.SIGTERM))
	f.until("it to stop listening", func() bool { conn, err := net.Dial("tcp", address); return err != nil || conn.Close() != nil })
	must(io.WriteString(conn, report))
	var receipt flake.Receipt
	if status, reply := next(); json.Unmarshal(reply, &receipt) != nil || receipt.Passed != 1 || e.process.Wait() != nil {
		t.Errorf("got %d %s, and it ended with %s", status, reply, e.process.ProcessState)
	}
}
