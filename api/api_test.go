package api_test

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/inquest-ci/inquest/api"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/service"
	"github.com/inquest-ci/inquest/internal/service/auth"
	"github.com/inquest-ci/inquest/internal/service/launch"
	"github.com/inquest-ci/inquest/internal/store"
)

var update = flag.Bool("update", false, "rewrite the OpenAPI document")

type server struct {
	*testing.T
	http.Handler
	store *store.Store
	auth  *auth.Service
	log   bytes.Buffer
	// ahead is how far its clock is ahead.
	ahead time.Duration
}

// newServer returns the API with Temporal down.
func newServer(t *testing.T) *server { return newServerWith(t, auth.Config{}, api.Config{}) }

func newServerWith(t *testing.T, trust auth.Config, config api.Config) *server {
	return newServerOn(t, must(store.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "inquest.db"))), trust, config)
}

func newServerOn(t *testing.T, db *store.Store, trust auth.Config, config api.Config) *server {
	s := &server{T: t, store: db}
	t.Cleanup(func() { _ = s.store.Close() })
	down := func(context.Context, launch.Work) (launch.Connection, error) {
		return launch.Connection{}, flake.Errorf(flake.ErrUnavailable, "Temporal is down")
	}
	s.auth, config.Log = must(auth.New(s.store, s.now, trust)), slog.New(slog.NewTextHandler(&s.log, nil))
	s.Handler = api.Handler(service.New(s.store, s.now, down), s.auth, config)
	return s
}

func (s *server) now() time.Time { return time.Now().Add(s.ahead) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (s *server) do(route, contentType, body string, header ...string) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(route, " ")
	request, reply := httptest.NewRequest(method, "http://localhost"+strings.Replace(path, "~", "/v1/projects/shop", 1), strings.NewReader(body)), httptest.NewRecorder()
	request.Header.Set("Content-Type", contentType)
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	s.ServeHTTP(reply, request)
	return reply
}

// as makes a request with a bearer token, and demands a status and some text in the reply.
func (s *server) as(token, route, body string, status int, want string, header ...string) []byte {
	s.Helper()
	if token != "" {
		header = append(header, "Authorization", "Bearer "+token)
	}
	reply := s.do(route, "application/json", body, header...)
	if reply.Code != status || !strings.Contains(reply.Body.String(), want) {
		s.Errorf("%s with %.80q: got %d %.600s, want %d with %s", route, body, reply.Code, reply.Body, status, want)
	}
	return reply.Body.Bytes()
}

func decode[T any](text []byte) (value T) {
	must(0, json.Unmarshal(text, &value))
	return value
}

func TestAnArchiveIsAnUploadsWholeBody(t *testing.T) {
	var body bytes.Buffer
	archive := zip.NewWriter(&body)
	must(must(archive.Create("t/cart.tap")).Write([]byte("1..2\nok 1 adds\nnot ok 2 pays\n")))
	must(0, archive.Close())

	s := newServer(t)
	s.as("", "POST ~/uploads?run=1&name=a.zip", body.String()[:body.Len()-1], 400, "a.zip: the zip data is cut off")
	s.as("", "POST ~/uploads?run=1", body.String(), 200, `"tests":2,"passed":1,"failed":1`)
}

