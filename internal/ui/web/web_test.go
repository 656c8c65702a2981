package web_test

import (
	"encoding/json"
	"fmt"
	"html"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/inquest-ci/inquest/api"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/service"
	"github.com/inquest-ci/inquest/internal/service/auth"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/ui/web"
	"github.com/inquest-ci/inquest/internal/wire/audit"
	"github.com/inquest-ci/inquest/internal/wire/repairs"
)

const routes, pages = "/v1/projects/shop", "/p/default/shop"

// site is the web app over a real API and store.
type site struct {
	*testing.T
	api, pages http.Handler
}

func newSite(t *testing.T, config web.Config) site {
	db, err := store.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "inquest.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	access, err := auth.New(db, time.Now, auth.Config{})
	if err != nil {
		t.Fatal(err)
	}
	handler := api.LocalHandler(service.New(db, time.Now, nil), access)
	config.Log = slog.New(slog.NewTextHandler(t.Output(), nil))
	return site{t, handler, web.Handler(handler, config)}
}

func (s site) ask(of http.Handler, method, path, kind, body string) string {
	s.Helper()
	request, reply := httptest.NewRequest(method, "http://localhost"+path, strings.NewReader(body)), httptest.NewRecorder()
	request.Header.Set("Content-Type", kind)
	if of.ServeHTTP(reply, request); reply.Code != http.StatusOK {
		s.Fatalf("%s %s answered %d %s", method, path, reply.Code, reply.Body)
	}
	return html.UnescapeString(reply.Body.String())
}

func (s site) open(path string) string {
	s.Helper()
	return s.ask(s.pages, http.MethodGet, path, "", "")
}

func (s site) post(route string, value any) {
	s.Helper()
	body, err := json.Marshal(value)
	if err != nil {
		s.Fatal(err)
	}
	s.ask(s.api, http.MethodPost, routes+route, "application/json", string(body))
}

// upload sends a history of the suite cart. Each test has a mark for each day: '.' for a pass and 'f' for a failure.
func (s site) upload(days int, tests map[string]string) {
	s.Helper()
	for day := range days {
		var cases strings.Builder
		for name, marks := range tests {
			failure := ""
			if marks[day] == 'f' {
				failure = `<failure message="no ` + name + `"/>`
			}
			fmt.Fprintf(&cases, `<testcase name="%s">%s</testcase>`, name, failure)
		}
		query := fmt.Sprintf("?run=%d&commit=c%[1]d&started_at=2025-01-%02[1]dT00:00:00Z", day+1)
		s.ask(s.api, http.MethodPost, routes+"/uploads"+query, "application/xml", `<testsuite name="cart">`+cases.String()+"</testsuite>")
	}
}

// needingReview is a repair of a test in the suite cart.
func needingReview(test string) repairs.Repair {
	return repairs.Repair{
		ID: "rep-" + test, WorkflowID: "repair/1", Test: test, Suite: "cart", Name: test, Lines: []string{},
		Outcome: repairs.NeedsReview, Chosen: 1, Patches: []repairs.Patch{{Outcome: repairs.NeedsReview, Checks: []repairs.Check{}}},
	}
}

func TestARepairReadsAsItsReviewEnded(t *testing.T) {
	for ruling, approved := range map[string]bool{"approved": true, "dismissed": false} {
		t.Run(ruling, func(t *testing.T) {
			s := newSite(t, web.Config{})
			s.upload(1, map[string]string{"adds": "f", "pays": "f"})
			s.post("/repairs", needingReview("adds"))
			reads := func(want, not string, paths ...string) {
				t.Helper()
				for _, path := range paths {
					if page := s.open(pages + path); !strings.Contains(page, want) || strings.Contains(page, not) {
						t.Errorf("%s should say %q and not %q:\n%s", path, want, not, page)
					}
				}
			}
			reads("needs review", ruling, "/repairs", "/repairs/rep-adds", "/tests/adds")

			s.post("/reviews/1/ruling", audit.RulingRequest{Approved: approved, Reason: "I have read it"})
			reads(ruling, "needs review", "/repairs", "/repairs/rep-adds", "/tests/adds")
			reads("I have read it", `name="approve"`, "/repairs/rep-adds")

			forged := needingReview("pays")
			forged.Review = &audit.Review{Ruling: &audit.Ruling{Approved: approved}}
			s.post("/repairs", forged)
			reads(`name="approve"`, ruling, "/repairs/rep-pays")
		})
	}
}

