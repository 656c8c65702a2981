package main

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/inquest-ci/inquest/internal/app"
	"github.com/inquest-ci/inquest/internal/logic/action"
	"github.com/inquest-ci/inquest/internal/wire/audit"
	"github.com/inquest-ci/inquest/internal/wire/repairs"
	"github.com/inquest-ci/inquest/internal/wire/settings"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// team is a served project that is connected to a tracker.
type team struct {
	*server
	*tracker
	runs int
}

func newTeam(t *testing.T, logs string) *team {
	f := newFolder(t)
	f.repository(pollutedSuite)
	m := &team{tracker: newTracker(t, f)}
	f.env, f.logs = []string{"GITHUB_TOKEN=" + providerKey, "GITHUB_API_URL=" + m.URL, "INQUEST_PUBLIC_URL=https://inquest.example"}, regexp.MustCompile(logs)
	m.server = f.serve("0s")
	result[settings.Destinations](f, f.command("actions", "connect", "--repository", "me/shop"))
	return m
}

// junit is a report in which each test is a name and then, after a colon, an error; or after a
// tilde, one from which it recovered.
func junit(suite string, tests ...string) string {
	report := ""
	for _, test := range tests {
		name, failure := test, ""
		if i := strings.IndexAny(test, ":~"); i >= 0 {
			name, failure = test[:i], fmt.Sprintf(`<%s message="%s"/>`, map[byte]string{':': "failure", '~': "flakyFailure"}[test[i]], html.EscapeString(test[i+1:]))
		}
		report += fmt.Sprintf(`<testcase classname="%s" name="%s">%s</testcase>`, suite, html.EscapeString(name), failure)
	}
	return "<testsuite>" + report + "</testsuite>"
}

// run uploads a run. The query's own values come first, and so win.
func (m *team) run(query, suite string, tests ...string) {
	m.runs++
	if status, reply := m.request(http.MethodPost, fmt.Sprintf("%s/v1/projects/default/uploads?%s&run=r%d&commit=c%[3]dx", m.API, query, m.runs), junit(suite, tests...)); status != http.StatusOK {
		m.Fatalf("%d %s", status, reply)
	}
}

func (m *team) actions(flags ...string) action.ActionPlan {
	m.Helper()
	return result[action.ActionPlan](m.folder, m.command(append([]string{"actions"}, flags...)...))
}

// settle waits until no write is due.
func (m *team) settle() {
	m.Helper()
	m.waitFor("the writes", func() bool {
		return !slices.ContainsFunc(m.actions().Steps, func(step action.PlannedStep) bool { return step.State == action.Due })
	})
}

// wantWrites passes over updates of an issue, whose number depends on timing.
func (m *team) wantWrites(want string) {
	m.Helper()
	var got []string
	for _, entry := range result[views.Page[audit.AuditEntry]](m.folder, m.command("audit")).Items {
		if what, ok := strings.CutPrefix(string(entry.Action), "write_"); ok && entry.Action != audit.UpdateIssue {
			got = append(got, what)
		}
	}
	if slices.Sort(got); strings.Join(got, " ") != want {
		m.Errorf("the audit log has %s, want %s", got, want)
	}
}

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("there is no %q in:\n%s", part, text)
		}
	}
}

