package store

import (
	"encoding/binary"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/rules"
	"github.com/inquest-ci/inquest/internal/logic/signature"
	"github.com/inquest-ci/inquest/internal/wire/settings"
	"github.com/inquest-ci/inquest/schema"
)

func TestResultsComeBackInTimeOrderWhateverTheOrderSaved(t *testing.T) {
	conform(t, func(f *fixture) {
		f.save(upload(3, "a=boom", "b"), upload(1, "a", "b"))
		f.save(with(upload(2, "a", "c"), func(u *flake.Upload) { u.Env, u.Tags = "linux", map[string]string{"runner": "big"} }))

		s := f.snapshot()
		w := f.window(s, "a")
		f.check(s.AddExamples(f.Context(), w))
		wanted := flake.History{
			Test: flake.NewTest("", "s", "a"),
			Chains: []flake.Chain{
				{Run: 0, Outcome: flake.Passed},
				{Run: 1, Outcome: flake.Passed, Env: "linux", Tags: map[string]string{"runner": "big"}},
				{Run: 2, Outcome: flake.Failed, Links: []flake.Link{{Outcome: flake.Failed, Signature: "boom", Errors: []flake.ErrorParts{{Message: "boom", Detail: "trace of boom"}}, Peers: 1, Text: 1}}},
			},
			Examples: []flake.Example{{Signature: "boom", Run: "r3", Message: "boom", Output: "trace of boom"}},
		}
		got := w.Histories[0]
		got.Chains, got.Packed = firstChains(w), nil
		if diff := cmp.Diff(wanted, got); diff != "" {
			f.Error(diff)
		}
		want(f, "the first run", w.Runs[0], upload(1).Run)
		want(f, "rosters", f.count("rosters"), 2)
	})
}

func TestSavingTwiceChangesNothing(t *testing.T) {
	conform(t, func(f *fixture) {
		want(f, "first", f.save(upload(1, "a=boom"), upload(1, "a=boom")).Uploads, 1)
		want(f, "second", f.save(upload(1, "a=boom")).Uploads, 0)
		want(f, "attempts", f.count("attempts"), 1)
	})
}

func TestAFailedSaveLeavesNothing(t *testing.T) {
	conform(t, func(f *fixture) {
		otherCommit := with(upload(1, "a"), func(u *flake.Upload) { u.Run.Commit = "elsewhere" })
		_, err := f.project.SaveUploads(f.Context(), []flake.Upload{upload(1, "a=boom"), otherCommit}, epoch)
		f.wantError(err, flake.ErrConflict)
		for _, table := range []string{"runs", "uploads", "tests", "rosters", "attempts", "failure_texts", "wishes"} {
			want(f, table, f.count(table), 0)
		}
	})
}

func TestARunIsOfOneStateOfTheCode(t *testing.T) {
	conform(t, func(f *fixture) {
		f.save(with(upload(1, "a"), func(u *flake.Upload) { u.Run.Commit = "" }), upload(1, "b"))
		for _, change := range []func(*flake.Upload){
			func(u *flake.Upload) { u.Run.Commit = "another" },
			func(u *flake.Upload) { u.Run.Dirty = true },
		} {
			_, err := f.project.SaveUploads(f.Context(), []flake.Upload{with(upload(1, "a"), change)}, epoch)
			f.wantError(err, flake.ErrConflict)
		}
	})
}

func TestOnlyALaterAttemptOfTheSameJobRecovers(t *testing.T) {
	conform(t, func(f *fixture) {
		for n, c := range []struct {
			second  func(*flake.Upload)
			clashes int
		}{
			{func(u *flake.Upload) { u.Attempt = 2 }, 0},
			{func(u *flake.Upload) { u.Attempt, u.Job = 2, "other" }, 1},
			{func(u *flake.Upload) { u.Attempt, u.Shard = 2, "other" }, 1},
			{func(*flake.Upload) {}, 1},
			{func(u *flake.Upload) { u.Env = "other" }, 0},
		} {
			f.save(with(upload(n, "a"), c.second)) // the later attempt arrives first
			want(f, fmt.Sprint("clashes in case ", n), len(f.save(upload(n, "a=boom")).Clashes), c.clashes)
		}
		want(f, "outcomes", f.strip(f.snapshot(), "a"), "rffffp")
	})
}

func TestASnapshotIgnoresLaterUploads(t *testing.T) {
	conform(t, func(f *fixture) {
		f.save(upload(2, "a=boom"))
		before := f.snapshot()
		f.save(upload(1, "a"), upload(3, "a", "new=boom"), with(upload(2, "a"), func(u *flake.Upload) { u.Attempt = 2 }))

		want(f, "then", f.strip(before, "a"), "f")
		want(f, "tests then", must(before.CountTests(f.Context())), 1)
		want(f, "uploads then", must(before.Run(f.Context(), "r2")).LastUpload, 1)
		want(f, "runs then", len(must(before.Runs(f.Context(), epoch, farFuture))), 1)
		_, err := before.Run(f.Context(), "r3")
		f.wantError(err, flake.ErrNotFound)
		want(f, "now", f.strip(f.snapshot(), "a"), "prp")
	})
}

