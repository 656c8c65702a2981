package service_test

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/service/evidence"
	"github.com/inquest-ci/inquest/internal/service/gate"
	"github.com/inquest-ci/inquest/internal/service/report"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// shop is a project that has four runs a day. Each test has a mark for each: '.' for a pass, 'f' for a failure,
// 'r' for a pass on a retry, and none once it has gone. The suite pay is one team's, and cart another's.
type shop struct {
	*testing.T
	*system
}

const runsInAWeek = 28

func runStart(run int) time.Time {
	return time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(run) * 6 * time.Hour)
}

// newShop has the gate answer each run from some one on. Every test takes a minute.
func newShop(t *testing.T, gatedFrom int, tests map[string]string) shop {
	s, runs := shop{t, newService(t)}, 0
	for _, marks := range tests {
		runs = max(runs, len(marks))
	}
	for run := range runs {
		report := ""
		for test, marks := range tests {
			if suite, name, _ := strings.Cut(test, "::"); run < len(marks) {
				report += fmt.Sprintf(`<testcase classname="%s" name="%s" time="60">%s</testcase>`, suite, name,
					map[byte]string{'f': `<failure message="no ` + name + `"/>`, 'r': `<flakyFailure message="no ` + name + `"/>`}[marks[run]])
			}
		}
		origin := flake.Origin{Run: flake.Run{ID: fmt.Sprint(run), Commit: fmt.Sprint("c", run, "x"), StartedAt: runStart(run)}}
		receipt := must(s.Ingest(t.Context(), project, origin, reports("<testsuite>"+report+"</testsuite>")))
		if run >= gatedFrom {
			must(s.Gate(t.Context(), project, flake.GateRequest{Run: origin.Run.ID, Upload: receipt.Upload}))
		}
	}
	ownership := flake.Ownership{CodeOwners: "pay.py @acme/Pay\ncart.py @acme/cart", Files: []string{"pay.py", "cart.py"}}
	must(gate.SaveSources(t.Context(), s.Store, project, flake.Sources{Ownership: &ownership}, s.Now()))
	return s
}

func (s shop) review(view evidence.View, focus flake.Focus) views.TeamReview {
	return must(s.Surveys.Review(s.Context(), s.find(s.Context(), project), view, focus, s.Now()))
}

func clean(runs int) string { return strings.Repeat(".", runs) }

func TestAReviewTellsNewFlakesFromFixedAndOpenOnes(t *testing.T) {
	const runs = 4 * runsInAWeek
	often := strings.Repeat("r...", 15) // its last flake is run 56
	s := newShop(t, runs, map[string]string{
		"pay::fixed":         often + clean(runs-60),
		"pay::fixed_earlier": often[:20] + clean(runs-20),
		"pay::too_few":       strings.Repeat("r"+clean(19), 4) + clean(runs-80),
		"pay::open":          strings.Repeat("r...", runs/4),
		"pay::new":           clean(runs-8) + "r..r....",
		"pay::removed":       strings.Repeat("r...", 22),
		"pay::turned":        strings.Repeat("r...", 25) + strings.Repeat("f", runs-100),
		"pay::passes":        clean(runs),
		"cart::other":        clean(runs-8) + "r..r....",
	})
	names := func(flakes []views.ReviewedFlake) (names []string) {
		for _, f := range flakes {
			names = append(names, f.Name)
		}
		return names
	}
	lists := func(r views.TeamReview) string {
		return fmt.Sprint("new ", names(r.New), ", fixed ", names(r.Fixed), ", open ", names(r.Open), ", gone ", names(r.Gone), ", failing ", len(r.Failing))
	}
	r := s.review(evidence.View{}, flake.Focus{Owner: "acme/pay"})
	if got, want := lists(r), "new [new], fixed [], open [open too_few], gone [removed], failing 1"; got != want || r.Known != 8 || r.Focus.Owner != "@acme/Pay" {
		t.Errorf("the last week of %d tests of %s: got %s, want %s", r.Known, r.Focus.Owner, got, want)
	}
	if r.Health.Runs != runsInAWeek || r.Health.Flakes != 7+2+1+4 {
		t.Errorf("the week has %+v", r.Health.Period)
	}

	r = s.review(evidence.View{AsOf: r.From}, flake.Focus{Owner: "@acme/pay"})
	if got, want := lists(r), "new [], fixed [fixed], open [open removed turned too_few], gone [], failing 0"; got != want {
		t.Fatalf("the week before: got %s, want %s", got, want)
	}
	if took := time.Duration(*r.TimeToFix) * time.Second; took != runStart(56).Sub(runStart(0)) {
		t.Errorf("the fix took %s", took)
	}
	if got, want := lists(s.review(evidence.View{}, flake.Focus{Owner: "@acme/cart"})), "new [other], fixed [], open [], gone [], failing 0"; got != want {
		t.Errorf("the other team: got %s, want %s", got, want)
	}
	for _, focus := range []flake.Focus{{Owner: "@acme/pya"}, {Owner: "@acme/pya"}, {Component: "web"}, {Owner: flake.Nobody}} {
		if _, err := s.Surveys.For(t.Context(), s.find(t.Context(), project), evidence.View{}, focus, s.Now()); !errors.Is(err, flake.ErrNotFound) || !strings.Contains(err.Error(), "@acme/cart") {
			t.Errorf("%+v: got %v", focus, err)
		}
	}
}

