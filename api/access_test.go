package api_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/inquest-ci/inquest/api"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/service/auth"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/access"
	"github.com/inquest-ci/inquest/internal/wire/repairs"
)

const redReport = `<testsuite name="s"><testcase name="a"><failure message="boom"/></testcase></testsuite>`

// setUp makes the org acme with the project shop and the admin github:ann, and returns its operator's token.
func (s *server) setUp() string {
	return must(s.auth.SetUp(s.Context(), "test", access.OrgRequest{Name: "acme", Project: "shop", Admin: "github:Ann"})).AdminToken.Secret
}

func (s *server) token(admin, fields string) access.NewToken {
	s.Helper()
	return decode[access.NewToken](s.as(admin, "POST /v1/tokens", `{"name":"t",`+fields+`}`, 200, "inq_"))
}

func (s *server) otherOrg(operator, project string) string {
	return decode[access.NewOrg](s.as(operator, "POST /v1/orgs", `{"name":"of-`+project+`","project":"`+project+`"}`, 200, "")).AdminToken.Secret
}

// TestEveryRouteIsGuarded takes the routes from the OpenAPI document, and what each
// needs from this table, so that a new one fails until it is listed here.
func TestEveryRouteIsGuarded(t *testing.T) {
	needs := map[string]string{}
	for scopes, operations := range map[string]string{
		"public":             "health readiness sign-in finish-sign-in sign-out get-client",
		"any":                "whoami",
		"upload":             "ingest rerun import gate begin save-repair",
		"upload investigate": "save-sources",
		"read upload":        "list-quarantine",
		"read": `metrics list-projects export report explain list-gate-answers get-policy list-audit-log list-investigations get-investigation
			get-ai-policy get-capture list-repairs get-repair overview review-team list-teams attention list-tests list-incidents profile-test list-runs get-run list-reviews list-rulings list-providers plan-actions`,
		"investigate": "investigate cancel-investigation explain-with-model speak-investigation end-review add-ruling undo-ruling",
		"admin": `create-project list-members set-member remove-member list-org-audit-log list-tokens create-token revoke-token list-agents bind-agent unbind-agent
			list-repositories allow-repository remove-repository add-to-quarantine release-from-quarantine sync-quarantine alias-test exclude-run change-policy change-ai-policy get-destinations`,
		"operator": "list-orgs create-org change-destinations",
	} {
		for operation := range strings.FieldsSeq(operations) {
			needs[operation] = scopes
		}
	}

	s := newServer(t)
	operator := s.setUp()
	stranger, namesake := s.otherOrg(operator, "other"), s.otherOrg(operator, "shop")
	s.as(operator, "POST /v1/projects", `{"name":"second"}`, 200, "")
	elsewhere := s.token(operator, `"scopes":["admin"],"project":"second"`).Secret
	tokens := map[access.Scope]string{}
	for _, scope := range access.AllScopes() {
		tokens[scope] = s.token(operator, `"scopes":["`+string(scope)+`"]`).Secret
	}

	// Acme has one of everything, and each has its name in it.
	s.as(operator, "POST ~/uploads?run=acme-run", strings.Replace(redReport, `"a"`, `"acme-test"`, 1), 200, "")
	s.as(operator, "POST ~/gate", `{"run":"acme-run"}`, 200, "")
	s.as(operator, "POST ~/investigations", `{"run":"acme-run"}`, 503, "")
	shop := must(s.store.Project(t.Context(), flake.ProjectRef{Org: "acme", Project: "shop"}))
	must(shop.SaveRepair(t.Context(), repairs.Repair{ID: "rep-acme", Outcome: repairs.NeedsReview}))
	must(shop.AddRuling(t.Context(), flake.IncidentRuling{Kind: flake.Noted, Reason: "acme"}, nil, store.Owner{}))
	ids := strings.NewReplacer(
		"{project}", "shop", "{name}", "install.sh", "{test}", "acme-test", "{provider}", "github", "{sha256}", must(shop.SaveCapture(t.Context(), []byte("acme"))),
		"investigations/{id}", "investigations/"+must(shop.Investigations(t.Context(), store.InvestigationFilter{}, "", 1))[0].ID, "runs/{id}", "runs/acme-run", "reviews/{id}", "reviews/1", "rulings/{id}", "rulings/1", "repairs/{id}", "repairs/rep-acme", "members/{id}", "members/github:ann",
		"tokens/{id}", "tokens/"+s.token(operator, `"scopes":["read"]`).ID,
		"agents/{id}", "agents/"+decode[access.Binding](s.as(operator, "POST /v1/agents", `{"agent":"acme-bot","member":"github:ann","subject":"s","scopes":["read"]}`, 200, "")).ID,
		"repositories/{id}", "repositories/"+decode[access.Repository](s.as(operator, "POST ~/repositories", `{"id":"7"}`, 200, "")).ID)

	bodies := map[string]string{"end-review": `{"approved":true,"reason":"r"}`, "add-ruling": `{"kind":"note","reason":"r"}`, "undo-ruling": `{"reason":"r"}`}
	var removals []string
	type operation struct {
		OperationID string
		Security    []map[string][]string
	}
	for path, methods := range decode[struct {
		Paths map[string]map[string]operation
	}](s.as("", "GET /openapi.json", "", 200, "")).Paths {
		for method, op := range methods {
			route, need := strings.ToUpper(method)+" "+ids.Replace(path), needs[op.OperationID]
			delete(needs, op.OperationID)
			if need == "" || strings.Contains(route, "{") || (need == "public") != (op.Security == nil) {
				t.Errorf("%s (%s) needs %q, and is described with %v: list it in this test", route, op.OperationID, need, op.Security)
			}
			if need == "public" {
				continue
			}
			s.as("", route, "", 401, "needs a credential")
			s.as("inq_GUESS", route, "", 401, "")
			s.as(stranger, route, "", 404, "no org", "Inquest-Org", "acme")

			inProject := strings.Contains(path, "{project}")
			if inProject {
				s.as(stranger, route, "", 404, "no project")
				s.as(elsewhere, route, "", 404, "no project")
			} else if need != "read" && need != "any" {
				s.as(elsewhere, route, "", 403, "")
			}
			if strings.Contains(strings.Replace(path, "{project}", "", 1), "{") {
				s.as(namesake, route, bodies[op.OperationID], 404, "")
			} else if reply := s.do(route, "", "", "Authorization", "Bearer "+namesake); strings.Contains(reply.Body.String(), "acme") || strings.Contains(reply.Body.String(), "github:ann") {
				t.Errorf("%s shows another org %s", route, reply.Body)
			}

			for scope, token := range tokens {
				if need != "any" && !slices.ContainsFunc(access.ParseScopes(need), access.Scopes{scope}.Allow) {
					s.as(token, route, "", 403, "needs the scope")
				} else if method == "delete" { // the others' tries must find it there
					removals = append(removals, route)
				} else if reply := s.do(route, "", "", "Authorization", "Bearer "+token); reply.Code == 401 || reply.Code == 403 || reply.Code == 404 || reply.Code == 500 {
					t.Errorf("%s with the scope %s: got %d %s", route, scope, reply.Code, reply.Body)
				}
			}
		}
	}
	for _, route := range slices.Sorted(slices.Values(removals)) { // a binding before its member
		s.as(tokens[access.ScopeAdmin], route, "", 204, "")
	}
	if len(needs) > 0 {
		t.Errorf("no such routes: %v", needs)
	}
}

