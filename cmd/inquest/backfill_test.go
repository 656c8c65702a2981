package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/inquest-ci/inquest/internal/client/backfill"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

const recoveredReport = `<testsuite name="cart"><testcase name="adds"><flakyFailure message="timed out"/></testcase></testsuite>`

func TestImportFromGitHubGivesVerdicts(t *testing.T) {
	t.Parallel()
	mux := http.NewServeMux()
	for path, body := range map[string]string{
		"/repos/acme/shop": `{"default_branch":"main"}`,
		"/repos/acme/shop/actions/runs": fmt.Sprintf(`{"total_count":1,"workflow_runs":[{"id":7,"event":"push","status":"completed","head_branch":"main","head_sha":"c1","created_at":%q}]}`,
			time.Now().Add(-time.Hour).Format(time.RFC3339)),
		"/repos/acme/shop/actions/runs/7/artifacts": `{"artifacts":[{"id":1,"name":"junit-linux"}]}`,
		"/storage": recoveredReport,
	} {
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) })
	}
	mux.Handle("/repos/acme/shop/actions/artifacts/1/zip", http.RedirectHandler("/storage", http.StatusFound))
	gitHub := httptest.NewServer(mux)
	defer gitHub.Close()

	f := newFolder(t)
	f.env = []string{"GITHUB_TOKEN=a-made-up-token", "GITHUB_API_URL=" + gitHub.URL}
	args := []string{"import", "--github", "acme/shop", "--artifact", "junit-{env}"}
	preview := result[struct{ Artifacts []struct{ Job flake.Job } }](f, f.command(append(args, "--dry-run")...))
	if len(preview.Artifacts) != 1 || preview.Artifacts[0].Job.Env != "linux" {
		t.Errorf("got %+v", preview)
	}
	if first, second := result[backfill.Summary](f, f.command(args...)), result[backfill.Summary](f, f.command(args...)); first.Results != 1 || second.DoneBefore != 1 {
		t.Errorf("got %+v, and then %+v", first, second)
	}
	if r := result[views.Report](f, f.command("report")); len(r.Tests) != 1 || r.Tests[0].Verdict != flake.Flaky {
		t.Errorf("got %+v", r.Tests)
	}
}

func TestWatchStoresAReportAndStopsCleanly(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	f.ingestRedRun("1", "linux")
	watcher := f.command("watch", ".", "--settle", "10ms", "--layout", "{run}.xml", "--env", "mac") // the data folder is inside it
	must(0, watcher.Start())
	must(0, os.WriteFile(filepath.Join(f.dir, "2.xml"), []byte(recoveredReport), 0o600))
	f.waitFor("the report", func() bool {
		history := result[views.Explanation](f, f.command("explain", "adds")).History
		return slices.ContainsFunc(history, func(s views.Sighting) bool { return s.Run == "2" && s.Env == "mac" })
	})
	must(0, watcher.Process.Signal(syscall.SIGTERM))
	if err := watcher.Wait(); err != nil {
		t.Errorf("%v\n%s", err, watcher.Stderr)
	}
}