func TestRoutesInTurn(t *testing.T) {
	const (
		report = `<testsuite name="s"><testcase name="a/b"><failure message="boom"/></testcase></testsuite>`
		asJSON = "application/json"
		asForm = "multipart/form-data; boundary=X"
		part   = "--X\r\nContent-Disposition: form-data; name=r; filename=\"dir/a.xml\"\r\n\r\n"
	)
	s := newServer(t)
	for _, c := range []struct {
		route, contentType, body string
		status                   int
		want                     string
	}{
		{"GET /healthz", "", "", 200, `"ok"`},
		{"GET ~/report", "", "", 404, "no project"},
		{"POST ~/uploads?run=1&commit=c&tag=a=1,2", "", report, 200, `"duplicate":false`},
		{"POST ~/uploads?run=1&commit=c", asForm, part + report + "\r\n--X--\r\n", 200, `"duplicate":true`},
		{"POST ~/uploads?run=1&commit=other", "", report, 409, "its own id"},
		{"POST ~/uploads?run=2", asForm, part + "<testsuite>\r\n--X--\r\n", 400, "dir/a.xml: line 1"},
		{"POST ~/uploads?run=2", asForm, part + report, 400, "cut off"},
		{"POST ~/uploads?run=2", asForm, part + report + "\r\n--X\r\n", 400, "cut off"},
		{"POST ~/uploads?run=2", asForm, "--X--\r\n", 400, "no files"},
		{"POST ~/uploads?run=2", "", strings.Repeat("<testsuite>", 300), 413, "nested"},
		{"POST ~/uploads?run=a%00b", "", report, 400, "control character"},
		{"POST ~/uploads?evn=linux", "", report, 422, "query.evn"},
		{"DELETE ~/report", "", "", 405, "use GET"},
		{"GET ~/reports", "", "", 404, "/openapi.json lists them"},
		{"POST ~/uploads?tag=bare", "", report, 400, "name=value"},
		{"POST /v1/projects/Not%20A%20Slug/uploads", "", report, 400, "not a project name"},
		{"GET ~/report", "", "", 200, `"runs":1,`},
		{"GET ~/report?branch=typo", "", "", 404, "no run on branch"},
		{"GET ~/tests/s::a%2Fb", "", "", 200, `"verdict":"inconclusive"`},
		{"POST ~/imports", "text/csv", "run,test,outcome\n0,a,ok\n", 200, `"results":1`},
		{"PATCH ~/policy", asJSON, `{"default_branch":"trunk","keep_results_days":0,"actions":{"allow":["alert"]}}`, 200, "trunk"},
		{"PATCH ~/policy", asJSON, `{"actions":{"daily_cap":0}}`, 200, `"keep_results_days":0,"actions":{"allow":["alert"],"min_flaky_runs":5,"daily_cap":0}`},
		{"PATCH ~/policy", asJSON, `{"never_excuse":null,"actions":{"allow": null}}`, 200, `"allow":["alert"]`},
		{"PATCH /v1/ai-policy", asJSON, `{"providers":["openai"]}`, 200, `"enabled":false`},
		{"PATCH /v1/ai-policy", asJSON, `{"enabled":true}`, 200, `"enabled":true,"providers":["openai"],`},
		{"PATCH /v1/ai-policy", asJSON, `{"providers":["other"]}`, 400, "no provider"},
		{"PATCH ~/policy", asJSON, `{"default_brnach":"main"}`, 422, "default_brnach"},
		{"POST ~/actions/plan", asJSON, `{"min_flaky_runs":2}`, 200, `{"allow":["alert"],"min_flaky_runs":2,"daily_cap":0}`},
		{"PATCH /v1/projects/none/policy", asJSON, `{"keep_results_days":3}`, 400, "keep at least 200"},
		{"GET /v1/projects/none/policy", "", "", 404, "no project"},
		{"GET ~/report", "", "", 200, `"branch":"trunk"`},
		{"POST ~/investigations", asJSON, `{}`, 400, "say what to investigate"},
		{"POST ~/investigations", asJSON, `{"run":"404"}`, 404, "no run"},
		{"POST ~/investigations", asJSON, `{"run":"1"}`, 503, "Temporal is down"},
		{"GET ~/investigations", "", "", 200, `"status":"queued"`},
		{"GET ~/investigations?cursor=x", "", "", 400, "cursor"},
		{"GET ~/investigations/x", "", "", 404, "no investigation"},
	} {
		if reply := s.do(c.route, c.contentType, c.body); reply.Code != c.status || !strings.Contains(reply.Body.String(), c.want) {
			t.Errorf("%s with %q: got %d %s, want %d with %s", c.route, c.body, reply.Code, reply.Body, c.status, c.want)
		}
	}
}

func TestAFaultIsLoggedAndNotTold(t *testing.T) {
	s := newServer(t)
	if err := s.store.Close(); err != nil {
		t.Fatal(err)
	}
	s.as("", "GET /healthz", "", 200, "ok")
	s.as("", "GET /readyz", "", 503, "database does not answer")
	reply := s.do("GET ~/report", "", "")
	if reply.Code != http.StatusInternalServerError || strings.Contains(reply.Body.String(), "closed") || !strings.Contains(s.log.String(), reply.Header().Get("X-Request-Id")+` error="sql: database is closed`) {
		t.Errorf("got %d %s, and logged %q", reply.Code, reply.Body, &s.log)
	}
}

func TestOpenAPIDocumentIsCurrent(t *testing.T) {
	const path = "../docs/openapi.json"
	var served bytes.Buffer
	if err := json.Indent(&served, newServer(t).do("GET /openapi.json", "", "").Body.Bytes(), "", "  "); err != nil {
		t.Fatal(err)
	}
	if *update {
		if err := os.WriteFile(path, served.Bytes(), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if committed, err := os.ReadFile(path); err != nil || !bytes.Equal(committed, served.Bytes()) {
		t.Errorf("%s is stale (%v): run make generate", path, err)
	}
}