func TestTheFirstTokenTurnsAuthenticationOn(t *testing.T) {
	s := newServer(t)
	s.as("", "GET /v1/whoami", "", 200, `"name":"ann","org":"default"`, "Inquest-Actor", "ann")
	s.as("", "GET /v1/whoami", "", 403, "Origin", "Origin", "http://site.example")
	admin := s.setUp()
	s.as("", "GET /v1/whoami", "", 401, "inquest admin setup")
	s.as(admin, "PATCH ~/policy", `{"default_branch":"trunk"}`, 200, "", "Inquest-Actor", "someone else")
	s.as(admin, "GET ~/audit", "", 200, `"actor":"token setup (tok-`)
	s.as(admin, "POST /v1/projects/typo/uploads", redReport, 404, "inquest admin projects create typo")
	s.as(admin, "DELETE /v1/tokens/"+admin, "", 404, "no such token")
	if strings.Contains(s.log.String(), admin) || !strings.Contains(s.log.String(), `org=acme caller="token setup`) {
		t.Errorf("the log is:\n%s", &s.log)
	}
}

func TestATokenEndsWithItsTimeItsRevocationOrItsMember(t *testing.T) {
	s := newServer(t)
	operator := s.setUp()
	admin, brief := s.token(operator, `"scopes":["admin"]`), s.token(operator, `"scopes":["read"],"expires_at":"`+time.Now().Add(time.Hour).Format(time.RFC3339)+`"`)
	s.as(admin.Secret, "POST /v1/tokens", `{"name":"t","scopes":["operator"]}`, 403, "more than you")
	s.as(admin.Secret, "POST /v1/tokens", `{"name":"t","scopes":["write"]}`, 400, "unknown scope")
	s.as(admin.Secret, "POST /v1/tokens", `{"name":"t","scopes":["read"],"expires_at":"2999-01-01T00:00:00Z"}`, 400, "two years")
	if listed := s.as(admin.Secret, "GET /v1/tokens", "", 200, brief.ID); strings.Contains(string(listed), "inq_") {
		t.Errorf("the list has a secret: %s", listed)
	}

	hers := s.token(admin.Secret, `"scopes":["admin"],"member":"github:ANN"`).Secret
	s.as(hers, "GET /v1/members", "", 200, "github:ann")
	s.as(admin.Secret, "POST /v1/members", `{"name":"github:ann","role":"viewer"}`, 200, "")
	s.as(hers, "GET /v1/whoami", "", 200, `"scopes":["read"]`)
	s.as(admin.Secret, "DELETE /v1/members/github:ann", "", 204, "")
	s.as(admin.Secret, "POST /v1/members", `{"name":"github:ann","role":"admin"}`, 200, "")
	s.as(hers, "GET /v1/whoami", "", 401, "revoked")

	s.as(operator, "POST ~/uploads", redReport, 200, `"warnings":[]`)
	s.as(s.token(operator, `"scopes":["upload"],"expires_at":"`+time.Now().AddDate(0, 0, 13).Format(time.RFC3339)+`"`).Secret, "POST ~/uploads", redReport, 200, "expires on")
	s.as(brief.Secret, "GET ~/policy", "", 200, "")
	s.ahead = time.Hour
	s.as(brief.Secret, "GET ~/policy", "", 401, "expired")
	s.as(operator, "DELETE /v1/tokens/"+admin.ID, "", 204, "")
	s.as(admin.Secret, "GET ~/policy", "", 401, "revoked")
	s.as(operator, "GET /v1/audit?limit=1", "", 200, `"action":"token_revoke","subject":"`+admin.ID)
}

