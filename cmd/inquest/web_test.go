package main

import (
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/inquest-ci/inquest/internal/app"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/access"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/repairs"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

const projectPage = "/p/default/default"

func TestFromTheDemosOverviewToACause(t *testing.T) {
	t.Parallel()
	demo := newFolder(t).command("demo", "--serve")
	demo.Cancel = func() error { return demo.Process.Signal(os.Interrupt) }
	out := must(demo.StdoutPipe())
	must(0, demo.Start())
	t.Cleanup(func() { _ = demo.Wait() })
	var addresses app.Addresses
	must(0, json.NewDecoder(out).Decode(&addresses))

	b := newBrowser(t, addresses.API)
	b.open("/")
	b.sees("DEMO: a made-up history", "Was flaky, now really failing", "over budget", "Costliest flakes", "times as often as one env")
	b.press("By day")
	if bars := evaluate[int](b, `document.querySelectorAll(".chart rect.flakes").length`); bars < 10 {
		t.Errorf("the trend has %d bars of flakes", bars)
	}
	b.press("test_total_with_coupon")
	b.sees("break began", "as a 95% interval", "AssertionError: assert 90.0 == 81.0", "A pass takes")
	evaluate[any](b, `document.querySelector("[data-arrows]").focus()`)
	perform(b, chromedp.KeyEvent(kb.ArrowLeft+kb.ArrowLeft+kb.ArrowLeft+kb.ArrowDown))
	if !evaluate[bool](b, `document.activeElement.matches("td.onset a")`) {
		t.Error("the arrow keys do not lead to where the break began")
	}
	b.sees("failed in run run-73", "on macos")
	b.follow(chromedp.KeyEvent(kb.Enter))
	b.sees("Run run-73", "blocking It flakes", "never with this error")
	b.press("Investigate")
	b.sees("✓ completed", "not configured", "advice only", "Evidence hash")
	perform(b, chromedp.Click(labelled("See the onset")))
	if cited := evaluate[string](b, `document.querySelector(":target").innerText`); !strings.Contains(cited, "Last passed") {
		t.Errorf("the claim leads to %q", cited)
	}
	if history := evaluate[string](b, "%s.href", labelled("Temporal history")); !strings.HasPrefix(history, addresses.TemporalUI+"/namespaces/default/workflows/") {
		t.Errorf("the history is at %s", history)
	}

	// By keyboard alone.
	b.open(projectPage + "/tests?show=flaky")
	perform(b, chromedp.KeyEvent(kb.Tab+kb.Enter+kb.Tab+"card"))
	b.follow(chromedp.KeyEvent(kb.Enter))
	b.sees("1–1 of 1", "test_card_is_charged")
	b.press("Flake rate")
	if query := evaluate[string](b, "location.search"); query != "?days=&env=&q=card&show=flaky&sort=rate" {
		t.Errorf("the address has %s", query)
	}
	b.press("Runs")
	b.press("Next page")
	b.sees("run-25")
	b.lacks("run-26")

	b.press("Quarantine")
	b.submit("[value=quarantine]", "test", "test_redeem", "reason", "my reason")
	b.sees("quarantine does not cover a break")
	b.submit("[value=quarantine]", "test", "test_sign_up") // the reason is still there
	b.sees("The test is in quarantine.", "my reason")
	b.press("test_sign_up")
	perform(b, chromedp.Click(labelled("Release")))
	b.submit("[value=release]", "reason", "mended")
	b.sees("It is not in quarantine.", "quarantine release by web: mended")
	b.press("Incidents")
	b.sees("11 tests in an outage", "No space left on device")
}

func TestAnInvestigationIsWatchedCancelledAndHeard(t *testing.T) {
	t.Parallel()
	outside, f := newServices(t), newFolder(t)
	f.env = outside.variables(settings.Gemini)
	f.importRedRun()
	b := newBrowser(t, f.serve(never).API)
	b.open(projectPage + "/settings")
	b.sees("The AI policy does not allow it.")
	evaluate[any](b, `document.querySelectorAll("[name=enabled], [name=failure_text]").forEach(box => box.click())`)
	b.submit("[value=ai-policy]", "hosts", "https://docs.example")
	b.sees("is not a public host's name")
	b.submit("[value=ai-policy]", "hosts", " docs.example\n\n")
	b.sees("Saved the AI policy.", "Configured and allowed.")

	came, ended := make(chan struct{}, 9), make(chan struct{}, 9)
	outside.makeTrouble(settings.Gemini, hang(came, ended))
	b.open(projectPage + "/runs/red")
	b.sees("Incident: 2 tests, one error")
	b.press("Investigate")
	<-came
	b.sees("hypothesize\n\n… running", "Verdict by inquest-rules/2")
	b.press("red")
	b.press("Cancel investigation")
	b.sees("cancelled")

	outside.makeTrouble("", nil)
	b.press("Revision 1")
	b.sees("not reached")
	b.press("Take it up again")
	b.sees("✓ completed", "from a model", "rejected claim", "inquest-prompt/2")
	outside.makeTrouble("elevenlabs", refuseWith(http.StatusUnauthorized))
	perform(b, chromedp.Click(labelled("Listen")))
	b.sees("so there is no audio")
	outside.makeTrouble("", nil)
	perform(b, chromedp.Click(labelled("Listen")))
	perform(b, chromedp.WaitReady(chromedp.CSS(`audio[src^="blob:"]`)))
	b.press("As captured")
	b.sees("<script>" + pageText)
}

// hostile would run, load or break out of something, if it were ever taken for more than text.
const hostile = `"'><img src=x onerror=alert(1)></title></pre></textarea><script>alert(2)</script>{{.}}&amp;/../?#%2F`

func TestHostileTextStaysTextOnEveryPageOfAPhone(t *testing.T) {
	t.Parallel()
	s := newFolder(t).serve(never)
	send := func(path, body string) {
		if status, reply := s.request(http.MethodPost, s.API+"/v1/projects/default"+path, body, "Content-Type", "application/json", "Inquest-Actor", hostile); status >= 300 {
			t.Fatalf("%s: %d %s", path, status, reply)
		}
	}
	asJSON := func(value any) string { return string(must(json.Marshal(value))) }
	long := hostile + strings.Repeat("W", 400)
	for _, run := range []string{"..", hostile} {
		send("/uploads?"+url.Values{"run": {run}, "env": {hostile}, "branch": {hostile}, "commit": {hostile}, "job": {hostile}}.Encode(), fmt.Sprintf(
			`<testsuite name="%[1]s"><testcase name="%[1]s" time="1"><flakyFailure message="%[1]s"/></testcase><testcase name="2"><flakyFailure message="%[1]s"/></testcase></testsuite>`, html.EscapeString(long)))
		send("/gate", asJSON(flake.GateRequest{Run: run}))
	}
	send("/quarantine/sync", "")
	send("/repairs", asJSON(repairs.Repair{
		ID: "rep-1", WorkflowID: hostile, Test: long, Suite: long, Name: long, Reproduce: long, Lines: []string{long}, Why: long, Outcome: repairs.NeedsReview, Chosen: 1, PullRequest: "javascript:alert(3)",
		Patches: []repairs.Patch{{Source: hostile, Reasoning: long, Diff: "--- a\n+++ b\n@@ -1 +1 @@\n--- old\n+" + long + "\n", Outcome: repairs.NeedsReview, Checks: []repairs.Check{{Name: "passes", Summary: long}}}},
	}))
	s.finish(s.post(asJSON(investigation.Subject{Run: hostile}), "", http.StatusAccepted))

	b := newBrowser(t, s.API)
	perform(b, chromedp.EmulateViewport(360, 800))
	seen, kinds := map[string]bool{}, map[string]bool{}
	for paths := []string{projectPage}; len(paths) > 0; paths = paths[1:] {
		address := must(url.Parse(paths[0]))
		if key := address.Path + address.Query().Get("id"); seen[key] {
			continue
		} else {
			seen[key] = true
		}
		if status := b.open(paths[0]); status != http.StatusOK {
			t.Errorf("%s answered %d", paths[0], status)
		}
		if wrong := evaluate[string](b, `[
			document.querySelector("main img, main script, [onerror], [href^=javascript]") && "markup",
			document.documentElement.scrollWidth > innerWidth && "sideways scrolling",
			[...document.querySelectorAll("input:not([type=hidden]), select, textarea")].some(e => !e.labels.length && !e.ariaLabel) && "a field with no label",
		].filter(Boolean).join()`); wrong != "" {
			t.Errorf("%s has %s", paths[0], wrong)
		}
		if strings.Contains(evaluate[string](b, "document.body.innerText"), hostile) {
			kinds[regexp.MustCompile(`^(/\w+/).*`).ReplaceAllString(strings.TrimPrefix(address.Path, projectPage), "$1")] = true
		}
		paths = append(paths, evaluate[[]string](b, `[...document.querySelectorAll("a[href^='/p/']")].map(a => a.pathname + a.search)`)...)
	}
	if len(kinds) != 14 { // all but the settings
		t.Errorf("the text was shown as it is on %v", kinds)
	}

	b.open(projectPage + "/repairs/rep-1")
	if removed := evaluate[string](b, `document.querySelector(".removed").textContent`); removed != "--- old\n" {
		t.Errorf("the diff removes %q", removed)
	}
	b.submit("[name=approve]", "reason", hostile)
	b.press("Review queue")
	b.sees("Nothing is waiting.")
	b.press("Ended")
	b.sees("approved by web", hostile)
}

func TestAVisitorSignsInAndFillsAnEmptyProject(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	s := f.serve(never)
	org := result[access.NewOrg](f, f.command("admin", "setup", "--org", "acme", "--project", "shop"))
	if status, _ := s.request(http.MethodGet, s.TemporalUI, ""); status != http.StatusForbidden {
		t.Errorf("with authentication on, Temporal's UI answers %d", status)
	}
	b := newBrowser(t, s.API)
	if status := b.open("/p/acme/shop/settings"); status != http.StatusUnauthorized {
		t.Errorf("a stranger got %d", status)
	}
	b.sees("Is this failure real?")
	b.submit("form button", "token", "inq_guess")
	b.sees("not one of this server's")
	b.submit("form button", "token", org.UploadToken.Secret)
	b.sees("cannot read")
	b.submit("form button", "token", " "+org.AdminToken.Secret)

	b.submit("[value=set-member]", "name", "github:Ann", "role", "viewer")
	b.submit("[value=bind-agent]", "agent", "bot", "member", "github:ann", "subject", "s")
	b.sees("bot may read for github:ann")
	secret := func() string { return evaluate[string](b, `document.querySelector("[role=status] code").textContent`) }
	b.submit("[value=create-token]", "name", "ci")
	uploader := secret()
	evaluate[any](b, `document.querySelectorAll("#tokens [value=upload], #tokens [value=read]").forEach(box => box.click())`)
	b.submit("[value=create-token]", "name", "hers", "member", "github:ann")
	reader := secret()

	b.press("Overview")
	b.sees("No results yet")
	must(0, os.WriteFile(f.dir+"/junit.xml", []byte(`<testsuite><testcase name="adds"><failure message="boom"/></testcase></testsuite>`), 0o600))
	ingest := exec.CommandContext(t.Context(), "sh", "-c", evaluate[string](b, `document.querySelector(".command code").textContent`)+" --run 1")
	ingest.Dir, ingest.Env = f.dir, []string{"PATH=" + os.Getenv("PATH"), "INQUEST_TOKEN=" + uploader}
	if said, err := ingest.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", ingest.Args, err, said)
	}
	b.sees("Failing now", "boom")

	// Another site's form arrives with the cookie, as ports do not tell sites apart.
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<html><form method=post action="%s/p/acme/shop/settings"><input name=key value=github:ann><button name=do value=remove-member>Win</button></form>`, s.API)
	}))
	defer other.Close()
	perform(b, chromedp.Navigate(other.URL))
	b.press("Win")
	b.sees("cross-origin request")

	b.open("/")
	b.press("Sign out")
	b.submit("form button", "token", reader)
	b.press("adds")
	b.lacks("Investigate\n")
	evaluate[any](b, `document.body.insertAdjacentHTML("afterbegin", "<form method=post><input name=run value=1><button name=do value=investigate>Force</button></form>")`)
	b.press("Force")
	b.sees("needs the scope investigate")
	if status := b.open("/p/default/default"); status != http.StatusNotFound {
		t.Errorf("another org's project answered %d", status)
	}
}