func TestAReviewCountsWhatTheGateSavedAndEachWrongExcuseOnce(t *testing.T) {
	known := strings.Repeat("r.f.....", 7) // two weeks
	s := newShop(t, len(known), map[string]string{
		"pay::waits":  known + "............................" + "........f...f...f...........",
		"cart::waits": known + "............................" + "............f.......f.......",
		"cart::sums":  clean(len(known)+runsInAWeek) + "................f...........",
		"pay::breaks": known + "...........................f" + "fff.........................",
	})
	week := s.review(evidence.View{}, flake.Focus{Owner: "@acme/pay"})
	if g := week.Gate; g.Runs != runsInAWeek || g.Saved != 2 || g.SavedSeconds != 2*4*60 || g.Excuses != 5 {
		t.Errorf("the gate did %+v", g)
	}
	if wrong := week.Gate.Wrong; len(wrong) != 3 || wrong[0].Name != "breaks" || wrong[0].Run != fmt.Sprint(len(known)+runsInAWeek-1) {
		t.Errorf("the wrong excuses are %+v", wrong)
	}
	for name, r := range map[string]views.TeamReview{
		"the week before": s.review(evidence.View{AsOf: week.From}, flake.Focus{}),
		"the week after":  s.review(evidence.View{AsOf: week.Until.Add(24 * time.Hour)}, flake.Focus{}),
		"the other team":  s.review(evidence.View{}, flake.Focus{Owner: "@acme/cart"}),
	} {
		if len(r.Gate.Wrong) > 0 {
			t.Errorf("%s has %+v", name, r.Gate.Wrong)
		}
	}
	if run := must(report.Run(t.Context(), s.find(t.Context(), project), fmt.Sprint(len(known)+runsInAWeek), "", s.Now())); !run.Pass || len(run.Wrong) != 1 {
		t.Errorf("a run that began the break passes: %v, with %+v", run.Pass, run.Wrong)
	}
	if all := s.review(evidence.View{}, flake.Focus{}); all.Gate.Saved != 3 {
		t.Errorf("for all teams it did %+v", all.Gate)
	}
}

