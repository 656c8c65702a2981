package backfill_test

import (
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/inquest-ci/inquest/api"
	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/client/backfill"
	"github.com/inquest-ci/inquest/internal/client/feed"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/provider"
	"github.com/inquest-ci/inquest/internal/provider/github"
	"github.com/inquest-ci/inquest/internal/service"
	"github.com/inquest-ci/inquest/internal/service/auth"
	"github.com/inquest-ci/inquest/internal/store"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// world is GitHub and a real Inquest.
type world struct {
	*testing.T
	*gitHub
	store  *store.Store
	api    *client.Client
	ledger string
	waits  []time.Duration
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	db := must(store.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "inquest.db")))
	t.Cleanup(func() { _ = db.Close() })
	handler := api.LocalHandler(service.New(db, time.Now, nil), must(auth.New(db, time.Now, auth.Config{})))
	return &world{T: t, gitHub: newGitHub(t), store: db, api: must(client.InProcess(handler, "shop")), ledger: t.TempDir()}
}

func (w *world) backfill(patterns ...string) backfill.Backfill {
	pause := func(_ context.Context, wait time.Duration) error { w.waits = append(w.waits, wait); return nil }
	b := backfill.Backfill{Since: epoch, Until: time.Now()}
	b.From = must(must(github.New(provider.Settings{Key: token, URL: w.URL}, "")).Actions(w.Context(), "acme/shop", pause))
	for _, text := range patterns {
		b.Patterns = append(b.Patterns, must(feed.ParseLayout(text, feed.JobFields)))
	}
	return b
}

func (w *world) try(patterns ...string) (backfill.Summary, error) {
	done := must(feed.OpenLedger(w.ledger))
	defer done.Close()
	return w.backfill(patterns...).Run(w.Context(), w.api, done, func(backfill.Summary, time.Time) {})
}

// imports demands some counts, and returns the warnings.
func (w *world) imports(want backfill.Summary, patterns ...string) string {
	w.Helper()
	got, err := w.try(patterns...)
	want.Warnings, want.Envs, want.Results = got.Warnings, got.Envs, want.Artifacts
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		w.Fatalf("%v\n%s\n%q", err, diff, got.Warnings)
	}
	return strings.Join(got.Warnings, "\n")
}

// has demands that the stored results have these values in some columns.
func (w *world) has(columns string, want ...string) {
	w.Helper()
	var history strings.Builder
	must(0, w.api.Export(w.Context(), &history, false))
	rows := must(csv.NewReader(strings.NewReader(history.String())).ReadAll())
	var got []string
	for _, row := range rows[1:] {
		var cells []string
		for column := range strings.FieldsSeq(columns) {
			cells = append(cells, row[slices.Index(rows[0], column)])
		}
		got = append(got, strings.Join(cells, " "))
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" {
		w.Error(diff)
	}
}

func TestEachCellAndAttemptIsKeptApart(t *testing.T) {
	w := newWorld(t)
	w.add(run{}, report("linux", 1, red), report("mac", 1, green), report("linux", 2, red), report("linux", 3, green))
	w.add(run{}, &artifact{Name: "linux", content: []byte(green)}) // not zipped
	w.imports(backfill.Summary{Runs: 2, Artifacts: 5})
	w.has("run env attempt outcome", "9000000001 linux 1 failed", "9000000001 linux 2 failed", "9000000001 linux 3 passed", "9000000001 mac 1 passed", "9000000002 linux 1 passed")
	if f := must(w.api.Profile(t.Context(), "adds", client.View{})); f.Verdict != flake.Flaky {
		t.Errorf("got %s: %s", f.Verdict, f.Why)
	}
}

func TestANameThatClashesWithinAnAttemptIsNoRetry(t *testing.T) {
	w := newWorld(t)
	w.add(run{}, report("junit", 1, red), report("junit", 1, green))
	w.imports(backfill.Summary{Runs: 1, Artifacts: 2})
	if r := must(w.api.Run(t.Context(), "9000000001")); r.Pass {
		t.Errorf("got %+v", r)
	}
}

func TestNamesAreRead(t *testing.T) {
	w := newWorld(t)
	r := w.add(run{Commit: "1a2b3c4d5e6f"}, report("", 2, green))
	for _, c := range []struct {
		name, pattern string
		want          flake.Job
	}{
		{"junit-py3.12-1", "", flake.Job{Env: "junit-py3.12-1", Attempt: 2}},
		{"junit-attempt-1-linux", "", flake.Job{Env: "junit-linux", Attempt: 1}},
		{"junit-linux-9000000001-2", "", flake.Job{Env: "junit-linux", Attempt: 2}},
		{"1a2b3c4 linux", "", flake.Job{Env: "linux", Attempt: 2}},
		{"junit-linux-py3-4-1", "junit-{env}-{shard}-{attempt}", flake.Job{Env: "linux-py3", Shard: "4", Attempt: 1}},
		{"junit-linux", "junit-*", flake.Job{Env: "junit-linux", Attempt: 2}},
		{"junit", "junit", flake.Job{Attempt: 2}},
	} {
		r.artifacts[0].Name = c.name
		found, _, err := w.backfill(strings.Fields(c.pattern)...).Preview(t.Context())
		if err != nil || len(found) != 1 || (flake.Job{Env: found[0].Env, Shard: found[0].Shard, Attempt: found[0].Attempt}) != c.want {
			t.Errorf("%s by %q: got %+v, %v", c.name, c.pattern, found, err)
		}
	}
	if n := w.asked("/zip"); n > 0 {
		t.Errorf("previews made %d downloads", n)
	}
}

