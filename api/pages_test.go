package api_test

import (
	"html"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/inquest-ci/inquest/api"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/service/auth"
	"github.com/inquest-ci/inquest/internal/ui/web"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// newSite is newServerWith the web app. What needs a browser is tested in cmd/inquest.
func newSite(t *testing.T, trust auth.Config) *server {
	config := web.Config{PublicURL: trust.PublicURL, Log: slog.New(slog.NewTextHandler(t.Output(), nil))}
	return newServerWith(t, trust, api.Config{Pages: func(api http.Handler) http.Handler { return web.Handler(api, config) }})
}

// browse asks for a page or sends a form, and demands a status and some text in the page or its redirect.
func (s *server) browse(route, form string, status int, want string, header ...string) *httptest.ResponseRecorder {
	s.Helper()
	reply := s.do(route, "application/x-www-form-urlencoded", form, header...)
	if page := reply.Header().Get("Location") + html.UnescapeString(reply.Body.String()); reply.Code != status || !strings.Contains(page, want) {
		s.Errorf("%s with %q: got %d %.600s, want %d with %s", route, form, reply.Code, page[max(0, strings.Index(page, "<main")):], status, want)
	}
	return reply
}

// signedIn returns a site, and the session of an admin of acme who can also view of-shop.
// Each of those has a project called shop, and she is no member of of-lab.
func signedIn(t *testing.T) (s *server, cookie string) {
	i := newIssuer(t, "")
	s = newSite(t, auth.Config{PublicURL: publicURL, GitHubURL: i.URL, GitHub: auth.App{ID: "client", Secret: "secret"}})
	acme := s.setUp()
	other := s.otherOrg(acme, "shop")
	s.otherOrg(acme, "lab")
	s.as(other, "POST /v1/members", `{"name":"github:ann","role":"viewer"}`, 200, "")
	s.as(acme, "POST ~/uploads?run=1", strings.Replace(redReport, "boom", "ours", 1), 200, "")
	s.as(other, "POST ~/uploads?run=1", strings.Replace(redReport, "boom", "theirs", 1), 200, "")
	i.person = claims{"id": 1, "login": "ann"}
	cookie, _ = s.signIn(i, "github", "", goodCallback, 303)
	return s, cookie
}

func TestAPersonHasEachOrgsRoleOnItsPages(t *testing.T) {
	s, cookie := signedIn(t)
	for _, c := range []struct {
		route, form string
		status      int
		want        string
	}{
		{"GET /", "", 303, "/projects"},
		{"GET /projects", "", 200, `href="/p/of-shop/shop"`},
		{"GET /p/acme/shop", "", 200, ">ours<"},
		{"GET /p/of-shop/shop", "", 200, ">theirs<"},
		{"GET /p/of-lab/lab", "", 404, "no org"},
		{"GET /p/acme/shop/settings", "", 200, "create-token"},
		{"GET /p/of-shop/shop/settings", "", 200, "are for the org's admins"},
		{"POST /p/of-shop/shop/settings", "do=set-member&name=github:ann&role=admin", 403, "needs the scope admin"},
		{"POST /projects", "do=create-project&key=of-shop&name=new", 403, "needs the scope admin"},
		{"POST /projects", "do=create-project&key=of-lab&name=new", 404, "no org"},
		{"POST /projects", "do=create-project&key=acme&name=new", 303, "/p/acme/new"},
		{"POST /sign-out", "", 307, "/auth/logout"},
		{"POST /auth/logout", "", 303, "/"},
		{"GET /p/acme/shop", "", 401, "Is this failure real?"},
	} {
		s.browse(c.route, c.form, c.status, c.want, "Cookie", cookie)
	}
}

func TestEveryPageIsDrawnFromLittleData(t *testing.T) {
	const instant = `<testsuite name="s"><testcase name="a" time="0"><flakyFailure/></testcase></testsuite>`
	for name, uploads := range map[string][]string{
		"one run":                 {"run=1&branch=topic"},
		"only uncommitted":        {"run=1&branch=topic&dirty=true"},
		"a branch from long ago":  {"run=1&branch=topic&started_at=2020-01-01T00:00:00Z", "run=2&branch=main"},
		"no default branch since": {"run=1&branch=main&started_at=2020-01-01T00:00:00Z", "run=2&branch=topic"},
		"a gap between periods":   {"run=1&branch=topic&started_at=2020-01-01T00:00:00Z", "run=2&branch=topic&started_at=2020-02-29T00:00:00Z"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, auth.Config{})
			for _, query := range uploads {
				s.browse("POST ~/uploads?"+query, instant, 200, "") // as curl sends it
			}
			for _, page := range []string{"?", "?step=week&", "/runs?", "/runs/1?", "/tests?", "/tests/" + flake.NewTest("", "s", "a").ID + "?", "/incidents?"} {
				for _, view := range []string{"", "branch=topic"} {
					drawn := s.browse("GET /p/default/shop"+page+view, "", 200, "</html>").Body.String()
					if strings.Contains(drawn, "NaN") || strings.Contains(drawn, "Inf%") {
						t.Errorf("%s%s has a figure that is no number:\n%s", page, view, drawn)
					}
				}
			}
		})
	}
}