func TestARunsOutcomeFollowsWhatItRestsOn(t *testing.T) {
	s := newShop(t, 2, map[string]string{"pay::waits": ".f.f"})
	outcomes := func(q views.RunQuery) (text string) {
		q.Outcome = cmp.Or(q.Outcome, views.AnyOutcome)
		for cursor := "start"; cursor != ""; {
			list := must(s.Runs.List(t.Context(), s.find(t.Context(), project), q, strings.TrimPrefix(cursor, "start"), 1, s.Now()))
			for _, run := range list.Items {
				text += fmt.Sprint(run.ID, ":", run.Outcome, " ")
			}
			cursor = list.NextCursor
		}
		return strings.TrimSpace(text)
	}
	want := func(q views.RunQuery, want string) {
		t.Helper()
		if got := outcomes(q); got != want {
			t.Errorf("%+v: got %s, want %s", q, got, want)
		}
	}
	upload := func(run string, at time.Time, job, result string) {
		origin := flake.Origin{Run: flake.Run{ID: run, Commit: run + "x", StartedAt: at}, Job: job}
		must(s.Ingest(t.Context(), project, origin, reports(`<testsuite><testcase classname="pay" name="waits`+job+`">`+result+`</testcase></testsuite>`)))
	}
	want(views.RunQuery{}, "3:excused 2:passed 1:blocked 0:passed")
	want(views.RunQuery{Outcome: views.RunPassed}, "2:passed 0:passed")

	upload("Old_1", runStart(-1), "", `<flakyFailure message="no waits"/>`)
	want(views.RunQuery{Outcome: views.RunExcused}, "3:excused 1:excused Old_1:excused")
	must(0, gate.Begin(t.Context(), s.Store, project, flake.Beginning{Run: "0", Job: flake.Job{Name: "killed"}, Key: "k"}, s.Now()))
	want(views.RunQuery{Outcome: views.RunBlocked}, "0:blocked")
	must(s.Gate(t.Context(), project, flake.GateRequest{Run: "2", Job: &flake.Job{Name: "lint"}, Problems: []flake.Problem{{Reason: flake.ReasonMissingReport, Why: "It left none."}}}))
	want(views.RunQuery{Outcome: views.RunBlocked}, "2:blocked 0:blocked")

	for words, found := range map[string]string{"old": "Old_1:excused", "LD_ 1": "Old_1:excused", "C3": "3:excused", "%": "", "o_d": ""} {
		want(views.RunQuery{Words: words}, found)
	}
}

func TestAnotherBranchDoesNotReplaceTheOwners(t *testing.T) {
	s := shop{t, newService(t)}
	must(s.Ingest(t.Context(), project, flake.Origin{Run: flake.Run{ID: "1", Branch: "main"}}, reports(`<testsuite><testcase name="adds"/></testsuite>`)))
	for _, c := range [][2]string{{"first", "@first"}, {"main", "@main"}, {"release-1", "@main"}} {
		must(gate.SaveSources(t.Context(), s.Store, project, flake.Sources{Ownership: &flake.Ownership{CodeOwners: "* @" + c[0], Branch: c[0]}}, s.Now()))
		if got := must(s.Surveys.Teams(t.Context(), s.find(t.Context(), project), s.Now())).Owners[0]; got != c[1] {
			t.Errorf("after %s, the owner is %s", c[0], got)
		}
	}
}

func TestABuildWithARealFailureWasNotSaved(t *testing.T) {
	s := newShop(t, 99, map[string]string{"pay::waits": "r...r...r...", "pay::sums": ".......fffff"})
	job := func(run int, branch, name, tests string) flake.GateRequest {
		origin := flake.Origin{Run: flake.Run{ID: fmt.Sprint(run), Commit: fmt.Sprint("c", run, "x"), Branch: branch, StartedAt: runStart(run)}, Job: name}
		receipt := must(s.Ingest(t.Context(), project, origin, reports(`<testsuite name="pay">`+tests+`</testsuite>`)))
		return flake.GateRequest{Run: origin.Run.ID, Upload: receipt.Upload, AllowInherited: true, Subset: true}
	}
	failing := func(name string) string {
		return `<testcase name="` + name + `"><failure message="no ` + name + `"/></testcase>`
	}
	job(13, "two", "other", failing("ships"))
	for _, req := range []flake.GateRequest{job(12, "one", "", failing("waits")), job(13, "two", "", failing("waits")), job(14, "three", "", failing("waits")+failing("sums"))} {
		if answer := must(s.Gate(t.Context(), project, req)); !answer.Pass {
			t.Fatalf("got %+v", answer)
		}
	}
	if g := s.review(evidence.View{}, flake.Focus{}).Gate; g.Runs != 3 || g.Saved != 1 {
		t.Errorf("the gate did %+v", g)
	}
}

func TestAHuntSpendsNoBudget(t *testing.T) {
	s := newShop(t, 99, map[string]string{"pay::waits": "..."})
	origin := flake.Origin{Run: flake.Run{ID: "hunt-1", StartedAt: runStart(3)}, Env: flake.HuntEnv}
	must(s.Ingest(t.Context(), project, origin, reports(`<testsuite name="pay"><testcase name="waits"><flakyFailure message="slow"/></testcase></testsuite>`)))
	if r := must(s.Report(t.Context(), project, evidence.View{}, false)); r.Health.Runs != 3 || r.Health.FlakyRuns != 0 || r.Latest.ID != "2" || r.Tests[0].Verdict != flake.Flaky {
		t.Errorf("got %+v, %+v and %+v", r.Health, r.Latest, r.Tests)
	}
}
