package api_test

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"golang.org/x/oauth2"

	"github.com/inquest-ci/inquest/api"
	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/service/auth"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/access"
)

const publicURL = "https://inquest.example"

type claims = map[string]any

var rsaKeys = sync.OnceValue(func() [2]*rsa.PrivateKey {
	return [2]*rsa.PrivateKey{must(rsa.GenerateKey(rand.Reader, 2048)), must(rsa.GenerateKey(rand.Reader, 2048))}
})

// issuer stands in for GitHub, GitHub Actions, Auth0 and any OIDC provider.
type issuer struct {
	*httptest.Server
	name      string
	published atomic.Int32 // which key
	fetches   atomic.Int32
	// person is who signs in, and asked what the browser was last sent with.
	person claims
	asked  url.Values
}

func newIssuer(t *testing.T, path string) *issuer {
	i, mux := new(issuer), http.NewServeMux()
	i.Server = httptest.NewServer(mux)
	t.Cleanup(i.Close)
	i.name = i.URL + path
	serve := func(pattern string, reply func(*http.Request) any) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(reply(r))
		})
	}
	serve("GET "+strings.TrimSuffix(path, "/")+"/.well-known/openid-configuration", func(*http.Request) any {
		return claims{"issuer": i.name, "jwks_uri": i.URL + "/keys", "authorization_endpoint": i.URL + "/authorize", "token_endpoint": i.URL + "/login/oauth/access_token"}
	})
	serve("GET /keys", func(*http.Request) any {
		i.fetches.Add(1)
		n := i.published.Load()
		return claims{"keys": []any{claims{"kty": "unknown"}, jose.JSONWebKey{Key: rsaKeys()[n].Public(), KeyID: fmt.Sprint(n)}}}
	})
	serve("POST /login/oauth/access_token", func(r *http.Request) any {
		_, basic, _ := r.BasicAuth()
		if r.FormValue("code") != "good" || basic+r.FormValue("client_secret") != "secret" || oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) != i.asked.Get("code_challenge") {
			return claims{"error": "bad_verification_code"} // with 200, as GitHub does
		}
		return claims{"access_token": "access", "id_token": i.sign(0, claims{"aud": "client", "nonce": i.asked.Get("nonce")}, i.person)}
	})
	serve("GET /api/v3/user", func(r *http.Request) any {
		return map[string]claims{"Bearer access": i.person}[r.Header.Get("Authorization")]
	})
	return i
}

func (i *issuer) sign(key int, layers ...claims) string {
	return i.signWith(jose.SigningKey{Algorithm: jose.RS256, Key: jose.JSONWebKey{Key: rsaKeys()[key], KeyID: fmt.Sprint(key)}}, layers...)
}

func (i *issuer) signWith(key jose.SigningKey, layers ...claims) string {
	all := claims{"iss": i.name, "aud": publicURL, "exp": time.Now().Add(48 * time.Hour).Unix()}
	for _, layer := range layers {
		maps.Copy(all, layer)
	}
	return must(must(must(jose.NewSigner(key, nil)).Sign(must(json.Marshal(all)))).CompactSerialize())
}

// signIn goes as a browser would, and demands a status at the end. It returns the session's cookie, and where it was sent.
func (s *server) signIn(i *issuer, provider, next, callback string, status int) (cookie, location string) {
	s.Helper()
	begun := s.do("GET /auth/"+provider+"/login?next="+url.QueryEscape(next), "", "")
	i.asked = must(url.Parse(begun.Header().Get("Location"))).Query()
	if i.asked.Get("redirect_uri") != publicURL+"/auth/"+provider+"/callback" {
		s.Fatalf("got %d %v %s", begun.Code, begun.Header(), begun.Body)
	}
	first := func(reply *httptest.ResponseRecorder) string {
		cookie, attributes, _ := strings.Cut(reply.Header().Get("Set-Cookie"), ";")
		if cookie != "" && !strings.Contains(attributes, "HttpOnly; Secure; SameSite=Lax") {
			s.Errorf("a cookie has %s", attributes)
		}
		return cookie
	}
	ended := s.do("GET /auth/"+provider+"/callback?iss=x&"+strings.Replace(callback, "STATE", i.asked.Get("state"), 1), "", "", "Cookie", first(begun))
	if ended.Code != status {
		s.Errorf("signing in as %v with %s: got %d %s, want %d", i.person, callback, ended.Code, ended.Body, status)
	}
	return first(ended), ended.Header().Get("Location")
}