func TestListsArePagedByCursor(t *testing.T) {
	s := newServer(t)
	admin := s.setUp()
	for _, name := range []string{"b", "a", "z"} {
		s.as(admin, "POST /v1/projects", `{"name":"`+name+`"}`, 200, "")
	}
	s.as(admin, "GET /v1/projects?limit=2", "", 200, `{"items":[{"name":"a"},{"name":"b"}],"next_cursor":"b"}`)
	s.as(admin, "GET /v1/projects?limit=2&cursor=b", "", 200, `{"items":[{"name":"shop"},{"name":"z"}]}`)
	s.as(admin, "GET /v1/projects?cursor=%00", "", 400, "cursor")
}

func TestOneCallersFloodIsRefusedAndNoOtherIs(t *testing.T) {
	s := newServerWith(t, auth.Config{}, api.Config{RateLimit: 1})
	admin := s.setUp()
	flooder := s.token(admin, `"scopes":["read"]`).Secret
	reply, sent := httptest.NewRecorder(), 0
	for ; reply.Code == http.StatusOK && sent < 1000; sent++ {
		reply = s.do("GET /v1/whoami", "", "", "Authorization", "Bearer "+flooder)
	}
	if reply.Code != http.StatusTooManyRequests || sent < 6 || reply.Header().Get("Retry-After") == "" {
		t.Errorf("request %d got %d %v", sent, reply.Code, reply.Header())
	}
	s.as(admin, "GET /metrics", "", 200, `inquest_http_requests_total{route="GET /v1/whoami",status="429"} 1`)
}

