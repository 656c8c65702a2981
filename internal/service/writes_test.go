package service_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/testsuite"

	"github.com/inquest-ci/inquest/activities"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/action"
	"github.com/inquest-ci/inquest/internal/provider"
	"github.com/inquest-ci/inquest/internal/provider/github"
	"github.com/inquest-ci/inquest/internal/service/launch"
	"github.com/inquest-ci/inquest/internal/service/manage"
	"github.com/inquest-ci/inquest/internal/service/report"
	"github.com/inquest-ci/inquest/internal/wire/access"
	"github.com/inquest-ci/inquest/internal/wire/audit"
	"github.com/inquest-ci/inquest/internal/wire/settings"
	"github.com/inquest-ci/inquest/workflows"
)

// office is a project whose GitHub and webhook are one local server.
type office struct {
	*testing.T
	*system
	runs int

	mu sync.Mutex
	// issue is what every issue reads as, and posted has the path and body of each write.
	issue  string
	posted []string
	// listed is what the list of issues holds.
	listed string
	// answerWrite, if set, answers each write.
	answerWrite func(http.ResponseWriter)
}

func newOffice(t *testing.T) *office {
	o := &office{T: t, system: newService(t), issue: `{"number":1,"state":"open"}`}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		o.mu.Lock()
		defer o.mu.Unlock()
		switch {
		case r.Method != http.MethodGet:
			o.posted = append(o.posted, r.URL.Path+" "+string(must(io.ReadAll(r.Body))))
			if o.answerWrite != nil {
				o.answerWrite(w)
				return
			}
			fmt.Fprint(w, o.issue)
		case strings.HasSuffix(r.URL.Path, "/issues/1"):
			fmt.Fprint(w, o.issue)
		case strings.HasSuffix(r.URL.Path, "/issues"):
			fmt.Fprint(w, "["+o.listed+"]")
		default:
			fmt.Fprint(w, `{"login":"me","tree":[]}`)
		}
	}))
	t.Cleanup(server.Close)
	o.Outbound.GitHub = must(github.New(provider.Settings{Key: "a token", URL: server.URL}, ""))
	o.Outbound.Connect = func(context.Context, launch.Work) (launch.Connection, error) {
		return launch.Connection{}, errors.New("a workflow was started")
	}
	o.connect(settings.Destinations{Repository: new("me/shop"), RepairQueue: new("queue"), WebhookURL: new(server.URL + "/hook"), WebhookSecret: new("sixteen characters")})
	return o
}

func (o *office) connect(d settings.Destinations) {
	must(manage.ChangeDestinations(o.Context(), o.Store, project, d, audit.NewNote(o.Now(), "lead", "to try it")))
}

func (o *office) allow(writes ...settings.Write) {
	must(manage.ChangePolicy(o.Context(), o.Store, project, manage.PolicyChange{Edit: func(p *settings.Policy) error { p.Actions.Allow = writes; return nil }}, audit.NewNote(o.Now(), "lead", "to try it")))
}

// What a test's element holds.
const (
	passes = ``
	fails  = `<failure message="wrong total">the customer's address</failure>`
	flakes = `<flakyFailure message="busy"/>`
)

// run uploads a run of the one test for each result, some time after the last.
func (o *office) run(apart time.Duration, results ...string) {
	for _, result := range results {
		o.runs++
		run := flake.Run{ID: fmt.Sprint(o.runs), Commit: fmt.Sprint("c", o.runs, "x"), StartedAt: time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(o.runs) * apart)}
		must(o.Ingest(o.Context(), project, flake.Origin{Run: run}, reports(`<testsuite><testcase name="adds">`+result+`</testcase></testsuite>`)))
	}
}