const goodCallback = "code=good&state=STATE"

func TestSigningInWithGitHub(t *testing.T) {
	i := newIssuer(t, "")
	s := newServerWith(t, auth.Config{PublicURL: publicURL, GitHubURL: i.URL, GitHub: auth.App{ID: "client", Secret: "secret"}}, api.Config{})
	s.as("", "GET /v1/whoami", "", 401, "")
	s.as("", "GET /auth/oidc/login", "", 404, "INQUEST_OIDC_ISSUER")
	admin := s.setUp()

	i.person = claims{"id": 1, "login": "ANN"}
	for _, callback := range []string{"code=good&state=forged", "code=bad&state=STATE", "error=access_denied&state=STATE"} {
		s.signIn(i, "github", "", callback, 401)
	}
	s.as("", "GET /auth/github/callback?code=good&state="+i.asked.Get("state"), "", 401, "did not begin")
	for next, want := range map[string]string{"/v1/projects?limit=1": "/v1/projects?limit=1", "//evil.example": "/", `/\evil.example`: "/", "/\t/evil.example": "/", "https://evil.example": "/"} {
		if _, location := s.signIn(i, "github", next, goodCallback, 303); location != want {
			t.Errorf("asked for %q, and was sent to %q", next, location)
		}
	}

	// Her membership follows her id, and not her old login.
	i.person = claims{"id": 2, "login": "ann"}
	s.signIn(i, "github", "", goodCallback, 403)
	i.person = claims{"id": 1, "login": "renamed"}
	cookie, _ := s.signIn(i, "github", "", goodCallback, 303)
	s.as("", "POST /v1/projects", `{"name":"mine"}`, 200, "", "Cookie", cookie, "Sec-Fetch-Site", "same-origin")
	s.as("", "POST /v1/projects", `{"name":"theirs"}`, 403, "cross-site", "Cookie", cookie, "Sec-Fetch-Site", "cross-site")
	s.as("", "POST /v1/projects", `{"name":"theirs"}`, 401, "", "Cookie", cookie, "Sec-Fetch-Site", "cross-site", "Authorization", "Basic x")
	s.as(admin, "GET /v1/audit?limit=1", "", 200, `"subject":"mine","at"`)
	s.as("", "POST /auth/logout", "", 303, "", "Cookie", cookie)
	s.as("", "GET /v1/whoami", "", 401, "sign in again", "Cookie", cookie)

	s.as(s.otherOrg(admin, "lab"), "POST /v1/members", `{"name":"github:renamed","role":"viewer"}`, 200, "")
	cookie, _ = s.signIn(i, "github", "", goodCallback, 303)
	s.as("", "GET /v1/projects", "", 400, "more than one org", "Cookie", cookie)
	s.as("", "GET /v1/whoami", "", 200, `"orgs":["acme","of-lab"]`, "Cookie", cookie)
	s.as("", "GET /v1/whoami", "", 200, `"org":"of-lab","scopes":["read"]`, "Cookie", cookie, "Inquest-Org", "of-lab")
	s.ahead = auth.SessionLength
	s.as("", "GET /v1/whoami", "", 401, "", "Cookie", cookie, "Inquest-Org", "acme")
}

func TestSigningInByOIDC(t *testing.T) {
	i := newIssuer(t, "/")
	s := newServerWith(t, auth.Config{PublicURL: publicURL, OIDCIssuer: i.name, OIDC: auth.App{ID: "client", Secret: "secret"}, Auth0Issuer: i.URL}, api.Config{})
	admin := s.setUp()
	s.as(admin, "POST /v1/members", `{"name":"Bo@example.com","role":"developer"}`, 200, "")
	s.as(admin, "POST /v1/members", `{"name":"di@mail.example","role":"admin"}`, 200, "")
	s.as(admin, "POST /v1/members", `{"name":"oidc:Cy","role":"viewer"}`, 200, "")
	for _, c := range []struct {
		person claims
		status int
	}{
		{claims{"sub": "x", "email": "bo@example.com", "email_verified": false}, 403},
		{claims{"sub": "x", "email": "di@ma\u0130l.example", "email_verified": true}, 403}, // in lower case, that is an i
		{claims{"sub": "x", "email": "github:ann", "email_verified": true}, 403},
		{claims{"sub": "Cy", "nonce": "replayed"}, 401},
		{claims{"sub": "Cy", "aud": "another client"}, 401},
		{claims{"sub": "Cy"}, 303},
		{claims{"sub": "auth0|bo", "email": "BO@example.com", "email_verified": "true"}, 303},
		{claims{"sub": "later", "email": "bo@example.com", "email_verified": true}, 403},
	} {
		i.person = c.person
		s.signIn(i, "oidc", "", goodCallback, c.status)
	}
	s.as(admin, "POST /v1/agents", `{"agent":"bot","member":"bo@example.com","scopes":["read"]}`, 200, `"subject":"auth0|bo"`)
}

