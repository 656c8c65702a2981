package store

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/rules"
	"github.com/inquest-ci/inquest/internal/wire/audit"
)

func (f *fixture) test(name string) Test {
	tests := must(f.snapshot().Tests(f.Context()))
	return tests[slices.IndexFunc(tests, func(t Test) bool { return t.Name == name })]
}

func (f *fixture) run(id string) Run { return must(f.snapshot().Run(f.Context(), id)) }

func inJob(job string, u flake.Upload) flake.Upload {
	return with(u, func(u *flake.Upload) { u.Job = job })
}

func TestAnAnswerKeepsWhatItSaw(t *testing.T) {
	conform(t, func(f *fixture) {
		f.save(upload(1, "a=boom"), upload(2, "a"), upload(3, "a=boom"))
		w := f.window(f.snapshot(), "a")
		given := must(f.project.SaveAnswer(f.Context(), flake.Answer{Run: "r3", Failures: rules.Decide(w, "r3")}, w, Idempotency{}, flake.GateRequest{}))
		must(f.project.Exclude(f.Context(), f.run("r1"), true, note))

		var packed []byte
		var saw flake.Window
		f.check(f.store.db.QueryRowContext(f.Context(), `SELECT evidence FROM answers`).Scan(&packed))
		f.check(f.store.keys.unpackJSON(packed, &saw))
		want(f, "the stored answers", cmp.Diff([]flake.Answer{given}, must(f.project.Answers(f.Context(), "r3"))), "")
		want(f, "deciding again from what it saw", cmp.Diff(given.Failures, rules.Decide(&saw, "r3")), "")
		want(f, "then", given.Failures[0].Decision, flake.Excused)
		want(f, "now", rules.Decide(f.window(f.snapshot(), "a"), "r3")[0].Decision, flake.Blocking)
		want(f, "the run's revision", must(f.project.Revision(f.Context(), "r3")), 2)
	})
}

func TestARerunExtendsOnlyAnUnambiguousChain(t *testing.T) {
	conform(t, func(f *fixture) {
		rerun := func(n int) flake.Upload { return with(upload(n, "a", "rerun"), func(u *flake.Upload) { u.Rerun = 1 }) }
		want(f, "clashes", len(f.save(upload(1, "a=boom"), rerun(1)).Clashes), 0)
		f.save(upload(2, "a=boom"), upload(2, "a=bang"), rerun(2))
		want(f, "outcomes", f.strip(f.snapshot(), "a"), "rf")
	})
}

func TestTheFirstAnswerUnderAKeyStands(t *testing.T) {
	conform(t, func(f *fixture) {
		save := func(pass bool, key string) bool {
			return must(f.project.SaveAnswer(f.Context(), flake.Answer{Run: "r1", Pass: pass}, nil, Idempotency{key, key}, flake.GateRequest{})).Pass
		}
		want(f, "answers", fmt.Sprint(save(false, "k"), save(true, "k"), save(true, "other"), save(false, ""), save(true, "")), "false false true false true")
		want(f, "stored", len(must(f.project.Answers(f.Context(), "r1"))), 4)
	})
}

func TestARerunDoesNotClearARunErrorOrAParentsOwnFailure(t *testing.T) {
	conform(t, func(f *fixture) {
		f.save(with(upload(1, "(package)=no compile"), func(u *flake.Upload) { u.Results[0].RunError = flake.BuildError }), upload(1, "a=boom"))
		f.save(with(upload(1, "a=bang"), func(u *flake.Upload) {
			u.Rerun, u.Results[0].Outcome, u.Results[0].Attempts[0].Outcome = 1, flake.SubtestFailed, flake.SubtestFailed
		}))
		want(f, "outcomes", f.strip(f.snapshot(), "(package)")+f.strip(f.snapshot(), "a"), "ff")
	})
}

func TestAnUploadIsComparedWithItsJobsLastWholeRun(t *testing.T) {
	conform(t, func(f *fixture) {
		for n := range 3 {
			f.save(inJob("unit", upload(n, "z", "b", "c", "moved")), inJob("unit", upload(n, "second", "report")), inJob("lint", upload(n, "z", "b", "lint")))
		}
		f.save(inJob("unit", upload(3, "z", "b", "once=boom")), inJob("lint", upload(3, "lint")))
		f.save(inJob("unit", upload(4, "z", "b=boom")), inJob("new", upload(4, "moved")))

		s, run := f.snapshot(), f.run("r4")
		uploads := must(s.Uploads(f.Context(), run))
		rosters := s.Rosters(f.Context(), run)
		status, c := rosters.Status(f.Context(), uploads[0]), rosters.CompletenessOfJob(f.Context(), uploads[0], uploads)
		f.check(rosters.Err())
		want(f, "the job", fmt.Sprint(status.Tests, c.Expected, status.Failed, c.Missing, c.Ran[0][0].Name), "2 4 1 [s::c]z")
		earlier := must(s.EarlierJobs(f.Context(), run, farFuture))
		want(f, "missing jobs", fmt.Sprint(rules.MissingJobs([]flake.Job{{Name: "unit"}}, earlier)), "[lint]")
		want(f, "those of another pipeline", len(rules.MissingJobs([]flake.Job{{Name: "docs"}}, earlier)), 0)
		want(f, "failed", len(must(s.FailedInUploads(f.Context(), uploads[0]))), 1)
	})
}