// round makes the writes that are due, and returns what was posted.
func (o *office) round() string {
	o.Helper()
	for _, req := range must(o.Outbound.DueWrites(o.Context(), project, 0)) {
		if _, err := o.Outbound.Write(o.Context(), o.find(o.Context(), project), req); err != nil {
			o.Errorf("the %s: %v", req.Write, err)
		}
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	posted := strings.Join(o.posted, "\n")
	o.posted = nil
	return posted
}

func TestNoOutputIsSent(t *testing.T) {
	o := newOffice(t)
	o.allow(settings.WriteIssue, settings.WriteAlert)
	o.run(time.Hour, passes, fails, fails, fails)
	if posted := o.round(); strings.Count(posted, "/hook ") != 1 || !strings.Contains(posted, "wrong total") || strings.Contains(posted, "customer") {
		t.Errorf("posted %s", posted)
	}
}

func TestAnOldBreakIsNoNews(t *testing.T) {
	const day = 24 * time.Hour
	for name, c := range map[string]struct {
		apart    time.Duration
		failures int
		alerted  bool
	}{"a busy hour": {time.Minute, 12, true}, "a weekly job": {7 * day, 3, true}, "twelve nights": {day, 12, false}} {
		o := newOffice(t)
		o.run(c.apart, passes)
		for range c.failures {
			o.run(c.apart, fails)
		}
		o.allow(settings.WriteIssue, settings.WriteAlert)
		if posted := o.round(); strings.Contains(posted, "/hook ") != c.alerted || !strings.Contains(posted, "/issues ") {
			t.Errorf("after %s, posted %.80s", name, posted)
		}
	}
}

func TestAnAlertThatWasNotSentIsNotDone(t *testing.T) {
	o := newOffice(t)
	o.allow(settings.WriteAlert)
	o.run(time.Hour, passes, fails, fails, fails)
	due := must(o.Outbound.DueWrites(t.Context(), project, 0))
	o.run(time.Hour, passes, `<failure message="another"/>`) // still failing, but no break for now
	must(o.Outbound.Write(t.Context(), o.find(t.Context(), project), due[0]))
	if posted := o.round(); posted != "" {
		t.Errorf("posted %s", posted)
	}
	o.run(time.Hour, fails, fails, fails)
	if !strings.Contains(o.round(), "/hook ") {
		t.Error("the break was never alerted")
	}
}

func TestAClosedIssueGetsNoFix(t *testing.T) {
	o := newOffice(t)
	o.allow(settings.WriteIssue)
	o.run(time.Hour, flakes, flakes, flakes, flakes, flakes)
	o.round()
	o.issue = `{"number":1,"state":"closed","state_reason":"not_planned","closed_at":"2025-02-01T00:00:00Z"}`
	o.allow(settings.WriteIssue, settings.WriteFix)
	o.round()
	p := o.find(t.Context(), project)
	if steps := must(o.Outbound.Plan(t.Context(), p, p.Policy.Actions)).Steps; len(steps) != 2 || steps[1].State != action.Dismissed {
		t.Errorf("got %+v", steps)
	}
}

func TestAnotherRepositoryGetsTheIssuesThatAreLive(t *testing.T) {
	o := newOffice(t)
	o.allow(settings.WriteIssue)
	o.run(time.Hour, passes, fails, fails, fails)
	o.round()
	o.connect(settings.Destinations{Repository: new("Me/Shop")})
	o.run(time.Hour, fails)
	if posted := o.round(); !strings.HasPrefix(posted, "/repos/Me/Shop/issues/1 ") {
		t.Errorf("for the same repository, posted %.80s", posted)
	}
	o.connect(settings.Destinations{Repository: new("me/other")})
	if posted := o.round(); !strings.HasPrefix(posted, "/repos/me/other/issues ") {
		t.Errorf("for another, posted %.80s", posted)
	}
}

func TestAFreshDatabaseTakesOverNoIssue(t *testing.T) {
	key := func(now time.Time) string {
		o := newOffice(t)
		o.Outbound.Now = func() time.Time { return now }
		o.allow(settings.WriteIssue)
		o.run(time.Hour, passes, fails, fails, fails)
		return regexp.MustCompile(`!-- inquest .*? --`).FindString(o.round())
	}
	if first := key(time.Now()); first == key(time.Now().Add(time.Minute)) {
		t.Errorf("both issues have the key %q", first)
	}
}

func TestTurningAWriteOffEndsItsReviews(t *testing.T) {
	for _, left := range [][]settings.Write{{}, {settings.WriteAlert}} {
		o := newOffice(t)
		o.run(time.Hour, flakes)
		waiting := func(writes ...settings.Write) int {
			o.allow(writes...)
			o.round()
			return len(must(o.find(t.Context(), project).Reviews(t.Context(), true, "", 9)).Items)
		}
		if got := fmt.Sprint(waiting(settings.WriteIssue), waiting(left...), waiting(settings.WriteIssue)); got != "1 0 1" {
			t.Errorf("with %v left on, the queue had %s", left, got)
		}
	}
}

func TestAWriteWaitsAsLongAsItIsAskedTo(t *testing.T) {
	busy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "1800")
		w.WriteHeader(http.StatusTooManyRequests)
	}))
	defer busy.Close()
	o := newOffice(t)
	o.connect(settings.Destinations{WebhookURL: &busy.URL})
	o.allow(settings.WriteAlert)
	o.run(time.Hour, passes, fails, fails, fails)
	env, write := new(testsuite.WorkflowTestSuite).NewTestActivityEnvironment(), (&activities.Outbound{Services: o.Services}).Write
	env.RegisterActivity(write)
	_, err := env.ExecuteActivity(write, must(o.Outbound.DueWrites(t.Context(), project, 0))[0])
	if failure, ok := errors.AsType[*temporal.ApplicationError](err); !ok || failure.NextRetryDelay() != 30*time.Minute {
		t.Errorf("got %v, with no such delay", err)
	}
}