func TestEntraIDVouchesForAnAddressByItsDomain(t *testing.T) {
	i := newIssuer(t, "/tenant/v2.0")
	s := newServerWith(t, auth.Config{PublicURL: publicURL, OIDCIssuer: i.name, OIDC: auth.App{ID: "client", Secret: "secret"}}, api.Config{})
	s.as(s.setUp(), "POST /v1/members", `{"name":"bo@example.com","role":"developer"}`, 200, "")
	for _, c := range []struct {
		person claims
		status int
	}{
		{claims{"email": "bo@example.com"}, 403},
		{claims{"email": "bo@example.com", "xms_edov": false}, 403},
		{claims{"email": "bo@example.com", "xms_edov": true, "email_verified": false}, 403},
		{claims{"preferred_username": "bo@example.com", "xms_edov": true}, 403},
		{claims{"email": "bo@example.com", "xms_edov": true}, 303},
	} {
		i.person = c.person
		i.person["sub"] = "bo"
		s.signIn(i, "oidc", "", goodCallback, c.status)
	}
}

var job = claims{"repository_id": "42", "repository": "acme/shop", "run_id": "900", "run_attempt": "2", "event_name": "push", "ref": "refs/heads/main", "sha": "c1"}

func actionsServer(t *testing.T, public string) (*server, *issuer, string) {
	i := newIssuer(t, "/_services/token")
	s := newServerWith(t, auth.Config{PublicURL: public, GitHubURL: i.URL}, api.Config{})
	admin := s.setUp()
	s.as(admin, "POST ~/repositories", `{"id":"acme/shop"}`, 400, "gh api")
	s.as(admin, "POST ~/repositories", `{"id":"42"}`, 200, "")
	return s, i, admin
}

func TestOnlyTheDefaultBranchsOwnJobsWriteItsHistory(t *testing.T) {
	s, i, admin := actionsServer(t, publicURL)
	const lie = "POST ~/uploads?run=900&branch=main&commit=c1&started_at="
	s.as(i.sign(0, job), "POST ~/uploads?run=other&branch=topic", redReport, 200, `"run":"900","attempt":2,"job":"","shard":"","env":"","commit":"c1","branch":"main"`)
	for n, other := range []claims{
		{"event_name": "pull_request", "ref": "refs/pull/5/merge", "head_ref": "main"},
		{"event_name": "pull_request_target", "head_ref": "main"},
		{"event_name": "workflow_run"},
		{"event_name": "issue_comment"},
		{"ref": "refs/tags/main"},
		{"event_name": "merge_group", "ref": "refs/heads/gh-readonly-queue/main/pr-5"},
	} {
		token := i.sign(0, job, other, claims{"run_id": fmt.Sprint(n)})
		s.as(token, lie+time.Now().AddDate(0, 11, 0).UTC().Format(time.RFC3339), redReport, 200, fmt.Sprintf(`"run":"%d"`, n))
		s.as(token, "POST ~/gate", `{"run":"900"}`, 200, fmt.Sprintf(`"run":"%d"`, n))
		s.as(token, "POST ~/reruns?run=900&upload=1&test=x", redReport, 404, "no upload 1")
		s.as(token, "POST ~/imports", "run,test,outcome\n1,a,ok\n", 403, "only upload and gate")
	}
	s.as(i.sign(0, job), "POST ~/uploads?job=other&imported=true", redReport, 200, `"duplicate":false`) // so it was not taken for imported
	s.as(admin, "GET ~/report", "", 200, `"runs":1,`)
	s.as(admin, "GET ~/tests/a", "", 200, `"results":1,`)
}