func TestAnIncidentIsFiledAlertedClosedAndReopened(t *testing.T) {
	t.Parallel()
	const hookSecret, mention = "sixteen characters", "<!channel> @all"
	m := newTeam(t, `^(.*"activity":"write".*Slack answered 404 Not Found"}\n)+$`)
	var slack, hooks []string
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := string(must(io.ReadAll(r.Body)))
		m.look(func() bool {
			if at, sum, ok := strings.Cut(strings.TrimPrefix(r.Header.Get("Inquest-Signature"), "t="), ",sha256="); ok {
				mac := hmac.New(sha256.New, []byte(hookSecret))
				mac.Write([]byte(at + "." + body))
				hooks = append(hooks, fmt.Sprint(sum == fmt.Sprintf("%x", mac.Sum(nil)), body))
			} else if r.URL.Path == "/wrong" {
				http.Error(w, "channel_not_found", http.StatusNotFound)
			} else {
				slack = append(slack, body)
			}
			return true
		})
	}))
	defer receiver.Close()
	m.wantRefusal(m.command("actions", "connect", "--webhook-url", receiver.URL), "needs a secret")
	m.wantRefusal(m.command("actions", "--allow", "issues,tickets"), `"tickets" is no kind`)
	m.wantRefusal(m.command("actions", "--allow", "fix"), "allow issue too")
	shown := result[json.RawMessage](m.folder, m.command("actions", "connect", "--slack-url", receiver.URL+"/wrong", "--webhook-url", receiver.URL+"/hook", "--webhook-secret", hookSecret))
	if all := string(shown) + string(result[json.RawMessage](m.folder, m.command("audit"))); strings.Contains(all, "/wrong") || strings.Contains(all, hookSecret) {
		t.Errorf("a secret is shown: %s", all)
	}

	m.run("", "cart", "adds~timed out", "sums", "rare~busy")
	for range 3 {
		m.run("", "cart", "adds", "sums", "rare")
	}
	broken := func(query string) { m.run(query, "cart", "adds:"+mention, "sums:"+mention, "rare") }
	for range 3 {
		broken("")
	}
	if plan := m.actions("--allow", "issue,alert", "--dry-run"); len(plan.Steps) != 3 || len(m.actions().Policy.Allow) != 0 {
		t.Errorf("the dry run gave %+v", plan)
	}
	m.actions("--allow", "issue,alert")
	m.waitFor("Slack's refusal", func() bool { return strings.Contains(fmt.Sprint(m.actions().Steps), "Slack answered 404") })
	result[settings.Destinations](m.folder, m.command("actions", "connect", "--slack-url", receiver.URL+"/right"))
	m.settle()
	if m.look(func() bool { return len(m.issues) != 1 || len(slack) != 1 || len(hooks) != 1 }) {
		t.Fatalf("got %+v, %q and %q", m.issues, slack, hooks)
	}
	wantAll(t, fmt.Sprintln(m.issues[0].Title, m.issues[0].assignees, m.issues[0].Body), "Was flaky, now really failing: `cart::adds` and 1 more test [bo]", "`"+mention+"`", "for @bo, @me/carts.", "(https://inquest.example/p/default/default/tests/")
	wantAll(t, slack[0]+hooks[0], "A flaky test has really broken", "regression: cart::adds and 1 more test", "Owner: by CODEOWNERS, @bo", `"incidents":[{`, `\u0026lt;!channel\u0026gt;`, `"verbatim":true`, `true{"id":`, `"event":"flaky_turned_break"`)
	m.keep("acted", "act/default/default/issue/1")

	// A person closes it, as fixed. A run that had begun before that reopens nothing.
	begun := "started_at=" + time.Now().UTC().Format(time.RFC3339Nano)
	m.look(func() bool { m.issues[0].State, m.issues[0].ClosedAt = "closed", new(time.Now()); return true })
	wantState := func(want string) {
		t.Helper()
		if m.settle(); m.look(func() bool { return m.issues[0].State != want }) {
			t.Errorf("the issue is %s", m.issues[0].State)
		}
	}
	broken(begun)
	wantState("closed")
	broken("")
	wantState("open")
	m.run("", "cart", "adds", "sums", "rare")
	wantState("closed")

	// The flakes are below the threshold, so they wait.
	b := newBrowser(t, m.API)
	b.open(projectPage + "/reviews")
	b.sees("Flaky: `cart::rare`", "the threshold is 5")
	b.submit("li:last-child [name=approve]", "reason", "it hurts")
	m.settle()
	if m.look(func() bool {
		return len(m.issues) != 2 || m.issues[1].Title != "Flaky: `cart::rare`" || len(slack) != 1
	}) {
		t.Errorf("got %+v and %q", m.issues, slack)
	}
	m.wantWrites("alert alert issue issue issue_close issue_reopen")
}

