package main

import (
	"database/sql"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/settings"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

func reasons(inv investigation.Investigation) (all string) {
	for _, stage := range inv.Stages[2:6] {
		all += strings.TrimSpace(string(stage.Status)+" "+stage.Reason) + ", "
	}
	return all
}

func TestWhatLeavesIsWhatThePolicyAllows(t *testing.T) {
	t.Parallel()
	outside, f := newServices(t), newFolder(t)
	f.env = append(outside.variables(settings.Gemini), "INQUEST_PUBLIC_URL=https://inquest.example")
	f.importRedRun()
	s := f.serve(never)
	investigate := func(want string, flags ...string) investigation.Investigation {
		t.Helper()
		f.setAIPolicy(flags...)
		outside.makeTrouble("", nil)
		inv := s.finish(s.post(`{"run":"red","again":true}`, "", http.StatusAccepted))
		if got := reasons(inv); got != want {
			t.Errorf("with %s: got %s\nwant %s\n%+v", flags, got, want, inv.Stages)
		}
		return inv
	}
	wantHeard := func(service, pattern string, want bool) {
		t.Helper()
		if heard := must(url.QueryUnescape(outside.allHeard(service))); regexp.MustCompile(pattern).MatchString(heard) != want {
			t.Errorf("want %t of %s in what %s heard: %s", want, pattern, service, heard)
		}
	}
	wantSent := func(service, text string, want bool) {
		t.Helper()
		if heard := outside.allHeard(service); heard == "" || strings.Contains(heard, text) != want {
			t.Errorf("want %t of %q in what %s heard: %s", want, text, service, heard)
		}
	}

	inv := investigate("skipped policy_off, skipped policy_off, fallback policy_off, fallback policy_off, ")
	if e := result[views.Explanation](f, f.command("explain", "adds")); e.Mode != investigation.ByRules || e.Hypothesize.Reason != investigation.PolicyOff ||
		!strings.Contains(s.audio(inv.ID, func(func()) {}), "policy is off") || len(outside.requests) > 0 {
		t.Errorf("with the policy off, got %+v and the requests %v", e.Hypothesize, outside.requests)
	}

	// Without the text, the model's quotes cannot hold.
	inv = investigate("done, skipped nothing_to_do, fallback invalid_hypothesis, fallback policy_off, ", "--enable", "--providers", "serpapi,browse,gemini")
	wantHeard("serpapi", `q=test_adds test_removes test failure \n$`, true)
	wantSent("gemini", "timed out on", false)
	if len(outside.heard("gemini")) != 2 || inv.Hypotheses[0].Source != investigation.ByRules || inv.Rejections[len(inv.Rejections)-1].Try != 2 {
		t.Errorf("after %d calls, got %+v", len(outside.heard("gemini")), inv.Advice)
	}

	investigate("skipped budget_exhausted, skipped nothing_to_do, done, done, ", "--providers", "all", "--failure-text", "all", "--daily-searches", "1")
	inv = investigate("done, done, done, done, ", "--daily-searches", "2", "--browse-hosts", "docs.example")
	wantHeard("serpapi", `q=test_adds test_removes timed out on `+testOutput+` password \n$`, true)
	wantSent("browserbase", "elsewhere", false)
	wantSent("gemini", testOutput, true)
	wantSent("gemini", "hunter2", false)
	wantSent("gemini", pageText, false)
	wantHeard("storage", `^(/storage\S+ (c\d+,?)+\n[\d.,\n]+){3}$`, true)
	wantSent("tabpfn", "cart", false)
	status, page := s.request(http.MethodGet, s.API+"/v1/projects/default/captures/"+inv.Captures[0].SHA256, "")
	got := fmt.Sprintln(status, string(page), inv.Hypotheses[0].Source, inv.Rejections[0].Reason, inv.Ranked()[0].Name, inv.Provenance.Providers, inv.Provenance.Prompt)
	if want := "200 <script>" + pageText + " model false_claim test_removes [browserbase gemini/gemma-4-31b-it serpapi tabpfn] inquest-prompt/2\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}

	investigate("done, done, done, done, ")
	wantHeard("serpapi", ".", false)
	wantHeard("elevenlabs", ".", false)
	s.audio(inv.ID, func(func()) {})
	wantHeard("elevenlabs", `"text":"This run needs attention\. 2 failures of 2 tests: 2 blocking\. Verdicts: 2 inconclusive\. The report is at https://inquest.example/p/default/default/investigations/`+inv.ID+`"`, true)
	f.wantNowhereStored("ID3 and sound")
	if e := result[views.Explanation](f, f.command("explain", "adds")); e.Mode != investigation.ByModel || len(e.Rejections) == 0 {
		t.Errorf("explain gave %+v", e)
	}
}

func TestTurningThePolicyOffStopsAStageThatIsUnderWay(t *testing.T) {
	t.Parallel()
	outside, f := newServices(t), newFolder(t)
	f.env = outside.variables(settings.OpenAI)
	f.setAIPolicy("--enable")
	f.ingestRedRun("1", "")
	outside.makeTrouble("openai", func(w http.ResponseWriter, _ *http.Request) {
		f.setAIPolicy("--disable")
		_, _ = w.Write([]byte(`{"choices":[{"message":{"content":"words that call for a retry"}}]}`))
	})
	if e := result[views.Explanation](f, f.command("explain", "adds")); e.Hypothesize.Reason != investigation.PolicyOff || len(outside.heard("openai")) != 1 {
		t.Errorf("got %+v after %d calls", e.Hypothesize, len(outside.heard("openai")))
	}
}

func TestNoModelIsAskedAboutAnOutage(t *testing.T) {
	t.Parallel()
	outside, f := newServices(t), newFolder(t)
	f.env = outside.variables(settings.OpenAI)
	f.setAIPolicy("--enable")
	report := "<testsuite>"
	for i := range 12 {
		report += fmt.Sprintf(`<testcase name="test_%d"><failure message="no space left"/></testcase>`, i)
	}
	ingest := f.command("ingest", "-")
	ingest.Stdin = strings.NewReader(report + "</testsuite>")
	result[flake.Receipt](f, ingest)
	if e := result[views.Explanation](f, f.command("explain", "test_3")); e.Hypothesize.Reason != investigation.SettledByRules || e.Causes[0].Cause != "outage" || len(outside.requests) > 0 {
		t.Errorf("got %+v, with the requests %v", e, outside.requests)
	}
}

func TestAudioThatIsCutOffIsNotTakenForWhole(t *testing.T) {
	t.Parallel()
	outside, f := newServices(t), newFolder(t)
	f.env = outside.variables("")
	f.setAIPolicy("--enable", "--providers", "elevenlabs")
	f.ingestRedRun("1", "")
	inv := result[investigation.Investigation](f, f.command("investigate", "1"))
	outside.makeTrouble("elevenlabs", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "1000")
		_, _ = w.Write([]byte("ID3 and"))
	})
	for _, where := range [][]string{nil, {"--server", f.serve(never).API}} {
		cmd := f.command(append([]string{"investigations", "audio", inv.ID}, where...)...)
		if sound, err := cmd.Output(); err == nil || len(sound) > 0 || !strings.Contains(fmt.Sprint(cmd.Stderr), "cut off") {
			t.Errorf("%s: got %q, and %s", where, sound, cmd.Stderr)
		}
	}
}