func TestAProxysOwnPasswordDoesNotHideASession(t *testing.T) {
	s, cookie := signedIn(t)
	s.browse("GET /p/acme/shop", "", 200, ">ours<", "Cookie", cookie, "Authorization", "Basic dGVhbTpwYXNz")
}

// Over plain HTTP a browser sends no Sec-Fetch-Site, and a proxy may have replaced its Host.
func TestFormsFromThePublicURLAreTheSitesOwn(t *testing.T) {
	s, cookie := signedIn(t)
	const form = "do=create-project&key=acme&name=new"
	s.browse("POST /projects", form, 403, "cross-origin", "Cookie", cookie, "Origin", "https://another.example")
	s.browse("POST /projects", form, 303, "/p/acme/new", "Cookie", cookie, "Origin", publicURL)
	s.browse("POST /auth/logout", "", 403, "cross-site", "Cookie", cookie, "Origin", "https://another.example")
	s.browse("POST /auth/logout", "", 303, "/", "Cookie", cookie, "Origin", publicURL)
}

func TestTheFirstCommandIsRightBehindTwoProxies(t *testing.T) {
	newSite(t, auth.Config{}).browse("GET /p/default/default", "", 200, "--server https://localhost ", "X-Forwarded-Proto", "https, http")
}

func TestAPanicBehindAPageIsLoggedAndNotFatal(t *testing.T) {
	s := &server{T: t}
	s.Handler = web.Handler(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic("outside any route") }), web.Config{Log: slog.New(slog.NewTextHandler(&s.log, nil))})
	if page := s.browse("GET /projects", "", 500, "log says why").Body.String(); strings.Contains(page, "outside") || !strings.Contains(s.log.String(), "outside any route") {
		t.Errorf("showed %s, and logged %q", page, &s.log)
	}
}

func TestTestsPastTheLimitAreOneGroupAndNoIncident(t *testing.T) {
	s, report := newSite(t, auth.Config{}), new(strings.Builder)
	for i := range 2100 {
		report.WriteString(`<testcase name="` + strconv.Itoa(i) + `"><failure message="boom"/></testcase>`)
	}
	s.as("", "POST ~/uploads?run=1", "<testsuite>"+report.String()+"</testsuite>", 200, "")
	groups := get[views.RunReport](s, "~/runs/1").Groups
	s.want("2 2000 100", len(groups), groups[0].Tests, groups[1].Tests)
	if page := s.browse("GET /p/default/shop/runs/1", "", 200, "100 tests not judged").Body.String(); strings.Contains(page, "No error message") {
		t.Error("tests that were not read are said to have no error")
	}
}

func TestATestThatRanOnlyInExcludedRunsSaysSo(t *testing.T) {
	s := newSite(t, auth.Config{})
	s.as("", "POST ~/uploads?run=1", redReport, 200, "")
	s.as("", "POST ~/exclusions", `{"run":"1","reason":"bad"}`, 200, "")
	s.browse("GET /p/default/shop/runs/1", "", 200, "boom")
	s.browse("GET /p/default/shop/tests/a", "", 404, "is excluded")
}

func TestAFormSavesAnyLimitThatTheAPITakes(t *testing.T) {
	s := newSite(t, auth.Config{})
	s.browse("POST /p/default/default/settings", "do=ai-policy&searches=100000", 303, "done=ai-policy")
	s.as("", "GET /v1/ai-policy", "", 200, `"daily_searches":100000`)
	s.browse("POST /p/default/default/quarantine", "do=quarantine&test=a&days=999999", 400, "too many days")
}

func TestARefusedSignInEndsOnTheLandingPage(t *testing.T) {
	s, _ := signedIn(t)
	refused := s.browse("GET /auth/github/callback?code=good&state=stale", "", 303, "/", "Accept", "text/html")
	cookie, _, _ := strings.Cut(refused.Header().Get("Set-Cookie"), ";")
	s.browse("GET /", "", 401, "This browser did not begin this sign-in", "Cookie", cookie)
}
