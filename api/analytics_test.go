package api_test

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/inquest-ci/inquest/api"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/service/auth"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/testenv"
	"github.com/inquest-ci/inquest/internal/wire/audit"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// onBothDatabases gives a test 100 daily runs in two envs, from Monday 5 January, in which
// flakes fails on mac in every tenth; old has failed since run 20; and db1 and db2 since run 97.
func onBothDatabases(t *testing.T, test func(*server)) {
	csv := "run,commit,branch,started_at,env,suite,test,outcome,duration_s,message\n"
	for run := range 100 {
		for _, env := range []string{"linux", "mac"} {
			for name, message := range map[string]string{
				"flakes": map[bool]string{true: "timed out"}[run%10 == 5 && env == "mac"], "old": map[bool]string{true: "KeyError"}[run >= 20],
				"db1": map[bool]string{true: "no Table"}[run >= 97], "db2": map[bool]string{true: "no Table"}[run >= 97], "fine_a": "", "fine_b": "",
			} {
				csv += fmt.Sprintf("%d,c%[1]dx,main,%s,%s,cart,%s,%s,%[1]d,%[6]s\n", run, time.Date(2026, 1, 5+run, 12, 0, 0, 0, time.UTC).Format(time.RFC3339), env, name, map[bool]string{true: "passed", false: "failed"}[message == ""], message)
			}
		}
	}
	for name, open := range map[string]func(*testing.T) *server{
		"sqlite": newServer,
		"postgres": func(t *testing.T) *server {
			return newServerOn(t, must(store.OpenPostgres(t.Context(), testenv.Postgres(t), true)), auth.Config{}, api.Config{})
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := open(t)
			s.as("", "POST ~/imports", csv, 200, "")
			test(s)
		})
	}
}

func get[T any](s *server, path string) T {
	s.Helper()
	return decode[T](s.as("", "GET "+path, "", 200, ""))
}

func (s *server) want(want string, got ...any) {
	s.Helper()
	if got := strings.TrimSpace(fmt.Sprintln(got...)); got != want {
		s.Errorf("got  %s\nwant %s", got, want)
	}
}

func names(findings []flake.Finding) (all []string) {
	for _, f := range findings {
		all = append(all, f.Name)
	}
	return all
}

func TestTheOverviewAddsUp(t *testing.T) {
	onBothDatabases(t, func(s *server) {
		o := get[views.Overview](s, "~/overview")
		s.want("[old db1 db2] [flakes] {regression 3} 1", names(o.Failing), names(o.Costliest), o.Verdicts[0], o.Incidents)
		s.want("[{linux {30 30 0 36 0}} {mac {30 30 3 39 3}}]", o.Envs)
		s.want("60 2026-02-14 {1 1 1 3 1}", len(o.Days), o.Days[0].Start.Format(time.DateOnly), o.Days[5].RunCounts)
		s.want("10 2026-02-09 {2 2 0 4 0} {7 7 1 15 1}", len(o.Weeks), o.Weeks[0].Start.Format(time.DateOnly), o.Weeks[0].RunCounts, o.Weeks[1].RunCounts)
		var days flake.RunCounts
		for _, day := range o.Days {
			days.Add(day.RunCounts)
		}
		s.want("138 138", days.Failures, o.Health.Failures+o.Health.Previous.Failures)
	})
}

func TestTestsAndIncidentsAreSearchedSortedAndPaged(t *testing.T) {
	onBothDatabases(t, func(s *server) {
		for query, want := range map[string]string{
			"":                           "[old db1 db2 flakes] 4",
			"show=all&sort=name&limit=5": "[db1 db2 fine_a fine_b flakes] 6 5",
			"show=all&limit=5&cursor=5":  "[fine_b] 6",
			"show=all&cursor=99":         "[] 6",
			"show=all&q=CART+fine_":      "[fine_a fine_b] 2",
			"show=all&q=%25":             "[] 0",
			"q=table+db2":                "[db2] 1",
			"show=flaky&env=mac":         "[flakes] 1",
			"show=flaky&env=linux":       "[] 0",
			"sort=failures&limit=2":      "[old flakes] 4 2",
			"sort=cost&limit=1":          "[flakes] 4 1",
			"sort=rate&limit=1":          "[flakes] 4 1",
			"sort=recent&cursor=3":       "[flakes] 4",
			"show=regression&as_of=2026-03-01T00:00:00Z": "[old] 1",
		} {
			list := get[views.Listing[flake.Finding]](s, "~/tests?"+query)
			s.want(query+": "+want, query+":", names(list.Items), list.Total, list.NextCursor)
		}
		s.as("", "GET ~/tests?cursor=-1", "", 400, "cursor")
		s.as("", "GET ~/tests?sort=size", "", 422, "query.sort")
		s.as("", "GET ~/incidents?q=db2&show=open", "", 200, `"name":"db1","verdict":"regression"`)
		s.as("", "GET ~/incidents", "", 200, `"envs":[{"env":"linux","tests":2},{"env":"mac","tests":2}]`)
		s.as("", "GET ~/incidents?show=outage", "", 200, `{"items":[],"total":0`)
		s.as("", "GET ~/incidents?q=flakes", "", 200, `"total":0`)
	})
}

