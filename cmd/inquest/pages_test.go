package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/action"
	"github.com/inquest-ci/inquest/internal/wire/access"
	"github.com/inquest-ci/inquest/internal/wire/repairs"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

// upload sends some tests of the suite cart, as junit takes them, and returns the upload's id.
func (s *server) upload(query string, tests ...string) int64 {
	s.Helper()
	status, reply := s.request(http.MethodPost, s.API+"/v1/projects/default/uploads?"+query, junit("cart", tests...))
	var receipt flake.Receipt
	if err := json.Unmarshal(reply, &receipt); err != nil || status != http.StatusOK {
		s.Fatalf("%d %s", status, reply)
	}
	return receipt.Upload
}

// flakyRuns gives the project some runs of main, in every third of which waits flakes.
func (s *server) flakyRuns(runs int, others ...string) {
	for run := range runs {
		s.upload(fmt.Sprintf("run=main-%d&commit=c%[1]dx&branch=main", run), append([]string{[]string{"waits~timed out", "waits", "waits"}[run%3]}, others...)...)
	}
}

func (b browser) texts(selector string) string {
	b.Helper()
	return evaluate[string](b, `[...document.querySelectorAll(%q)].map(e => e.innerText).join(" | ")`, selector)
}

func (b browser) has(selector, want string) {
	b.Helper()
	if got := b.texts(selector); got != want {
		b.Errorf("%s has %q, want %q", selector, got, want)
	}
}

func TestNoPageGivesFalseComfort(t *testing.T) {
	t.Parallel()
	s := newFolder(t).serve(never)
	b := newBrowser(t, s.API)
	b.open(projectPage)
	b.sees("inquest import history.csv --server " + s.API + " --project default")
	s.upload("run=first&branch=topic&pull_request=3&commit=t1", "waits", "sums:not a number")
	b.sees("The gate blocks the latest run,\nfirst", "The figures below leave it out")
	b.lacks("No test is failing")

	s.flakyRuns(12, "sums")
	for run := range 4 {
		s.upload(fmt.Sprintf("run=fork-%d&branch=main&pull_request=7&commit=f%[1]dx", run), "waits", "sums:the fork's total")
	}
	b.open(projectPage)
	b.sees("No test is failing", "Left out: 5 runs")
	b.open(projectPage + "/tests/sums")
	b.sees("No failure in 12 results", "4 failures on pull/7", "1 failure on topic")
	b.has("#errors", "")
	b.open(projectPage + "/runs/fork-3")
	b.press("sums")
	b.sees("As seen from pull/7", "regression", "Failing since run fork-0")
	b.has("#errors summary", "4 failures, last on "+time.Now().UTC().Format(time.DateOnly))
	b.lacks("stable")

	s.upload("run=new-error&branch=main&commit=n1", "waits:the total is wrong", "sums")
	b.open(projectPage)
	b.sees("The gate blocks the latest run,\nnew-error")
	b.lacks("No test is failing")
	b.press("waits")
	b.sees("The gate does not excuse it in its latest run, new-error")
	s.request(http.MethodPost, s.API+"/v1/projects/default/uploads?run=lint&branch=main&commit=n2&job=lint", junit("lint", "format"))
	for page, want := range map[string]string{
		projectPage: "The gate blocks the latest run of some tests,\nnew-error", projectPage + "/team": "The gate blocks it. It flakes", "/projects": "latest run blocked",
	} {
		b.open(page)
		b.sees(want)
	}

	b.open(projectPage + "/quarantine")
	b.submit("[value=quarantine]", "test", "waits", "reason", "for now")
	b.lacks("The gate blocks it")
	for run := range 5 {
		s.upload(fmt.Sprintf("run=broken-%d&branch=main&commit=b%[1]dx", run), "waits:the total is wrong", "sums")
	}
	b.press("Quarantine")
	b.sees("The gate blocks it, as it is a real break.")
	b.press("waits")
	b.sees("The gate blocks it all the same", "Failing since run new-error")
}

func TestARunWithNoReportIsShownAsBlocked(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	s := f.serve(never)
	b := newBrowser(t, s.API)
	_ = f.command("gate", "none.xml", "--run", "crash-first", "--branch", "main").Run()
	b.open(projectPage)
	b.sees("Run crash-first", "Blocked: missing report")
	b.lacks("Investigate\n")
	s.flakyRuns(3)
	for _, c := range [][2]string{{"topic", "No test is failing"}, {"main", "The gate blocks the latest run,\ncrash-main"}} {
		if f.command("gate", "none.xml", "--run", "crash-"+c[0], "--branch", c[0]).Run() == nil {
			t.Fatal("the gate let it pass")
		}
		b.open(projectPage)
		b.sees(c[1])
	}
	_ = f.command("gate", "none.xml").Run() // it has no run id, and so says nothing of any run
	s.upload("run=web&branch=main&component=web", "renders")
	b.open("/projects")
	b.sees("latest run blocked")
	b.open(projectPage + "/runs?outcome=blocked")
	b.has("#unreported a", "crash-main | crash-topic | crash-first")
	b.press("crash-main")
	b.sees("Blocked: missing report", "At the time, it blocked this run.")
}