func TestAJobsTargetBranchComesFromItsToken(t *testing.T) {
	s, i, _ := actionsServer(t, publicURL)
	s.as(i.sign(0, job), "POST ~/uploads", `<testsuite><testcase name="a"/></testsuite>`, 200, "")
	s.as(i.sign(0, job, claims{"run_id": "901", "ref": "refs/heads/release/2"}), "POST ~/uploads", redReport, 200, "")
	for n, c := range []struct {
		claims
		want string
	}{
		{claims{"event_name": "pull_request", "ref": "refs/pull/5/merge", "head_ref": "a", "base_ref": "release/2"}, `"decision":"inherited"`},
		{claims{"event_name": "pull_request", "ref": "refs/pull/6/merge", "head_ref": "b", "base_ref": "main"}, `"decision":"blocking"`},
		{claims{"event_name": "merge_group", "ref": "refs/heads/gh-readonly-queue/release/2/pr-5-0a1b"}, `"decision":"inherited"`},
		{claims{"event_name": "merge_group", "ref": "refs/heads/gh-readonly-queue/main/pr-6-0a1b"}, `"decision":"blocking"`},
	} {
		token := i.sign(0, job, c.claims, claims{"run_id": fmt.Sprint(n)})
		s.as(token, "POST ~/uploads?target_branch=release/2", redReport, 200, "")
		s.as(token, "POST ~/gate", `{}`, 200, c.want)
	}
}

func TestAJobsTokenIsChecked(t *testing.T) {
	s, i, admin := actionsServer(t, publicURL)
	s.as(i.sign(0, job, claims{"repository_id": "43"}), "GET /v1/whoami", "", 403, "repositories allow 43")
	for _, token := range []string{
		i.sign(0, job, claims{"aud": "https://another.example"}),
		i.sign(0, job, claims{"exp": time.Now().Add(-time.Minute).Unix()}),
		i.sign(0, job, claims{"iss": "https://another.example"}),
		i.signWith(jose.SigningKey{Algorithm: jose.RS256, Key: jose.JSONWebKey{Key: rsaKeys()[1], KeyID: "0"}}, job),
		i.signWith(jose.SigningKey{Algorithm: jose.PS256, Key: rsaKeys()[0]}, job),
		i.signWith(jose.SigningKey{Algorithm: jose.HS256, Key: rsaKeys()[0].N.Bytes()}, job),
		"eyJhbGciOiJub25lIn0." + strings.Split(i.sign(0, job), ".")[1] + ".",
		i.sign(1, job),
	} {
		s.as(token, "GET /v1/whoami", "", 401, "")
	}
	if n := i.fetches.Load(); n > 2 { // two, if this machine has stalled
		t.Errorf("the keys were fetched %d times", n)
	}

	i.published.Store(1)
	s.ahead = time.Minute
	s.as(i.sign(1, job), "GET /v1/whoami", "", 200, "run 900 of acme/shop")
	i.Close()
	s.ahead = 2 * time.Hour
	s.as(i.sign(1, job), "GET /v1/whoami", "", 200, "")
	s.as(i.sign(0, job), "GET /v1/whoami", "", 503, "cannot be fetched")
	s.as(admin, "DELETE ~/repositories/42", "", 204, "")
	s.as(i.sign(1, job), "GET /v1/whoami", "", 403, "")
}

func TestTheIssuerOfJobsTokensCanBeSet(t *testing.T) {
	custom, usual := newIssuer(t, "/acme"), newIssuer(t, "/_services/token")
	s := newServerWith(t, auth.Config{PublicURL: publicURL, GitHubURL: usual.URL, ActionsIssuer: custom.name + "/"}, api.Config{})
	s.as(s.setUp(), "POST ~/repositories", `{"id":"42"}`, 200, "")
	s.as(custom.sign(0, job), "GET /v1/whoami", "", 200, "run 900 of acme/shop")
	s.as(usual.sign(0, job), "GET /v1/whoami", "", 401, "INQUEST_ACTIONS_ISSUER")
	for _, c := range []auth.Config{{ActionsIssuer: custom.name}, {PublicURL: publicURL, ActionsIssuer: "acme"}} {
		if _, err := auth.New(s.store, time.Now, c); !strings.Contains(fmt.Sprint(err), "INQUEST_ACTIONS_ISSUER") {
			t.Errorf("%+v gave %v", c, err)
		}
	}
}

