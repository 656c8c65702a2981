package main

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/inquest-ci/inquest/internal/testenv"
)

// payFails is how the test "pay" ends in each of the default branch's runs.
const payFails = "..f..f..f."

func reportOf(mark rune) string { return shop(map[rune]string{'f': "timeout"}[mark], "") }

// cache stands in for GitHub's. A job reads its own ref's entries and then the default branch's, newest first.
type cache []cacheEntry

type cacheEntry struct{ ref, key, dir string }

// job takes a workflow's cache steps, and gates a report between them.
func (c *cache) job(t *testing.T, workflow, ref, report string, code int, want string) {
	t.Helper()
	id, event := rand.Text(), map[bool]string{true: "push", false: "pull_request"}[ref == "refs/heads/main"]
	r := newRunner(t, "GITHUB_RUN_ID="+id, "GITHUB_SHA=c"+id, "GITHUB_EVENT_NAME="+event, "GITHUB_REF="+ref, "GITHUB_HEAD_REF="+map[string]string{"pull_request": "topic"}[event])
	r.contexts["matrix.os"], r.contexts["github.run_id"] = "linux", id
	put(filepath.Join(r.dir, "junit.xml"), report)
	for _, s := range stepsOf("examples/" + workflow) {
		if !slices.Contains([]string{"", "${{ !cancelled() }}", "env.FORK == 'true'", "env.FORK == 'true' && !cancelled()"}, s.If) {
			t.Fatalf("the step may not run for a pull request, or after a failure: %s", s.If)
		}
		switch action, _, _ := strings.Cut(s.Uses, "@"); action {
		case "actions/cache/restore":
			r.contexts["steps.history.outputs.cache-primary-key"] = r.expand(s.With["key"])
			if dir := c.find(ref, strings.Fields(r.expand(s.With["restore-keys"]))); dir != "" {
				must(0, os.CopyFS(filepath.Join(r.dir, s.With["path"]), os.DirFS(dir)))
			}
		case "actions/cache/save":
			*c = append(*c, cacheEntry{ref, r.expand(s.With["key"]), filepath.Join(r.dir, s.With["path"])})
		case "OWNER/inquest/deploy/action":
			r.action(code, want, "reports", "junit.xml", "env", "linux")
		}
	}
}

func (c *cache) find(ref string, prefixes []string) string {
	for _, scope := range []string{ref, "refs/heads/main"} {
		for _, prefix := range prefixes {
			for _, entry := range slices.Backward(*c) {
				if entry.ref == scope && strings.HasPrefix(entry.key, prefix) {
					return entry.dir
				}
			}
		}
	}
	return ""
}

func TestNoGitHubRecipeExcusesAFourthFailureInARow(t *testing.T) {
	t.Parallel()
	var main cache
	for i, mark := range payFails {
		main.job(t, "no-server.yml", "refs/heads/main", reportOf(mark), map[bool]int{true: 1}[i == 2], "")
	}
	snapshot := cache{{"refs/heads/main", "inquest-snapshot-1", main[len(main)-1].dir}}
	for workflow, c := range map[string]cache{"no-server.yml": main, "tests.yml": snapshot} {
		for range 3 {
			c.job(t, workflow, "refs/pull/7/merge", reportOf('f'), 0, "known_flake")
		}
		c.job(t, workflow, "refs/pull/7/merge", reportOf('f'), 1, "4 times in a row")
	}
}

func TestTheGitLabRecipeSeedsABranchAndCountsItsFailures(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "curl", "curl")
	var recipe struct {
		Test struct {
			Script []string
			After  []string `yaml:"after_script"`
		}
	}
	must(0, yaml.Unmarshal(must(os.ReadFile("../../deploy/gitlab/no-server.yml")), &recipe))
	caches := map[string]string{"main": t.TempDir(), "topic": t.TempDir()}
	gitLab := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/projects/1/jobs/artifacts/main/raw/history.csv" || r.FormValue("job") != "test" || r.FormValue("job_token") != "token" {
			http.NotFound(w, r)
			return
		}
		http.ServeFile(w, r, filepath.Join(caches["main"], "history.csv"))
	}))
	defer gitLab.Close()

	pipeline := 0
	job := func(branch string, mark rune, code int, want string) {
		t.Helper()
		pipeline++
		r := newRunner(t)
		r.dir, r.env = caches[branch], []string{
			"PATH=" + r.temp + string(os.PathListSeparator) + os.Getenv("PATH"), "GITLAB_CI=true", "CI_DEFAULT_BRANCH=main", "CI_COMMIT_BRANCH=" + branch, "CI_COMMIT_REF_NAME=" + branch,
			fmt.Sprint("CI_PIPELINE_ID=", pipeline), fmt.Sprint("CI_COMMIT_SHA=c", pipeline), "CI_JOB_NAME=test", "CI_JOB_TOKEN=token", "CI_PROJECT_ID=1", "CI_API_V4_URL=" + gitLab.URL,
		}
		put(filepath.Join(r.temp, "pytest"), fmt.Sprintf("#!/bin/sh\necho '%s' > junit.xml\n! grep -q failure junit.xml", reportOf(mark)))
		r.run(step{Run: strings.ReplaceAll(strings.Join(recipe.Test.Script, "\n"), "--rerun auto", "")}, code, want)
		r.run(step{Run: strings.Join(recipe.Test.After, "\n")}, 0, "")
	}
	for i, mark := range payFails {
		job("main", mark, map[bool]int{true: 1}[i == 2], "")
	}
	for range 3 {
		job("topic", 'f', 0, "known_flake")
	}
	job("topic", 'f', 1, "4 times in a row")
}