func TestAnUploadOrAChangeIsSeenAtOnce(t *testing.T) {
	onBothDatabases(t, func(s *server) {
		s.as("", "GET ~/overview", "", 200, `"runs":100,`)
		s.as("", "POST ~/uploads?run=new&started_at=2026-04-15T00:00:00Z", redReport, 200, "")
		s.as("", "GET ~/overview", "", 200, `"runs":101,`)
		s.as("", "POST ~/exclusions", `{"run":"new","reason":"bad"}`, 200, "")
		s.as("", "GET ~/overview", "", 200, `"runs":100,`)
		s.as("", "PATCH ~/policy", `{"flake_budget_percent":42}`, 200, "")
		s.as("", "GET ~/overview", "", 200, `"flake_budget_percent":42`)
	})
}

func TestARunsFailuresAreGroupedByError(t *testing.T) {
	onBothDatabases(t, func(s *server) {
		s.as("", "POST ~/uploads?run=a/b&env=mac&branch=topic&started_at=2026-04-15T00:00:00Z", `<testsuite name="cart">
			<testcase name="flakes"><flakyFailure message="timed out"><stackTrace>line 7</stackTrace></flakyFailure></testcase>
			<testcase name="fine_a"><failure message="boom"/></testcase><testcase name="fine_b"><failure message="boom"/></testcase></testsuite>`, 200, "")
		r := get[views.RunReport](s, "~/runs/a%2Fb")
		s.want("false 2 boom 2 blocking", r.Pass, len(r.Groups), r.Groups[0].Signature, r.Groups[0].Tests, r.Groups[0].Failures[1].Decision)
		s.want("[{failed 0 timed out\n\nline 7} {passed 0 }]", r.Groups[1].Failures[0].Attempts)
		s.as("", "GET ~/runs/97", "", 200, `"groups":[{"signature":"KeyError"`) // the break, and then what may become one
		s.as("", "GET ~/gate?run=a/b", "", 200, `"items":[]`)

		for query, want := range map[string]string{"limit=2": "a/b:3 99:3", "q=topic": "a/b:3", "q=c15": "15:1", "q=7": "7:0", "q=c1&red=true": "15:1", "q=%25": ""} {
			var got []any
			for _, run := range get[views.Page[views.ListedRun]](s, "~/runs?"+query).Items {
				got = append(got, fmt.Sprint(run.ID, ":", run.FailedTests))
			}
			s.want(want, got...)
		}
		s.as("", "GET ~/runs?limit=1&cursor="+get[views.Page[views.ListedRun]](s, "~/runs?limit=2").NextCursor, "", 200, `"id":"98"`)
		s.as("", "GET ~/runs?cursor=x", "", 400, "cursor")
	})
}

func TestAProfileReachesBackToTheChangePoint(t *testing.T) {
	onBothDatabases(t, func(s *server) {
		p := get[views.Profile](s, "~/tests/old/profile")
		s.want("50 12 20 true 27 66 38 99", len(p.Columns), p.Columns[0].ID, p.Columns[8].ID, p.Columns[8].Onset, p.Columns[15].ID, p.Columns[16].ID, p.Columns[16].Skipped, p.Columns[49].ID)
		s.want("[{linux 100 80} {mac 100 80}] {9 18} KeyError 160", p.Envs, *p.Durations, p.Errors[0].Message, p.Errors[0].Failures)

		s.as("", "POST ~/quarantine", `{"test":"flakes","reason":"slow","expires_at":"`+time.Now().Add(time.Hour).Format(time.RFC3339)+`"}`, 200, "")
		s.as("", "POST ~/repairs", repairJSON, 200, "")
		p = get[views.Profile](s, "~/tests/flakes/profile")
		s.want("50 slow quarantine_add rep-1", p.Columns[0].ID, p.Quarantined.Why, p.QuarantineLog[0].Action, p.Repairs[0].ID)
		s.as("", "GET ~/tests/fine_a/profile", "", 200, `"quarantine_log":[],"repairs":[]`)
	})
}

const repairJSON = `{"id":"rep-1","workflow_id":"w","updated_at":"2026-01-01T00:00:00Z","commit":"c","test":"cart.py::flakes","suite":"cart","name":"flakes","flake":"","reproduce":"",
	"cause":"","lines":[],"outcome":"needs_review","why":"It changes code.","patches":[],"chosen":0,"branch":""}`