func TestTheClientGetsAJobsTokenByItself(t *testing.T) {
	front := httptest.NewUnstartedServer(nil)
	s, i, _ := actionsServer(t, "http://"+front.Listener.Addr().String())
	front.Config.Handler = s
	front.Start()
	defer front.Close()
	runner := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "Bearer runner" {
			_ = json.NewEncoder(w).Encode(claims{"value": i.sign(0, job, claims{"aud": r.FormValue("audience")})})
		}
	}))
	defer runner.Close()
	c := must(client.Remote(front.URL+"/", client.Credential{ActionsURL: runner.URL + "?api-version=2.0", ActionsToken: "runner"}, "shop"))
	report := client.File{Name: "r.xml", Open: func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(redReport)), nil }}
	if receipt, err := c.Ingest(t.Context(), flake.Origin{}, []client.File{report}); err != nil || receipt.Run != "900" {
		t.Errorf("got %+v, %v", receipt, err)
	}
}

func TestAnAgentCanOnlyNarrowItsPersonsRights(t *testing.T) {
	i := newIssuer(t, "/")
	s := newServerWith(t, auth.Config{PublicURL: publicURL, Auth0Issuer: i.URL}, api.Config{})
	admin := s.setUp()
	delegated := claims{"sub": "auth0|ann", "act": claims{"sub": "bot", "act": claims{"sub": "earlier"}}, "scope": "openid admin", "aud": []string{publicURL, "userinfo"}}
	agent := i.sign(0, delegated)
	s.as(agent, "GET /v1/whoami", "", 403, "no binding")

	bind := func(fields string, status int, want string) []byte {
		return s.as(admin, "POST /v1/agents", `{"agent":"bot","member":"github:ann",`+fields+`}`, status, want)
	}
	const usual = `"subject":"auth0|ann","scopes":["investigate"]`
	bind(`"scopes":["read"]`, 400, "subject")
	bind(`"subject":"auth0|ann","scopes":["admin"]`, 403, "more than an agent")
	bind(usual+`,"expires_at":"`+time.Now().Add(9*time.Hour).Format(time.RFC3339)+`"`, 400, "8 hours")
	binding := decode[access.Binding](bind(usual, 200, ""))

	s.as(agent, "GET /v1/whoami", "", 200, `"name":"agent bot for github:ann","org":"acme","scopes":["read","investigate"]`)
	s.as(i.sign(0, delegated, claims{"scope": "read", "permissions": []string{"investigate"}}), "GET /v1/whoami", "", 200, `"scopes":["read"]`)
	s.as(i.sign(0, delegated, claims{"scope": ""}), "GET ~/policy", "", 403, "has none")
	s.as(i.sign(0, delegated, claims{"sub": "auth0|bo"}), "GET /v1/whoami", "", 403, "no binding")
	s.as(i.sign(0, delegated, claims{"act": claims{"sub": "other", "act": claims{"sub": "bot"}}}), "GET /v1/whoami", "", 403, "no binding")
	s.as(i.sign(0, delegated, claims{"act": nil}), "GET /v1/whoami", "", 401, "not delegated")
	s.as(i.sign(0, delegated, claims{"cnf": claims{"jkt": "x"}}), "GET /v1/whoami", "", 401, "bound to a key")

	s.as(admin, "POST ~/uploads?run=1", redReport, 200, "")
	s.as(agent, "POST ~/investigations", `{"run":"1"}`, 503, "Temporal is down")
	s.as(admin, "GET /v1/audit?limit=1", "", 200, `"subject":"POST /v1/projects/shop/investigations"`)
	shop := must(s.store.Project(t.Context(), flake.ProjectRef{Org: "acme", Project: "shop"}))
	if by := must(shop.Investigations(t.Context(), store.InvestigationFilter{}, "", 1))[0].StartedBy; by != "agent bot for github:ann" {
		t.Errorf("it was started by %q", by)
	}

	s.as(agent, "POST ~/investigations/inv-any/rulings", `{"kind":"flaky","reason":"it is"}`, 403, "a ruling is for a person")
	s.as(agent, "POST ~/rulings/1/undo", `{"reason":"it is not"}`, 403, "a ruling is for a person")

	s.as(admin, "POST /v1/members", `{"name":"github:ann","role":"viewer"}`, 200, "")
	s.as(agent, "GET /v1/whoami", "", 200, `"scopes":["read"]`)
	s.ahead = 8 * time.Hour
	s.as(agent, "GET /v1/whoami", "", 403, "run out")
	s.ahead = 0
	s.as(admin, "DELETE /v1/agents/"+binding.ID, "", 204, "")
	s.as(agent, "GET /v1/whoami", "", 403, "no binding")
}