func TestRunsShowTheirOutcomesAndEveryError(t *testing.T) {
	t.Parallel()
	s := newFolder(t).serve(never)
	s.flakyRuns(9, "sums")
	upload := s.upload("run=Flaked&branch=main&commit=d1", "waits:timed out", "sums")
	s.request(http.MethodPost, s.API+"/v1/projects/default/gate", fmt.Sprintf(`{"run":"Flaked","upload":%d}`, upload))
	for run := range 3 {
		s.upload(fmt.Sprintf("run=broken-%d&branch=main&commit=b%[1]dx", run), "waits", "sums:off by one")
	}
	s.upload("run=pull&branch=Feature/Cart&pull_request=41&commit=p1", "waits", "sums:off by one")

	b := newBrowser(t, s.API)
	const ids = "tbody td:first-child a"
	for query, want := range map[string]string{
		"outcome=inherited": "pull", "outcome=blocked": "broken-2 | broken-1 | broken-0", "outcome=excused": "Flaked | main-6 | main-3 | main-0", "outcome=passed&q=n-8": "main-8",
		"q=flak": "Flaked", "q=feature/cart": "pull", "q=%2341": "pull",
	} {
		b.open(projectPage + "/runs?" + query)
		perform(b, chromedp.WaitNotPresent(chromedp.CSS("[data-live]")))
		b.has(ids, want)
	}
	b.open(projectPage + "/runs/pull")
	b.sees("It is not this change's doing", "It was not asked about this run.", "are as of this run")
	b.open(projectPage + "/runs/Flaked")
	b.sees("At the time, it passed this run.")

	for env := range 12 {
		s.upload(fmt.Sprintf("run=matrix&branch=wide&commit=m1&env=env-%02d", env), "first:no route", "second:no route")
	}
	b.open(projectPage + "/runs/matrix")
	b.has(".failures .name", "first | second")
	evaluate[any](b, `document.querySelectorAll(".failures details").forEach(d => d.open = true)`)
	if silent := evaluate[int](b, `document.querySelectorAll(".failures details:not(:has(.output, a))").length`); silent > 0 {
		t.Errorf("%d failures have no error, and no way to it", silent)
	}
	b.press("Open its full error")
	b.has(".failures .output", strings.Repeat("no route | ", 11)+"no route")
}

func TestThingsCanBeFound(t *testing.T) {
	t.Parallel()
	s := newFolder(t).serve(never)
	s.upload("run=old&branch=main&env=solaris&started_at="+time.Now().UTC().AddDate(0, 0, -60).Format(time.RFC3339), "waits:no such call")
	s.flakyRuns(6, "Zips", "adds")
	s.request(http.MethodPost, s.API+"/v1/projects/default/uploads?run=main-5&commit=c5x&branch=main&job=other", junit("a", "yields:no"))
	s.upload("run=topic&branch=feature/cart", "waits")

	b := newBrowser(t, s.API)
	b.open(projectPage + "/tests")
	b.press("Test")
	b.has("#tests .name", "adds | waits | yields | Zips")
	b.submit("[role=search] button", "env", "solaris", "q", "wai")
	b.has("#tests .name", "waits")
	evaluate[any](b, `history.back()`)
	b.sees("1–4 of 4")
	s.waitFor("the controls to agree with the rows", func() bool {
		return evaluate[string](b, `document.querySelector("[name=env]").value + document.querySelector("[name=q]").value`) == ""
	})

	b.open(projectPage)
	b.submit(".title button", "branch", "feature/kart")
	b.sees("the latest others are feature/cart")
	b.press("Show this page unfiltered")
	b.has("h1", "Overview")
}