func TestAReviewWaitsOnceAndEndsOnce(t *testing.T) {
	onBothDatabases(t, func(s *server) {
		s.as("", "POST ~/repairs", repairJSON, 200, "")
		s.as("", "POST ~/repairs", repairJSON, 200, "")
		s.want("1", len(get[views.Page[audit.Review]](s, "~/reviews").Items))
		s.as("", "POST ~/reviews/1/ruling", `{"approved":true,"reason":" "}`, 400, "give a reason")
		s.as("", "POST ~/reviews/1/ruling", `{"approved":true,"reason":"read it"}`, 200, `"approved":true`, "Inquest-Actor", "ann")
		s.as("", "POST ~/reviews/1/ruling", `{"approved":false,"reason":"no"}`, 409, "ann has already")
		s.as("", "GET ~/reviews", "", 200, `"items":[]`)
		s.as("", "GET ~/reviews?ended=true", "", 200, `"why":"read it"`)
		s.as("", "GET ~/audit", "", 200, `"action":"review_approve","subject":"review 1, of the repair: cart.py::flakes"`)
	})
}

// Once it has statistics, PostgreSQL is free to read every upload for each test, which here takes minutes.
func TestManyTestsThatNeverFailCostPostgreSQLNothing(t *testing.T) {
	url := testenv.Postgres(t)
	s, csv := newServerOn(t, must(store.OpenPostgres(t.Context(), url, true)), auth.Config{}, api.Config{}), bytes.NewBufferString("run,test,outcome\n")
	for test := range 20_000 {
		fmt.Fprintf(csv, "first,passes_%d,passed\n", test)
	}
	for run := range 3000 {
		fmt.Fprintf(csv, "%d,a%d,failed\n%[1]d,b%[2]d,failed\n%[1]d,c%[2]d,failed\n", run, run%10)
	}
	s.as("", "POST ~/imports", csv.String(), 200, "")
	db := must(sql.Open("pgx", url))
	defer db.Close()
	must(db.ExecContext(t.Context(), "ANALYZE"))

	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
	defer cancel()
	snapshot := must(must(s.store.Project(ctx, flake.ProjectRef{Org: flake.DefaultOrg, Project: "shop"})).Snapshot(ctx))
	failed, err := snapshot.FailedBetween(ctx, time.Unix(0, 0), time.Now().AddDate(1, 0, 0))
	s.want("30 <nil>", len(failed), err)
}

func TestARenamedTestIsCountedOnce(t *testing.T) {
	onBothDatabases(t, func(s *server) {
		s.as("", "POST ~/uploads?run=new&started_at=2026-04-15T00:00:00Z", `<testsuite name="cart"><testcase name="renamed"/></testsuite>`, 200, "")
		s.as("", "POST ~/aliases", `{"old":"fine_a","new":"renamed","reason":"moved"}`, 200, "")
		s.want("6 6", get[views.Overview](s, "~/overview").Known, get[views.Listing[flake.Finding]](s, "~/tests?show=all").Total)
	})
}

// A window has room for 500 results of the default branch, and 500 of all the others together.
func TestAPeriodHasOnlyRunsWhoseResultsWereRead(t *testing.T) {
	for _, crowd := range []string{"main", "other"} {
		s, csv := newServer(t), "run,branch,started_at,test,outcome\n0,main,2026-01-01T00:00:00Z,a,passed\n"
		for run := 1; run <= 1500; run++ {
			branch, outcome := crowd, "passed"
			if run <= 1000 && run%100 == 0 {
				branch, outcome = "release", "failed"
			}
			csv += fmt.Sprintf("%d,%s,%s,a,%s\n", run, branch, time.Date(2026, 1, 1, 0, run, 0, 0, time.UTC).Format(time.RFC3339), outcome)
		}
		s.as("", "POST ~/imports", csv, 200, "")
		h := get[views.Overview](s, "~/overview?branch=release").Health
		if h.Previous == nil || h.Runs == 0 || h.Failures != h.Runs || h.Previous.Failures != h.Previous.Runs || h.Runs+h.Previous.Runs != 10 {
			t.Errorf("among runs of %s, ten that all failed gave %+v after %+v", crowd, h.Period, h.Previous)
		}
	}
}

func TestAPullRequestFromAForksMainIsSeenAsItsTopic(t *testing.T) {
	s := newServer(t)
	s.as("", "POST ~/uploads?run=1&branch=main", redReport, 200, "")
	s.as("", "POST ~/uploads?run=2&branch=main&pull_request=5", redReport, 200, "")
	s.as("", "GET ~/report?branch=pull/5", "", 200, `"runs":1,"other_runs":1`)
	s.as("", "GET ~/report?branch=pull/6", "", 404, "no run on branch")
}