func TestAQuietProjectIsNotPlannedAgain(t *testing.T) {
	o := newOffice(t)
	o.allow(settings.WriteIssue)
	o.run(time.Hour, flakes)
	o.round()
	review := must(o.find(t.Context(), project).Reviews(t.Context(), true, "", 1)).Items[0]

	o.Outbound.Surveys = report.Surveys{} // any use of it panics
	o.round()
	o.Outbound.Surveys = o.Surveys
	must(manage.Rule(t.Context(), o.find(t.Context(), project), review.ID, true, access.Caller{Name: "lead"}, audit.NewNote(o.Now(), "lead", "it hurts")))
	if !strings.Contains(o.round(), "/issues ") {
		t.Error("the approval was missed")
	}
}

func TestAWriteWaitsLongerEachTimeForASecondaryLimitAndThenRests(t *testing.T) {
	env := new(testsuite.WorkflowTestSuite).NewTestWorkflowEnvironment()
	env.SetTestTimeout(30 * time.Second)
	o, start := newOffice(t), env.Now()
	o.allow(settings.WriteIssue)
	o.run(time.Hour, passes, fails, fails, fails)
	o.answerWrite = func(w http.ResponseWriter) {
		http.Error(w, `{"message":"You have exceeded a secondary rate limit"}`, http.StatusForbidden)
	}
	var tries []int
	env.SetOnActivityStartedListener(func(*activity.Info, context.Context, converter.EncodedValues) {
		tries = append(tries, int(env.Now().Sub(start).Minutes()))
	})
	env.RegisterActivityWithOptions((&activities.Outbound{Services: o.Services}).Write, activity.RegisterOptions{Name: activities.WriteName})
	env.ExecuteWorkflow(workflows.Write, must(o.Outbound.DueWrites(t.Context(), project, 0))[0])

	if err := env.GetWorkflowError(); !strings.Contains(fmt.Sprint(err), "secondary rate limit") || fmt.Sprint(tries) != "[0 1 3 7 15 31 63]" || len(o.posted) != len(tries) {
		t.Errorf("got %v, after %d requests at the minutes %v", err, len(o.posted), tries)
	}
	if took := env.Now().Sub(start); took < 7*time.Hour {
		t.Errorf("the dispatcher could start it again after %s", took)
	}
}

func TestALostReplyOrphansNoIssue(t *testing.T) {
	for _, arrived := range []bool{true, false} {
		o := newOffice(t)
		o.allow(settings.WriteIssue)
		o.run(time.Hour, passes, fails, fails, fails)
		ctx, stopWorker := context.WithCancel(t.Context())
		o.answerWrite = func(http.ResponseWriter) {
			if key := regexp.MustCompile(`!-- inquest .*? --`).FindString(o.posted[0]); arrived {
				o.listed = `{"number":1,"user":{"login":"me"},"body":"<` + key + `>"}`
			}
			o.posted, o.answerWrite = nil, nil
			stopWorker()
			panic(http.ErrAbortHandler)
		}
		_, err := o.Outbound.Write(ctx, o.find(ctx, project), must(o.Outbound.DueWrites(ctx, project, 0))[0])
		if stopWorker(); err == nil {
			t.Fatal("the reply was not lost")
		}

		o.run(time.Hour, slices.Repeat([]string{passes}, 10)...)
		posted := o.round() + o.round()
		closed := strings.HasPrefix(posted, "/repos/me/shop/issues/1 ") && strings.Contains(posted, `"state":"closed"`)
		if closed != arrived || strings.Contains(posted, "/issues ") {
			t.Errorf("with arrived %t, posted %q", arrived, posted)
		}
		if due := must(o.Outbound.DueWrites(t.Context(), project, 0)); len(due) > 0 {
			t.Errorf("with arrived %t, %v is still due", arrived, due)
		}
	}
}