func TestAWindowIsCappedInResultsAndDays(t *testing.T) {
	conform(t, func(f *fixture) {
		const runs = 3 * rules.WindowResults
		uploads := []flake.Upload{upload(-24*180, "rare=too old"), upload(0, "rare=boom")}
		for n := 1; n <= runs; n++ {
			uploads = append(uploads, with(upload(n, "busy"), func(u *flake.Upload) {
				if u.Imported = true; n%2 == 0 {
					u.Run.Branch = "topic"
				}
			}))
		}
		f.save(uploads...)

		s := f.snapshot()
		trunk := slices.DeleteFunc(f.window(s, "busy").Runs, func(r flake.Run) bool { return r.Branch != "main" })
		want(f, "results on the default branch", len(trunk), rules.WindowResults)
		want(f, "the oldest", trunk[0].ID, fmt.Sprint("r", runs-2*rules.WindowResults+1))
		want(f, "a rare test, behind the busy one", f.strip(s, "rare"), "f")
	})
}

func TestARunErrorPassesWhereItsPackageRan(t *testing.T) {
	conform(t, func(f *fixture) {
		unbuilt := with(upload(2, "(package)=undefined: x"), func(u *flake.Upload) { u.Results[0].RunError = flake.BuildError })
		elsewhere := with(upload(3, "b"), func(u *flake.Upload) { u.Results[0].Suite = "s2" })
		f.save(upload(1, "a"), unbuilt, elsewhere, upload(4, "a"))
		want(f, "outcomes", f.strip(f.snapshot(), "(package)"), "pfp")
	})
}

func TestAPullRequestMakesARunErrorOfATestOnlyInItsOwnRun(t *testing.T) {
	conform(t, func(f *fixture) {
		f.save(upload(1, "a=boom"), with(upload(2, "a=no compile", "b=no compile"), func(u *flake.Upload) {
			u.Run.PullRequest, u.Run.TargetBranch, u.Results[0].RunError, u.Results[1].RunError = "7", "release", flake.BuildError, flake.BuildError
		}))
		runErrors := func(tests []Test) int {
			return len(slices.DeleteFunc(tests, func(t Test) bool { return !t.RunError }))
		}
		s := f.snapshot()
		want(f, "in the default branch's run", runErrors(must(s.FailedIn(f.Context(), f.run("r1")))), 0)
		want(f, "in its own", runErrors(must(s.FailedIn(f.Context(), f.run("r2")))), 2)
		want(f, "in the project", runErrors(must(s.Tests(f.Context()))), 1)
		want(f, "its target", f.run("r2").TargetBranch, "release")
	})
}

func TestFailingTestsAreFoundByRunAndByTime(t *testing.T) {
	conform(t, func(f *fixture) {
		f.save(upload(1, "a=boom", "b"), upload(2, "a", "b=boom"))
		s := f.snapshot()
		want(f, "by run", fmt.Sprint(must(s.FailedIn(f.Context(), must(s.Run(f.Context(), "r1"))))), "[s::a]")
		want(f, "by time", fmt.Sprint(must(s.FailedBetween(f.Context(), epoch.Add(2*time.Hour), farFuture))), "[s::b]")
		want(f, "by signature", fmt.Sprint(must(s.FailedWith(f.Context(), "boom", must(s.Run(f.Context(), "r2")), 5))), "[s::a]")
		want(f, "by id", fmt.Sprint(must(s.TestWithID(f.Context(), flake.NewTest("", "s", "b").ID))), "[s::b]")
	})
}

func TestDefaultBranch(t *testing.T) {
	conform(t, func(f *fixture) {
		for n, c := range []struct{ branch, pullRequest, want string }{
			{"", "", ""}, {"one", "", ""}, {"two", "", ""}, {"two", "", "two"},
			{"main", "7", "two"}, {"master", "", "master"}, {"main", "", "main"},
		} {
			f.save(with(upload(n, "a"), func(u *flake.Upload) { u.Run.Branch, u.Run.PullRequest = c.branch, c.pullRequest }))
			want(f, fmt.Sprint("after run ", n), must(f.project.DefaultBranch(f.Context())), c.want)
		}
		_, err := f.project.ChangePolicy(f.Context(), func(p *settings.Policy) error { p.DefaultBranch = "trunk"; return nil }, note)
		f.check(err)
		want(f, "configured", must(must(f.store.Project(f.Context(), defaultRef)).DefaultBranch(f.Context())), "trunk")
	})
}

func TestProjectsAndOrgsAreApart(t *testing.T) {
	conform(t, func(f *fixture) {
		f.save(upload(1, "a=boom"))
		first := f.snapshot()
		_, err := f.store.EnsureProject(f.Context(), flake.ProjectRef{Org: "other", Project: flake.DefaultProject})
		f.wantError(err, flake.ErrNotFound)

		f.project = must(f.store.EnsureProject(f.Context(), flake.ProjectRef{Org: flake.DefaultOrg, Project: "second"}))
		f.save(upload(1, "a"))
		want(f, "first", f.strip(first, "a"), "f")
		want(f, "second", f.strip(f.snapshot(), "a"), "p")
	})
}

