package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/inquest-ci/inquest/internal/logic/action"
	"github.com/inquest-ci/inquest/internal/service/launch"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

func TestALeadGetsOneTeamsWeek(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	f.env, f.logs = []string{"INQUEST_PUBLIC_URL=https://inquest.example"}, regexp.MustCompile(`^(.*Slack answered 404.*\n)+$`)
	s := f.serve(never)
	const routes, shout = "/v1/projects/default", "<!channel>"
	s.request(http.MethodPost, s.API+routes+"/sources", `{"ownership":{"codeowners":"cart.py @acme/cart","files":["cart.py"]}}`)
	for day := 20; day > 0; day-- {
		query := fmt.Sprintf("run=r%d&commit=c%[1]dx&branch=main&started_at=%s", day, time.Now().UTC().AddDate(0, 0, -day).Add(time.Hour).Format(time.RFC3339))
		tests := map[int][]string{20: {"waits~slow", shout, "old~busy"}, 16: {"waits~slow", shout, "old~busy"}, 4: {"waits:slow", shout, "old"}, 2: {"waits", shout + "~lost", "old"}}[day]
		if tests == nil {
			tests = []string{"waits", shout, "old"}
		}
		s.request(http.MethodPost, s.API+routes+"/gate", fmt.Sprintf(`{"run":"r%d","upload":%d}`, day, s.upload(query, tests...)))
		ships := []string{"ships", "tracks"}
		if day <= 3 {
			ships = []string{"ships:no carrier", "tracks:no carrier"}
		}
		s.request(http.MethodPost, s.API+routes+"/uploads?component=depot&"+query, junit("post", ships...))
	}
	s.finish(s.post(`{"test":"ships"}`, "", http.StatusAccepted))

	b := newBrowser(t, s.API)
	b.open(projectPage)
	b.sees("ships")
	b.submit(".title button", "owner", "@acme/cart", "days", "7")
	b.sees("None of this team's tests is among those that block.")
	b.lacks("ships")
	b.press("Team review")
	b.sees("Flaky tests: 1 new, 0 fixed and 2 still open.", "The gate saved 1 build.")
	b.press("Tests")
	b.has("#tests .name", "waits | "+shout)
	for page, want := range map[string]string{"Incidents": "ships | tracks", "Investigations": "depot::post::ships"} {
		b.press(page)
		b.submit("[role=search] button", "owner", "@acme/cart")
		b.has("main .name", "")
		b.submit("[role=search] button", "owner", "depot")
		b.has("main .name", want)
	}
	if status := b.open(projectPage + "?owner=@acme/kart"); status != http.StatusNotFound {
		t.Errorf("a mistyped owner got %d", status)
	}
	b.sees("are: @acme/cart, depot")

	report := f.command("report", "--component", "depot")
	report.Args = append(report.Args, "--format", "md")
	wantAll(t, string(must(report.Output())), "Of the 2 tests that depot has: 2 really failing", "### Review of depot in project default: the 7 days up to", "### Failing now (2)")

	var mu sync.Mutex
	heard, refused := map[string][]string{}, false
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		if r.URL.Path == "/slack" && !refused {
			refused = true
			http.NotFound(w, r)
			return
		}
		heard[r.URL.Path] = append(heard[r.URL.Path], string(must(io.ReadAll(r.Body))))
	}))
	defer receiver.Close()
	result[settings.Destinations](f, f.command("actions", "connect", "--slack-url", receiver.URL+"/slack", "--webhook-url", receiver.URL+"/hook", "--webhook-secret", "sixteen characters"))
	wantAll(t, s.trigger(launch.SendReviews), "Sent 0 messages")
	if plan := result[action.ActionPlan](f, f.command("actions", "--review-owners", "kart", "--dry-run")); !strings.Contains(fmt.Sprint(plan.Warnings), "belongs to kart") {
		t.Errorf("the plan warns of %q", plan.Warnings)
	}
	result[action.ActionPlan](f, f.command("actions", "--allow", "review", "--review-owners", "acme/cart,depot"))
	wantAll(t, s.trigger(launch.SendReviews), "Sent 4 messages")
	mu.Lock()
	defer mu.Unlock()
	if len(heard["/slack"]) != 2 || len(heard["/hook"]) != 2 {
		t.Fatalf("after a retry, the messages are %q", heard)
	}
	wantAll(t, heard["/slack"][1], "Review of @acme/cart in project default", "1 new, 0 fixed and 2 still open", `\u0026lt;!channel\u0026gt;`, "https://inquest.example/p/default/default/team?owner=")
	wantAll(t, heard["/hook"][1], `"event":"weekly_review"`, `"owner":"depot"`, `"name":"ships"`)
	if strings.Contains(heard["/slack"][1], "ships") {
		t.Errorf("one team was told of another's test: %s", heard["/slack"][1])
	}
	next := must(s.temporal.ScheduleClient().GetHandle(t.Context(), "inquest-"+launch.SendReviews).Describe(t.Context())).Info.NextActionTimes[0].UTC()
	if next.Weekday() != time.Monday || next.Hour() != 8 {
		t.Errorf("the next review is due on %s", next)
	}
}