func TestOnlyABranchsOwnRunsCountAsItsAndNothingIsSetOff(t *testing.T) {
	w := newWorld(t)
	for _, r := range []run{
		{Event: "pull_request", Head: fork}, {Event: "pull_request", Head: fork, Pulls: pullInto(fork, 3)},
		{Event: "pull_request", Head: repository{ID: -1}}, // the fork is deleted
		{Event: "pull_request"}, {Event: "pull_request", Pulls: pullInto(shop, 7)},
		{Event: "pull_request_target", Head: fork}, {Event: "workflow_run"}, {Event: "issue_comment"}, {Head: fork},
	} {
		w.add(r, report("linux", 1, red))
	}
	w.imports(backfill.Summary{Runs: 9, Artifacts: 9})
	if r := must(w.api.Report(t.Context(), client.View{}, true)); r.Runs != 0 {
		t.Errorf("%d runs count as the default branch, %q", r.Runs, r.Branch)
	}

	w.add(run{Pulls: pullInto(shop, 7)}, report("linux", 1, red)) // a push, to a branch that has a pull request
	w.add(run{Event: "schedule"}, report("linux", 1, red))
	w.imports(backfill.Summary{Runs: 2, Artifacts: 2, DoneBefore: 9})
	if r := must(w.api.Report(t.Context(), client.View{}, true)); r.Runs != 2 || r.Branch != "main" {
		t.Errorf("got %+v", r.Basis)
	}
	if r := must(w.api.Run(t.Context(), "9000000005")); r.PullRequest != "7" || r.Commit != "" || r.HeadCommit == "" {
		t.Errorf("got %+v", r.Run)
	}
	project := must(w.store.Project(t.Context(), flake.ProjectRef{Org: flake.DefaultOrg, Project: "shop"}))
	if pending, comments := must(w.store.SettledRuns(t.Context(), time.Now())), must(project.StaleComments(t.Context(), time.Now())); len(pending)+len(comments) > 0 {
		t.Errorf("queued %v and %v", pending, comments)
	}
}

func TestAPullRequestInheritsOnlyFromItsOwnTarget(t *testing.T) {
	w := newWorld(t)
	w.add(run{}, report("linux", 1, red))
	w.add(run{Event: "pull_request", Branch: "fix", Pulls: pullInto(shop, 7)}, report("linux", 1, red))
	w.add(run{Event: "pull_request", Branch: "backport", Pulls: pullInto(shop, 8)}, report("linux", 1, red)).Pulls[0].Base.Ref = "release/2"
	w.imports(backfill.Summary{Runs: 3, Artifacts: 3})
	for id, want := range map[string]flake.Decision{"9000000002": flake.Inherited, "9000000003": flake.Blocking} {
		if f := must(w.api.Run(t.Context(), id)).Groups[0].Failures[0]; f.Decision != want {
			t.Errorf("run %s is %s: %s", id, f.Decision, f.Why)
		}
	}
}

func TestEveryRunIsListedPastAThousand(t *testing.T) {
	w := newWorld(t)
	for i := range 2300 {
		w.add(run{}).CreatedAt = epoch.Add(time.Duration(i) * time.Second) // so that each cut falls on one
	}
	var ids []int64
	for r, err := range w.backfill().From.Runs(t.Context(), epoch, time.Now()) {
		ids = append(ids, must(r, err).ID)
	}
	if !slices.EqualFunc(ids, w.runs, func(id int64, r *run) bool { return id == r.ID }) {
		t.Errorf("got %d runs, or not newest first", len(ids))
	}
}

func TestArtifactsArePaged(t *testing.T) {
	w := newWorld(t)
	r := w.add(run{})
	for i := range 130 {
		w.attach(r, report(fmt.Sprint("logs-", i), 1, green))
	}
	w.attach(r, report("junit-linux", 1, green))
	w.imports(backfill.Summary{Runs: 1, Artifacts: 1}, "junit-{env}")
	if n := w.asked("/zip"); n != 1 {
		t.Errorf("made %d downloads", n)
	}
}