func TestAliasesJoinHistoriesUnderEveryName(t *testing.T) {
	conform(t, func(f *fixture) {
		f.save(upload(1, "a=boom", "x"), upload(2, "b", "x"), upload(3, "c=bang", "x"))
		must(f.project.ChangeQuarantine(f.Context(), 0, epoch, Move{Test: f.test("a"), Action: audit.Add, Note: note, ExpiresAt: farFuture}))
		must(f.project.Alias(f.Context(), f.test("a"), f.test("b"), note))
		must(f.project.Alias(f.Context(), f.test("b"), f.test("c"), note))
		_, err := f.project.Alias(f.Context(), f.test("c"), f.test("a"), note)
		f.wantError(err, flake.ErrConflict)

		s := f.snapshot()
		w := f.window(s, "c")
		want(f, "the history", f.strip(s, "a")+" "+f.strip(s, "c")+" "+firstChains(w)[0].Links[0].Signature, "fpf fpf boom")
		want(f, "the failed", fmt.Sprint(must(s.FailedBetween(f.Context(), epoch, farFuture))), "[s::c]")
		want(f, "the quarantine", must(s.Quarantine(f.Context()))[0].Name, "c")
		want(f, "together", must(s.RanTogether(f.Context(), f.test("b"), f.test("x")))+must(s.RanTogether(f.Context(), f.test("a"), f.test("b"))), "r2")
		for now, overridden := range map[time.Time]bool{epoch: true, farFuture: false} {
			w = f.window(s, "a")
			f.check(s.AddOverrides(f.Context(), w, now))
			want(f, "overridden", w.Histories[0].Override != nil, overridden)
		}

		must(f.project.Unalias(f.Context(), f.test("a"), f.test("b"), note))
		want(f, "after undoing one", f.strip(s, "c"), "pf")
		want(f, "the quarantine then", must(s.Quarantine(f.Context()))[0].Name, "a")
		want(f, "the log", len(must(f.project.Audit(f.Context(), "", 10)).Items), 4)
	})
}

func TestAStaleQuarantinePlanChangesNothing(t *testing.T) {
	conform(t, func(f *fixture) {
		f.save(upload(1, "a", "b"))
		must(f.project.ChangeQuarantine(f.Context(), 0, epoch, Move{Test: f.test("a"), Action: audit.Admit, Note: note}))
		_, err := f.project.ChangeQuarantine(f.Context(), 0, epoch, Move{Test: f.test("b"), Action: audit.Admit, Note: note})
		f.wantError(err, flake.ErrConflict)
		want(f, "rows", f.count("quarantine")+f.count("audit_log"), 2)
	})
}

func TestAnExcludedRunIsSeenOnlyWhenItIsJudged(t *testing.T) {
	conform(t, func(f *fixture) {
		f.save(upload(1, "a"), upload(2, "a=boom"))
		must(f.project.Exclude(f.Context(), f.run("r2"), true, note))
		s := f.snapshot()
		want(f, "outcomes", f.strip(s, "a")+" "+f.strip(s.Judging(f.run("r2")), "a"), "p pf")
		want(f, "runs", len(must(s.Runs(f.Context(), epoch, farFuture))), 1)
	})
}

func TestDetailsGiveOrderDurationsAndCompany(t *testing.T) {
	conform(t, func(f *fixture) {
		for n := range 3 {
			f.save(with(upload(n, "z=bang", "a=boom", "m"), func(u *flake.Upload) {
				u.Results[0].Duration, u.Results[0].Attempts[0].Duration, u.Results[1].Duration, u.Imported = time.Second, time.Second, time.Minute, n == 0
			}))
		}
		s, now := f.snapshot(), epoch.Add(time.Hour*3)
		chains := firstChains(must(s.Window(f.Context(), []Test{f.test("a")}, now, Details)))
		want(f, "detail", *chains[1].Detail, flake.Detail{Duration: time.Second, JobDuration: 61 * time.Second, FailedJob: true, After: "s::z"})
		want(f, "the attempt's duration", chains[1].Links[0].Duration, time.Second)
		want(f, "the order of imported rows", chains[0].Detail.After, "")
		want(f, "beside", fmt.Sprint(must(s.FailedBeside(f.Context(), f.test("a"), now))), "[s::z]")
		want(f, "seen", len(must(s.SeenSince(f.Context(), epoch)))-len(must(s.SeenSince(f.Context(), now))), 3)
	})
}