func TestConcurrentWritersAllSucceedOnce(t *testing.T) {
	conform(t, func(f *fixture) {
		const writers, shards = 4, 10
		var group errgroup.Group
		for range writers {
			project := must(f.connect().Project(f.Context(), defaultRef))
			for shard := range shards {
				group.Go(func() error {
					u := with(upload(1, fmt.Sprint("t", shard, "=boom")), func(u *flake.Upload) { u.Shard = fmt.Sprint(shard) })
					_, err := project.SaveUploads(f.Context(), []flake.Upload{u}, epoch)
					return err
				})
			}
		}
		f.check(group.Wait())
		for table, rows := range map[string]int{"runs": 1, "uploads": shards, "tests": shards, "failure_texts": 1} {
			want(f, table, f.count(table), rows)
		}
	})
}

func TestOnlyARedRunIsPendingAndALaterUploadRenewsIt(t *testing.T) {
	conform(t, func(f *fixture) {
		settled := func(since time.Time) []PendingRun { return must(f.store.SettledRuns(f.Context(), since)) }
		f.save(upload(1, "a"), upload(2, "a=boom"), with(upload(3, "a=boom"), func(u *flake.Upload) { u.Imported = true }))
		pending := settled(epoch)
		if len(pending) != 1 || pending[0].Run != "r2" {
			f.Fatalf("got %+v", pending)
		}

		later := epoch.Add(time.Minute)
		must(f.project.SaveUploads(f.Context(), []flake.Upload{upload(2, "b")}, later))
		f.check(f.store.Dequeue(f.Context(), pending[0]))
		want(f, "before it settles again", len(settled(epoch)), 0)
		f.check(f.store.Dequeue(f.Context(), settled(later)[0]))
		want(f, "once dequeued", len(settled(farFuture)), 0)
	})
}

func TestSignaturesAreRebuiltForANewVersion(t *testing.T) {
	conform(t, func(f *fixture) {
		f.save(upload(1, "a=boom", "b=BOOM"))
		newer := f.connect()
		newer.signatureVersion, newer.signature = f.store.signatureVersion+1, func(texts signature.Texts) flake.Signature {
			return flake.Signature{Text: strings.ToUpper(texts.Message), Errors: []flake.ErrorParts{{Message: texts.Message}}}
		}
		f.project = must(newer.Project(f.Context(), defaultRef))

		link := firstChains(f.window(f.snapshot(), "a"))[0].Links[0]
		want(f, "signature and peers", fmt.Sprint(link.Signature, link.Peers, link.Errors[0].Message), "BOOM2boom")
		_, err := f.store.Project(f.Context(), defaultRef)
		f.wantError(err, flake.ErrConflict)
	})
}

func TestANewerSchemaIsRefused(t *testing.T) {
	conform(t, func(f *fixture) {
		must(f.store.db.ExecContext(f.Context(), `INSERT INTO schema_versions (version_id, is_applied) VALUES (9999, TRUE)`))
		_, err := f.open()
		f.wantError(err, flake.ErrConflict)
	})
}

// No command reads details yet, so this is the reader that holds their format.
func TestDetailsKeepOrderDurationsAndSkipReasons(t *testing.T) {
	conform(t, func(f *fixture) {
		f.save(with(upload(1, "b", "a"), func(u *flake.Upload) {
			u.Results[0].Duration = 1500 * time.Microsecond
			u.Results[1].Outcome, u.Results[1].Attempts = flake.Skipped, []flake.Attempt{{Outcome: flake.Skipped, Message: "no"}}
			u.Reports = []flake.ReportFile{{Name: "a.xml", Format: "junit", Body: []byte{0, 1}}}
		}))
		var details string
		var body []byte
		f.check(f.store.db.QueryRowContext(f.Context(), `SELECT details, body FROM uploads JOIN reports ON upload_id = id`).Scan(f.store.keys.text(&details), &body))

		positions := binary.AppendVarint(binary.AppendVarint(nil, 1), -1)
		durations := binary.AppendUvarint(binary.AppendUvarint(nil, 1501), 0)
		want(f, "details", details, string(positions)+string(durations)+"\x00\x02no")
		want(f, "report", string(body), "\x01\x00\x01")
	})
}

func TestBothDatabasesHaveTheSameTables(t *testing.T) {
	noise := regexp.MustCompile(`--.*|(?s:ANALYZE .*|INSERT INTO sqlite_stat1.*)|BIGINT|INTEGER|BOOLEAN|BYTEA|BLOB|GENERATED BY DEFAULT AS IDENTITY|STRICT|, WITHOUT ROWID|\s`)
	read := func(folder string) (all []string) {
		for _, name := range must(fs.Glob(schema.Migrations, folder+"/*.sql")) {
			all = append(all, strings.Split(noise.ReplaceAllString(string(must(fs.ReadFile(schema.Migrations, name))), ""), ";")...)
		}
		return all
	}
	if diff := cmp.Diff(read("sqlite"), read("postgres")); diff != "" {
		t.Error(diff)
	}
}