func TestARepairLinksToItsHistoryIfTemporalHasAUI(t *testing.T) {
	for histories, link := range map[string]string{"": "", "https://temporal.example/workflows/": "https://temporal.example/workflows/repair%2F1"} {
		s := newSite(t, web.Config{Histories: histories})
		s.post("/repairs", needingReview("adds"))
		got := ""
		if match := regexp.MustCompile(`href="([^"]*)"[^>]*>Temporal history<`).FindStringSubmatch(s.open(pages + "/repairs/rep-adds")); match != nil {
			got = match[1]
		}
		if got != link {
			t.Errorf("the link is to %q, want %q", got, link)
		}
	}
}

func TestEachCountOfTestsLinksToAListOfThatLength(t *testing.T) {
	s := newSite(t, web.Config{})
	s.upload(16, map[string]string{
		"adds":  "..........ffffff",
		"pays":  "........ffffffff",
		"ships": "ffffffffffffffff",
		"waits": "..f...f...f..f..",
	})
	var counts []string
	for _, link := range regexp.MustCompile(`<a href="([^"]*/tests\?[^"]*)">((\d+)[^<]*)</a>`).FindAllStringSubmatch(s.open(pages), -1) {
		counts = append(counts, link[2])
		if listed := strings.Count(s.open(link[1]), `<a class="name"`); fmt.Sprint(listed) != link[3] {
			t.Errorf("%q links to %s, which lists %d", link[2], link[1], listed)
		}
	}
	if got, want := strings.Join(counts, ", "), "2 regressions, 1 broken, 1 flaky, 0 inconclusive"; got != want {
		t.Errorf("the counts are %q, want %q", got, want)
	}
}

func TestTheOverviewShowsWhatTheGateBlocks(t *testing.T) {
	const failure = `<testsuite name="cart"><testcase name="waits"><failure message="the total is wrong"/></testcase></testsuite>`
	for name, c := range map[string]struct {
		days        int
		query, want string
	}{
		"a flake's new error":        {16, "run=last&commit=d1&started_at=2025-01-20T00:00:00Z", "waits"},
		"a first pull request":       {0, "run=last&commit=d1&branch=topic&pull_request=7", "figures below leave it out"},
		"a first uncommitted change": {0, "run=last&commit=d1&dirty=true", "figures below leave it out"},
	} {
		s := newSite(t, web.Config{})
		if s.upload(c.days, map[string]string{"waits": "..f...f...f..f.."}); c.days > 0 && !strings.Contains(s.open(pages), "No test is failing") {
			t.Errorf("%s: a known flake is shown as failing", name)
		}
		s.ask(s.api, http.MethodPost, routes+"/uploads?"+c.query, "application/xml", failure)
		page := s.open(pages)
		if _, card, _ := strings.Cut(page, "The gate blocks the latest run"); !strings.Contains(card, c.want) || strings.Contains(page, "No test is failing") {
			t.Errorf("%s: got\n%s", name, page)
		}
	}
}

func TestASearchForTestsTakesOnlyAWholeID(t *testing.T) {
	s := newSite(t, web.Config{})
	s.upload(1, map[string]string{"adds": "f"})
	id := flake.NewTest("", "cart", "adds").ID
	for sought, want := range map[string]int{id: 1, id[:5]: 0, "ADD": 1} {
		if got := strings.Count(s.open(pages+"/tests?show=all&q="+sought), `<a class="name"`); got != want {
			t.Errorf("%s: got %d tests", sought, got)
		}
	}
}
