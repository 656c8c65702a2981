package main

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	enumspb "go.temporal.io/api/enums/v1"
	historypb "go.temporal.io/api/history/v1"
	"go.temporal.io/api/temporalproto"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"

	"github.com/inquest-ci/inquest/internal/app"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/starter"
)

var record = flag.Bool("record", false, "add any history that the replay test lacks")

// server is a running inquest serve.
type server struct {
	folder
	app.Addresses
	process  *exec.Cmd
	temporal client.Client
}

func (f folder) serve(settle string, flags ...string) *server {
	f.Helper()
	s := &server{folder: f, process: f.command(append([]string{"serve", "--listen", "127.0.0.1:0", "--settle", settle}, flags...)...)}
	s.process.Cancel = func() error { return s.process.Process.Signal(os.Interrupt) }
	out := must(s.process.StdoutPipe())
	if err := s.process.Start(); err != nil {
		f.Fatal(err)
	}
	f.Cleanup(func() {
		if s.process.ProcessState != nil { // the test killed it
			return
		}
		err := s.process.Wait()
		logged := usualLine.ReplaceAllString(fmt.Sprint(s.process.Stderr), "")
		if !s.process.ProcessState.Success() || !cmp.Or(f.logs, regexp.MustCompile(`^$`)).MatchString(logged) {
			f.Errorf("serve did not stop cleanly and quietly: %v\n%s", err, s.process.Stderr)
		}
	})
	if err := json.NewDecoder(out).Decode(&s.Addresses); err != nil {
		f.Fatalf("serve gave no addresses: %v", err)
	}
	var file struct {
		Secret string `json:"temporal_secret"`
	}
	must(0, json.Unmarshal(must(os.ReadFile(filepath.Join(f.data(), "serve.json"))), &file))
	s.temporal = s.dialTemporal(file.Secret)
	return s
}

type bearer string

func (b bearer) GetHeaders(context.Context) (map[string]string, error) {
	return map[string]string{"authorization": "Bearer " + string(b)}, nil
}

func (s *server) dialTemporal(token string) client.Client {
	c := must(client.NewLazyClient(client.Options{HostPort: s.Temporal, HeadersProvider: bearer(token), Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler))}))
	s.Cleanup(c.Close)
	return c
}

// never is a settling time for tests that start investigations themselves.
const never = "1h"

func (s *server) start(req starter.Request) string {
	return must(starter.Start(s.Context(), s.temporal, req, starter.Options{}))
}

func (s *server) await(workflowID string) starter.Result {
	return must(starter.Await(s.Context(), s.temporal, workflowID))
}

func (s *server) request(method, url, body string, header ...string) (int, []byte) {
	request := must(http.NewRequestWithContext(s.Context(), method, url, strings.NewReader(body)))
	request.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	if host := request.Header.Get("Host"); host != "" {
		request.Host = host
	}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		s.Fatal(err)
	}
	defer reply.Body.Close()
	return reply.StatusCode, must(io.ReadAll(reply.Body))
}

func (s *server) post(body, idempotencyKey string, wantStatus int) (inv investigation.Investigation) {
	s.Helper()
	status, reply := s.request(http.MethodPost, s.API+"/v1/projects/default/investigations", body, "Idempotency-Key", idempotencyKey)
	if status != wantStatus || status < http.StatusBadRequest && json.Unmarshal(reply, &inv) != nil {
		s.Fatalf("got %d %s, want %d", status, reply, wantStatus)
	}
	return inv
}

func (s *server) history(workflowID string) []*historypb.HistoryEvent {
	var events []*historypb.HistoryEvent
	for all := s.temporal.GetWorkflowHistory(s.Context(), workflowID, "", false, enumspb.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); all.HasNext(); {
		events = append(events, must(all.Next()))
	}
	return events
}

// keep saves a closed workflow's history for the replay test, under -record. It
// never replaces one: those must go on replaying.
func (s *server) keep(name, workflowID string) {
	path := filepath.Join("..", "..", "workflows", "testdata", name+".json")
	if _, err := os.Stat(path); !*record || err == nil {
		return
	}
	text := must(temporalproto.CustomJSONMarshalOptions{Indent: " "}.Marshal(&historypb.History{Events: s.history(workflowID)}))
	text = regexp.MustCompile(`\b`+regexp.QuoteMeta(must(os.Hostname()))+`\b`).ReplaceAll(text, []byte("host"))
	if err := os.WriteFile(path, text, 0o600); err != nil {
		s.Fatal(err)
	}
}

func (f folder) execSQL(database, statement string) {
	db := must(sql.Open("sqlite", (&url.URL{Scheme: "file", Path: filepath.Join(f.data(), database), RawQuery: "_pragma=busy_timeout(30000)"}).String()))
	_, err := db.Exec(statement)
	if err = errors.Join(err, db.Close()); err != nil {
		f.Fatal(err)
	}
}

// usualLine is what serve logs of each request, and of each attempt that stall makes fail.
var usualLine = regexp.MustCompile(`(?m)^.*("level":"INFO"|"activity failed".*: stalled ).*\n`)

// stall makes the database fail to store the verdict stage until the returned function is
// called. The workflow takes that for a transient error, and keeps trying.
func (f folder) stall() (release func()) {
	f.execSQL("inquest.db", `CREATE TRIGGER stall BEFORE INSERT ON stages WHEN NEW.name = 'verdict' BEGIN SELECT RAISE(ABORT, 'stalled'); END`)
	return func() { f.execSQL("inquest.db", `DROP TRIGGER stall`) }
}

func TestServeAnswersOnlyItsOwnMachine(t *testing.T) {
	s := newFolder(t).serve(never)
	for _, url := range []string{s.API + "/v1/whoami", s.TemporalUI + "/", s.TemporalUI + "/api/v1/namespaces/default/workflows"} {
		own, _ := s.request(http.MethodGet, url, "")
		host, _ := s.request(http.MethodGet, url, "", "Host", "rebound.example")
		origin, _ := s.request(http.MethodGet, url, "", "Origin", "http://site.example")
		if own != http.StatusOK || host != http.StatusForbidden || origin != http.StatusForbidden {
			t.Errorf("%s: got %d, %d for a foreign Host and %d for a foreign Origin", url, own, host, origin)
		}
	}
	second := s.command("serve", "--listen", "127.0.0.1:0")
	if err := second.Run(); err == nil || !strings.Contains(fmt.Sprint(second.Stderr), "already being served at "+s.API) {
		t.Errorf("a second serve: %v: %s", err, second.Stderr)
	}
}

func TestCommandsGiveTheSameOverHTTP(t *testing.T) {
	s := newFolder(t).serve(never)
	s.ingestRedRun("1", "linux")
	for _, args := range [][]string{{"report"}, {"explain", "adds"}, {"investigate", "1"}} {
		remote := must(s.command(append(args, "--server", s.API)...).Output())
		if local := must(s.command(args...).Output()); string(local) != string(remote) {
			t.Errorf("%s:\nlocal %s\nremote %s", args, local, remote)
		}
	}
}