// stalled is a body that says when it is first read, and ends only when it is told to.
type stalled struct{ read, end chan struct{} }

func (s stalled) Read([]byte) (int, error) {
	s.read <- struct{}{}
	<-s.end
	return 0, io.ErrUnexpectedEOF
}

func TestOneProjectsBacklogShutsOutNoOther(t *testing.T) {
	s := newServer(t)
	var senders sync.WaitGroup
	body := stalled{make(chan struct{}), make(chan struct{})}
	for range 1000 {
		senders.Go(func() {
			s.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "http://localhost/v1/projects/shop/uploads", body))
		})
		<-body.read
	}
	s.as("", "POST ~/uploads", redReport, 429, "uploads under way")
	s.as("", "POST /v1/projects/quiet/uploads", redReport, 200, "")
	close(body.end)
	senders.Wait()
	s.as("", "POST ~/uploads", redReport, 200, "")
}

// endless is a body that counts what is taken of it.
type endless struct{ read int }

func (e *endless) Read(p []byte) (int, error) { e.read += len(p); return len(p), nil }

func TestALargeUploadIsRefusedUnread(t *testing.T) {
	const limit = 1 << 20
	s := newServerWith(t, auth.Config{}, api.Config{MaxUpload: limit})
	for length, mostRead := range map[int64]int{limit + 1: 0, -1: limit + 1} {
		body, reply := new(endless), httptest.NewRecorder()
		request := httptest.NewRequest(http.MethodPost, "http://localhost/v1/projects/shop/uploads", body)
		request.ContentLength = length
		if s.ServeHTTP(reply, request); reply.Code != http.StatusRequestEntityTooLarge || body.read > mostRead || !strings.Contains(reply.Body.String(), "1 MiB") {
			t.Errorf("with length %d: got %d %s after %d bytes", length, reply.Code, reply.Body, body.read)
		}
	}
	var large strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&large, `<testcase name="t%d"/>`, i)
	}
	s.as("", "POST ~/uploads", "<testsuite>"+large.String()+"</testsuite>", 200, `"passed":5000`)
	s.as("", "GET /metrics", "", 200, "inquest_results_total 5000")
}

func TestAnOrgsMetricsAreItsOwn(t *testing.T) {
	s := newServer(t)
	operator := s.setUp()
	ours, theirs := s.token(operator, `"scopes":["read"]`).Secret, s.otherOrg(operator, "shop")
	s.as(theirs, "POST ~/uploads?run=1", redReport, 200, "")
	for token, want := range map[string]string{ours: "0", theirs: "1", operator: "1"} {
		s.as(token, "GET /metrics", "", 200, "inquest_waiting_runs "+want)
		if text := s.do("GET /metrics", "", "", "Authorization", "Bearer "+token).Body.String(); strings.Contains(text, "/uploads") != (want == "1") || strings.Contains(text, "process_cpu_seconds") != (token == operator) {
			t.Errorf("with %s waiting: got %s", want, text)
		}
	}
}

func TestAKeyFitsOneRequest(t *testing.T) {
	s := newServer(t)
	s.as("", "POST ~/uploads?run=1", redReport, 200, "")
	s.as("", "POST ~/uploads?run=2", redReport, 200, "")
	var answer flake.Answer
	must(0, json.Unmarshal(s.do("POST ~/gate", "application/json", `{"run":"1"}`).Body.Bytes(), &answer))
	rerun := "POST ~/reruns?run=1&upload=1&test=" + answer.Failures[0].ID
	for _, c := range []struct {
		key, route, body string
		status           int
	}{
		{"a", "POST ~/gate", `{"run":"1"}`, 200}, {"a", "POST ~/gate", `{"run":"1"}`, 200},
		{"a", "POST ~/gate", `{"run":"2"}`, 409}, {"a", "POST ~/gate", `{"run":"1","allow_inherited":true}`, 409},
		{"b", rerun, redReport, 200}, {"b", rerun, redReport, 200}, {"b", rerun, strings.Replace(redReport, "boom", "bang", 1), 409},
	} {
		if reply := s.do(c.route, "application/json", c.body, "Idempotency-Key", c.key); reply.Code != c.status {
			t.Errorf("%+v: got %d %s", c, reply.Code, reply.Body)
		}
	}
}