func TestAPullRequestHasOneCommentForAllItsJobs(t *testing.T) {
	t.Parallel()
	m := newTeam(t, `^$`)
	m.comments = []post{{Body: "<!-- inquest default/default -->\nA copy.", User: account{"stranger"}}}
	m.run("env=linux", "cart", "adds", "flakes~busy", "old")
	for range 3 {
		m.run("env=linux", "cart", "adds", "flakes", "old:KeyError")
	}
	const pull = "pull_request=7&branch=topic&head_commit="
	m.run(pull+"c1&job=lint", "cart", "stale:of an older push")
	m.run(pull+"c2&job=unit&env=linux", "cart", "adds:TimeoutError @ann", "flakes:busy", "old:KeyError")
	m.run(pull+"c2&job=e2e&env=mac", "cart", "adds:TimeoutError @ann")
	m.run(pull+"c2&job=unit&env=linux", "docs", "builds") // another workflow's, which hides nothing
	m.request(http.MethodPost, m.API+"/v1/projects/default/repairs", string(must(json.Marshal(repairs.Repair{
		ID: "rep-1", Suite: "cart", Name: "flakes", Outcome: repairs.Verified, PullRequest: "https://github.example/me/shop/pull/12", Lines: []string{}, Patches: []repairs.Patch{},
	}))), "Content-Type", "application/json")
	m.finish(m.post(`{"run":"r7","again":true}`, "", http.StatusAccepted))
	m.actions("--allow", "comment")
	m.settle()
	comment := func() (body string) {
		if m.look(func() bool {
			body = m.comments[len(m.comments)-1].Body
			return len(m.comments) != 2 || m.comments[0].timesEdited > 0 || strings.Contains(body, "stale")
		}) {
			t.Fatalf("the comments are %+v", m.comments)
		}
		return body
	}
	wantAll(t, comment(), "1 yours, 1 inherited, 1 excused", "**1. blocking, inconclusive:** `cart::adds`", "- Next: ", "`cart::adds` on `mac, linux`", "`TimeoutError @ann`", "touches this test's file", "Hypothesis, from rules", "Proposed fix: #12", "/runs/r6)")

	m.run(pull+"c2&job=unit&env=linux", "cart", "adds", "flakes", "old")
	m.run(pull+"c2&job=e2e&env=mac", "cart", "adds")
	m.settle()
	wantAll(t, comment(), "No test fails any more")
	wantAll(t, string(result[json.RawMessage](m.folder, m.command("audit"))), `"write_comment"`, "/issues/7/comments/2")
}

// connectWorker starts a repair worker for the folder, and gives the project its queue.
func (m *team) connectWorker(more ...string) {
	worker := m.command("worker", "--repair", ".")
	worker.Args = append(worker.Args, more...)
	out := must(worker.StdoutPipe())
	var listed struct {
		Queues []app.RepairQueue `json:"repair_queues"`
	}
	if err := worker.Start(); err != nil || json.NewDecoder(out).Decode(&listed) != nil {
		m.Fatal(err, worker.Stderr)
	}
	m.Cleanup(func() { _, _ = worker.Process.Kill(), worker.Wait() }) // it may have been stopped already
	result[settings.Destinations](m.folder, m.command("actions", "connect", "--repair-queue", listed.Queues[0].TaskQueue))
}

func TestAProvenFlakeGetsALinkedDraftPullRequest(t *testing.T) {
	t.Parallel()
	m := newTeam(t, `^$`)
	m.request(http.MethodPost, m.URL+"/repos/theirs/shop/forks", "", "Authorization", "Bearer "+providerKey)
	m.git("remote", "add", "origin", m.URL+"/git/me/shop.git")
	m.connectWorker()
	m.run("", "test_it", "test_is_empty[@ann ```]~not empty")
	m.actions("--allow", "issue,fix", "--min-flaky-runs", "1")

	m.waitFor("the repair to start", func() bool { return strings.Contains(fmt.Sprint(m.actions().Steps), "{fix ") })
	m.settle()
	id := regexp.MustCompile(`repair/[\w/-]+`).FindString(string(result[json.RawMessage](m.folder, m.command("audit"))))
	if err := m.temporal.GetWorkflow(t.Context(), id, "").Get(t.Context(), nil); err != nil {
		t.Fatal(id, err)
	}
	m.wantWrites("fix issue pull_request")
	if report := result[views.Report](m.folder, m.command("report")); report.Runs+report.OtherRuns != 1 {
		t.Errorf("the repair's own runs are among the %d that the gate decides by", report.Runs+report.OtherRuns)
	}
	if m.look(func() bool {
		return len(m.pulls) != 1 || !m.pulls[0].Draft || !strings.HasSuffix(m.pulls[0].Body, "\nFixes me/shop#1\n") || m.issues[0].assignees != nil
	}) {
		t.Errorf("got %+v for %+v", m.pulls, m.issues)
	}
}