func TestDoctorCallsEachProviderOnce(t *testing.T) {
	t.Parallel()
	outside, f := newServices(t), newFolder(t)
	f.env = append(outside.variables(settings.Gemini), "SENTRY_DSN="+strings.Replace(outside.URL, "//", "//key@", 1)+"/sentry/42")
	outside.makeTrouble("tabpfn", refuseWith(http.StatusServiceUnavailable))
	cmd := f.command("doctor")
	out, _ := cmd.Output()
	if text := string(out); cmd.ProcessState.ExitCode() != 1 || strings.Count(text, `"status": "ok"`) != 5 || !strings.Contains(text, "503 Service Unavailable. It said") || strings.Contains(text, providerKey) {
		t.Errorf("exit code %d, with %s", cmd.ProcessState.ExitCode(), text)
	}
	for _, service := range strings.Fields("serpapi browserbase gemini tabpfn elevenlabs sentry") {
		if calls := len(outside.heard(service)); calls != 1 {
			t.Errorf("%s was called %d times", service, calls)
		}
	}
}

func TestSentryHearsOfFaultsButNotTheirText(t *testing.T) {
	t.Parallel()
	outside, f := newServices(t), newFolder(t)
	f.env = []string{"SENTRY_DSN=" + strings.Replace(outside.URL, "//", "//key@", 1) + "/sentry/42", "SENTRY_TAGS_planted=" + providerKey, "SENTRY_ENVIRONMENT=" + providerKey}
	f.ingestRedRun("1", "")
	f.logs = regexp.MustCompile(`(?s)request failed.*request_id":"\w+.*` + testOutput + `.*activity failed`)
	s := f.serve(never)

	// The database now fails the API and an activity, with errors that quote a test and a key.
	db := must(sql.Open("sqlite", (&url.URL{Scheme: "file", Path: filepath.Join(f.data(), "inquest.db"), RawQuery: "_pragma=busy_timeout(9000)"}).String()))
	defer db.Close()
	for table, when := range map[string]string{"answers": "TRUE", "stages": "NEW.name = 'brief' AND NEW.status = 'done'"} {
		must(db.Exec(fmt.Sprintf(`CREATE TRIGGER %s_fail BEFORE INSERT ON %[1]s WHEN %s BEGIN SELECT RAISE(ABORT, '%s %s'); END`, table, when, testOutput, providerKey)))
	}
	status, reply := s.request(http.MethodPost, s.API+"/v1/projects/default/gate", `{"run":"1"}`, "Authorization", "Bearer "+providerKey)
	s.request(http.MethodGet, s.API+"/v1/projects/default/tests/nothing", "") // no fault of ours
	s.post(`{"run":"1"}`, "", http.StatusAccepted)
	f.waitFor("both faults", func() bool {
		return strings.Contains(outside.allHeard("sentry"), "activity_type") && strings.Contains(outside.allHeard("sentry"), "request_id")
	})

	heard := outside.allHeard("sentry")
	requestID := regexp.MustCompile(`request id (\w+)`).FindSubmatch(reply)
	if status != http.StatusInternalServerError || requestID == nil {
		t.Fatalf("got %d %s", status, reply)
	}
	for _, want := range []string{`"request_id":"` + string(requestID[1]), `"route":"POST /v1/projects/{project}/gate"`, `"activity_type":"brief"`, `"workflow_type":"Investigate"`, `"type":"*sqlite.Error","value":"save the gate's answer"`, `"filename":"faults.go"`} {
		if !strings.Contains(heard, want) {
			t.Errorf("want %s in %s", want, heard)
		}
	}
	for _, unwanted := range []string{testOutput, providerKey, "server_name", "abs_path", "modules", "contexts", "/tests/", "default/"} {
		if strings.Contains(heard, unwanted) {
			t.Errorf("%s is in %s", unwanted, heard)
		}
	}
}