func TestWhatIsLeftOutIsTold(t *testing.T) {
	w := newWorld(t)
	unlucky := &artifact{Name: "unlucky", content: zipped("r.xml", green), cutOff: 3}
	w.add(run{}, &artifact{Name: "old", Expired: true}, &artifact{Name: "just now", gone: true})
	w.add(run{},
		&artifact{Name: "wheel", content: zipped("shop.py", "print()")}, &artifact{Name: "image", Bytes: 1 << 30},
		report("torn", 1, red[:40]), &artifact{Name: "linux", content: zipped("r.xml", green), cutOff: 1}, unlucky)
	w.add(run{Status: "in_progress"}, report("linux", 1, green))

	warnings := w.imports(backfill.Summary{Runs: 1, Artifacts: 1, Unfinished: 1, Expired: 2, Unreadable: 2, Failed: 1})
	for _, want := range []string{
		"no longer has 2 artifacts, the newest from " + w.runs[2].CreatedAt.Format(time.DateOnly), "no test report in wheel",
		`"image" of run 9000000002: it has more than 512 MiB`, `"torn" of run 9000000002: torn: out/junit.xml: line 1`, `"unlucky" of run 9000000002: cannot download`,
	} {
		if !strings.Contains(warnings, want) || strings.Contains(warnings, "signed") {
			t.Errorf("got %s, want %s", warnings, want)
		}
	}
	w.runs[0].Status = "completed"
	w.imports(backfill.Summary{Runs: 2, Artifacts: 2, DoneBefore: 1})
	w.has("env", "linux", "linux", "unlucky")
}

func TestItCarriesOnAndStoresNothingTwice(t *testing.T) {
	w := newWorld(t)
	for range 3 {
		w.add(run{}, report("unit-linux", 1, red), report("unit-mac", 1, green), report("e2e-web", 1, green))
	}
	w.interfere = func(reply http.ResponseWriter, r *http.Request) bool {
		stop := strings.HasSuffix(r.URL.Path, "/5/zip")
		if stop {
			refuse(reply, http.StatusForbidden, "Resource not accessible by integration")
		}
		return stop
	}
	if sum, err := w.try("unit-{env}"); err == nil || !strings.Contains(err.Error(), "not accessible") || sum.Artifacts != 3 || len(w.waits) > 0 {
		t.Fatalf("got %+v, %v, after waiting %v", sum, err, w.waits)
	}
	w.interfere, w.requests = nil, nil
	w.imports(backfill.Summary{Runs: 2, Artifacts: 3, DoneBefore: 1}, "unit-{env}")
	if lists, downloads := w.asked("/artifacts"), w.asked("/zip"); lists != 2 || downloads != 3 {
		t.Errorf("listed %d runs' artifacts, and downloaded %d", lists, downloads)
	}

	w.attach(w.runs[0], report("unit-linux", 2, green))
	w.imports(backfill.Summary{Runs: 1, Artifacts: 1, DoneBefore: 2}, "unit-{env}")
	w.imports(backfill.Summary{Runs: 3, Artifacts: 3}, "*-{env}")
	w.ledger = t.TempDir() // as on another machine
	w.imports(backfill.Summary{Duplicates: 10}, "*-{env}")
}

func TestARunThatCIHasSentIsLeftAlone(t *testing.T) {
	w := newWorld(t)
	r := w.add(run{Event: "pull_request"}, report("junit-linux", 1, red), report("junit-mac", 1, red))
	live := flake.Origin{Run: flake.Run{ID: strconv.FormatInt(r.ID, 10), Commit: "the merge"}, Env: "linux"}
	must(w.api.Ingest(t.Context(), live, []client.File{{Name: "r.xml", Open: func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(red)), nil }}}))
	w.imports(backfill.Summary{SentByCI: 1})
	w.has("env", "linux")
}

func TestRateLimitsAreSatOut(t *testing.T) {
	const reset = 40 * time.Minute
	theirs := time.Now().Add(-5 * time.Hour).Truncate(time.Second) // their clock is not ours
	usedUp := http.Header{"X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {fmt.Sprint(theirs.Add(reset).Unix())}, "Date": {theirs.UTC().Format(http.TimeFormat)}}
	const times = 4 // more than a call's tries
	always := func(wait time.Duration) []time.Duration { return slices.Repeat([]time.Duration{wait}, times) }
	both := usedUp.Clone()
	both.Set("Retry-After", "7")
	for name, c := range map[string]struct {
		status  int
		header  http.Header
		message string
		want    []time.Duration
	}{
		"hourly":        {403, usedUp, "API rate limit exceeded", always(reset + time.Second)},
		"hourly as 429": {429, usedUp, "API rate limit exceeded", always(reset + time.Second)},
		"retry-after":   {403, both, "Slow down", always(7 * time.Second)},
		"secondary":     {403, nil, "You have exceeded a secondary rate limit", []time.Duration{time.Minute, 2 * time.Minute, 4 * time.Minute, 8 * time.Minute}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.add(run{}, report("linux", 2, green))
			refused := map[string]int{}
			w.interfere = func(reply http.ResponseWriter, r *http.Request) bool {
				if refused[r.URL.Path]++; refused[r.URL.Path] > times {
					return false
				}
				maps.Copy(reply.Header(), c.header)
				refuse(reply, c.status, c.message)
				return true
			}
			w.imports(backfill.Summary{Runs: 1, Artifacts: 1})
			if want := slices.Repeat(c.want, len(refused)); !slices.Equal(w.waits, want) || len(refused) != 5 {
				t.Errorf("waited %v, for %v", w.waits, refused)
			}
		})
	}
}