func TestFormsDoOneThingAndSayWhat(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	s := f.serve(never)
	s.flakyRuns(6)
	org := result[access.NewOrg](f, f.command("admin", "setup", "--org", "default", "--project", "default"))
	result[access.Member](f, f.command("admin", "members", "add", "github:ann", "--role", "admin"))
	hers := result[access.NewToken](f, f.command("admin", "tokens", "create", "hers", "--scopes", "admin", "--member", "github:ann"))

	b := newBrowser(t, s.API)
	b.open("/")
	b.submit("form button", "token", hers.Secret)
	isInSight := func(selector string) {
		t.Helper()
		if !evaluate[bool](b, `(box => box.top >= 0 && box.bottom <= innerHeight)(document.querySelector(%q).getBoundingClientRect())`, selector) {
			t.Errorf("%s is off the screen", selector)
		}
	}
	b.open(projectPage + "/settings#tokens")
	evaluate[any](b, `document.querySelector("#tokens [name=name]").value = "twice"`)
	// The second click comes while the reply to the first is on its way.
	b.follow(chromedp.Evaluate[chromedp.Void](`{
		const button = document.querySelector("[value=create-token]");
		button.click();
		setTimeout(() => button.click(), 2);
	}`))
	isInSight("[role=status] code")
	b.open(projectPage + "/audit?org=1")
	if shown := b.texts("main li"); strings.Count(shown, `"twice", to upload in project default, until `+time.Now().UTC().AddDate(0, 0, 90).Format(time.DateOnly)) != 1 {
		t.Errorf("the log has %s", shown)
	}

	b.open(projectPage + "/settings#members")
	b.submit("[value=set-member]", "name", "github:bo", "role", "admin") // who has never signed in
	b.submit("[value=set-member]", "name", "github:ann", "role", "viewer")
	b.sees("would leave the org with no admin")
	isInSight("[role=alert]")
	evaluate[any](b, `document.querySelector("#members details").open = true`)
	b.press("Remove github:ann")
	b.sees("would leave the org with no admin")
	b.submit("[value=ai-policy]", "searches", "3", "reason", "to spend less")
	b.open(projectPage + "/audit?org=1")
	b.sees("to spend less")

	b.open(projectPage + "/quarantine")
	b.submit("[value=quarantine]", "test", "waits", "reason", "a month", "days", "30")
	b.submit("[value=quarantine]", "test", "waits", "reason", "a day", "days", "1")
	b.sees("has already quarantined cart::waits until")
	evaluate[any](b, `document.querySelector("[name=replace]").click()`)
	b.submit("[value=quarantine]")
	b.press("Audit log")
	b.sees(", in place of ")

	// An empty project's page is live.
	b.open("/projects")
	b.submit("[value=create-project]", "name", "empty")
	b.sees("No results yet")
	s.request(http.MethodDelete, s.API+"/v1/tokens/"+hers.ID, "", "Authorization", "Bearer "+org.AdminToken.Secret)
	b.sees("Is this failure real?")
}

func TestAProvidersFailureAtSignInIsAPage(t *testing.T) {
	t.Parallel()
	down := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "down", http.StatusBadGateway) }))
	defer down.Close()
	f := newFolder(t)
	f.env = []string{"INQUEST_OIDC_ISSUER=" + down.URL, "INQUEST_OIDC_CLIENT_ID=inquest", "INQUEST_OIDC_CLIENT_SECRET=secret", "INQUEST_PUBLIC_URL=https://inquest.example"}
	b := newBrowser(t, f.serve(never).API)
	b.open("/")
	b.press("Sign in with your company account")
	b.sees("Is this failure real?")
	if alert := b.texts("[role=alert]"); !strings.Contains(alert, down.URL) {
		t.Errorf("the page says %q", alert)
	}
}

func TestTheReviewQueueSaysWhatCameOfAnApproval(t *testing.T) {
	t.Parallel()
	gitHub := httptest.NewServer(http.NotFoundHandler())
	defer gitHub.Close()
	f := newFolder(t)
	f.env, f.logs = []string{"GITHUB_TOKEN=" + providerKey, "GITHUB_API_URL=" + gitHub.URL}, regexp.MustCompile(`^(.*"activity":"write".*\n)+$`)
	m := f.serve("0s")
	result[settings.Destinations](f, f.command("actions", "connect", "--repository", "me/mistyped"))
	m.upload("run=1", "adds~timed out")
	result[action.ActionPlan](f, f.command("actions", "--allow", "issue"))
	b := newBrowser(t, m.API)
	m.waitFor("the review", func() bool { b.open(projectPage + "/reviews"); return b.texts("[name=approve]") != "" })
	b.submit("[name=approve]", "reason", "file it")
	m.waitFor("the failure", func() bool {
		b.open(projectPage + "/reviews?ended=1")
		return strings.Contains(b.texts("main li"), "The last try at writing it failed")
	})

	why := repairs.AsksForReview + " it changes an assertion."
	m.request(http.MethodPost, m.API+"/v1/projects/default/repairs", string(must(json.Marshal(repairs.Repair{
		ID: "rep-1", WorkflowID: "repair/1", Test: "adds", Suite: "cart", Name: "adds", Lines: []string{}, Outcome: repairs.NeedsReview, Why: why, Chosen: 1,
		Patches: []repairs.Patch{{Outcome: repairs.NeedsReview, Why: why, Checks: []repairs.Check{{Name: "review", Summary: why}}}},
	}))))
	b.open(projectPage + "/repairs/rep-1")
	b.submit("[name=approve]", "reason", "I have read it")
	b.sees("It went to a person because it changes an assertion.")
	b.lacks("must review")
	b.lacks("needs review")
}
