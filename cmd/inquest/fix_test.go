//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"go.temporal.io/sdk/client"

	"github.com/inquest-ci/inquest/internal/app"
	"github.com/inquest-ci/inquest/internal/testenv"
	"github.com/inquest-ci/inquest/internal/wire/repairs"
	"github.com/inquest-ci/inquest/internal/wire/settings"
	"github.com/inquest-ci/inquest/starter"
)

// pollutedSuite has a victim whose name would be a mention and a code fence.
const pollutedSuite = `import pytest

CART = []


@pytest.mark.parametrize("case", ["@ann ` + "```" + `"])
def test_is_empty(case):
    assert CART == [], "` + testOutput + `"


def test_adds():
    CART.append(1)
`

// repository makes the folder a git checkout of one test file.
func (f folder) repository(suite string) {
	testenv.Program(f, "pytest-3", "python3-pytest")
	if err := os.WriteFile(filepath.Join(f.dir, "test_it.py"), []byte(suite), 0o600); err != nil {
		f.Fatal(err)
	}
	f.commit("test_it.py")
}

func (f folder) commit(paths string) {
	f.git("init", "-b", "main")
	f.git("add", paths)
	f.git("-c", "user.name=ci", "-c", "user.email=ci@example.com", "commit", "-m", "first")
}

type fixed struct{ Repairs []repairs.Repair }

// gitHub serves a stranger's repository, theirs/shop, and once asked to the user's
// fork of it. Git itself serves their commits.
type gitHub struct {
	*httptest.Server
	mu    sync.Mutex
	mux   *http.ServeMux
	pulls []struct {
		Title, Head, Base, Body string
		Draft                   bool
	}
}

func newGitHub(t *testing.T, upstream folder) *gitHub {
	g, root, git, mux := &gitHub{}, t.TempDir(), testenv.Program(t, "git", "git"), http.NewServeMux()
	g.mux = mux
	dir := func(r *http.Request) string { return filepath.Join(root, r.PathValue("owner"), "shop.git") }
	upstream.git("clone", "--bare", ".", filepath.Join(root, "theirs", "shop.git"))
	mux.HandleFunc("GET /repos/{owner}/shop", func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, `{"clone_url":"%s/git/%s/shop.git","default_branch":"main","permissions":{"push":%t}}`, g.URL, r.PathValue("owner"), r.PathValue("owner") == "me")
	})
	mux.HandleFunc("POST /repos/theirs/shop/forks", func(w http.ResponseWriter, _ *http.Request) {
		_ = exec.Command(git, "clone", "--bare", "-c", "http.receivepack=true", upstream.dir, filepath.Join(root, "me", "shop.git")).Run() // it may exist
		w.WriteHeader(http.StatusAccepted)
		_, _ = io.WriteString(w, `{"full_name":"me/shop"}`)
	})
	mux.HandleFunc("GET /repos/{owner}/shop/compare/{range}", func(w http.ResponseWriter, r *http.Request) {
		base, head, _ := strings.Cut(r.PathValue("range"), "...")
		if exec.Command(git, "-C", dir(r), "merge-base", "--is-ancestor", head, base).Run() != nil {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = io.WriteString(w, `{"status":"identical"}`)
	})
	mux.HandleFunc("GET /repos/me/shop/pulls", func(w http.ResponseWriter, r *http.Request) {
		if len(g.pulls) > 0 && r.FormValue("head") == "me:"+g.pulls[0].Head {
			_, _ = io.WriteString(w, `[{"html_url":"https://github.example/me/shop/pull/1"}]`)
		}
	})
	// The pull request is opened, and its answer is lost.
	mux.HandleFunc("POST /repos/me/shop/pulls", func(w http.ResponseWriter, r *http.Request) {
		more := g.pulls[:0:0]
		_ = json.Unmarshal(fmt.Appendf(nil, "[%s]", must(io.ReadAll(r.Body))), &more)
		if g.pulls = append(g.pulls, more...); exec.Command(git, "-C", filepath.Join(root, "me", "shop.git"), "rev-parse", "--verify", more[0].Head).Run() != nil {
			t.Errorf("%s was not pushed", more[0].Head)
		}
		w.WriteHeader(http.StatusBadGateway)
	})
	mux.Handle("/git/", &cgi.Handler{Path: git, Args: []string{"http-backend"}, Root: "/git", Env: []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1"}})
	mux.HandleFunc("/", func(_ http.ResponseWriter, r *http.Request) { t.Errorf("GitHub was sent %s %s", r.Method, r.URL) })
	g.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		g.mu.Lock()
		defer g.mu.Unlock()
		if _, password, _ := r.BasicAuth(); password != providerKey && r.Header.Get("Authorization") != "Bearer "+providerKey {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(g.Close)
	return g
}

func (f folder) wantRefusal(cmd *exec.Cmd, words string) {
	f.Helper()
	if _ = cmd.Run(); cmd.ProcessState.ExitCode() != 2 || !strings.Contains(fmt.Sprint(cmd.Stderr), words) {
		f.Errorf("%s: got %s and %s, want %q", cmd.Args, cmd.ProcessState, cmd.Stderr, words)
	}
}

func TestAPullRequestGoesOnlyToTheUsersOwnFork(t *testing.T) {
	t.Parallel()
	upstream, f := newFolder(t), newFolder(t)
	upstream.repository(pollutedSuite)
	g := newGitHub(t, upstream)
	f.env, upstream.env = []string{"GITHUB_TOKEN=" + providerKey, "GITHUB_API_URL=" + g.URL}, []string{"GITHUB_TOKEN=" + providerKey, "GITHUB_API_URL=" + g.URL}

	upstream.git("remote", "add", "origin", "git@github.example:theirs/shop.git")
	upstream.wantRefusal(upstream.command("fix", "--pr"), "theirs/shop is not yours")
	f.wantRefusal(f.command("fix", "--repo", "../shop"), "write it as OWNER/REPO")

	r := result[fixed](f, f.command("fix", "--repo", "theirs/shop", "--pr", "--runs", "3", "--budget", "10m"))
	if len(r.Repairs) != 1 || r.Repairs[0].PullRequest != "https://github.example/me/shop/pull/1" || len(g.pulls) != 1 {
		t.Fatalf("got %+v, and %+v", r, g.pulls)
	}
	pull := g.pulls[0]
	if pull.Head != r.Repairs[0].Branch || pull.Base != "main" || pull.Draft || strings.Contains(pull.Title+pull.Body, "@ann") ||
		!strings.Contains(pull.Body, "\n````text\n") || !strings.Contains(pull.Body, "✓ Negating") {
		t.Errorf("got %+v", pull)
	}
	if strings.Contains(string(must(os.ReadFile(filepath.Join(f.dir, "shop", ".git", "config")))), "Authorization") {
		t.Error("the clone keeps the token")
	}

	// Work that the user has not published is not pushed along with a patch.
	f.git("-C", "shop", "-c", "user.name=ci", "-c", "user.email=ci@example.com", "commit", "--allow-empty", "-m", "private")
	f.wantRefusal(f.command("fix", "--repo", "theirs/shop", "--pr"), "push it first")
}

// hiddenChance has no cause that rules can see.
const hiddenChance = `def coin():
    return getattr(__import__("os"), "urandom")(1)[0] % 2


def test_coin():
    assert coin()
`

func TestAModelIsAskedForAPatchOnlyIfThePolicyLetsItSeeSource(t *testing.T) {
	t.Parallel()
	f, services := newFolder(t), newServices(t)
	f.repository(hiddenChance)
	f.env = services.variables(settings.Agent)
	services.makeTrouble(settings.Agent, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"cause":"unseeded_randomness","lines":[{"file":"test_it.py","line":2,"quote":"urandom"}],"reasoning":"Load the coin.",
			"edits":[{"file":"test_it.py","old":"coin():\n    assert","new":"coin(monkeypatch):\n    monkeypatch.setattr('os.urandom', lambda n: b'1' * n)\n    assert"}]}`)
	})
	args := []string{"fix", "--test", "test_coin", "--runs", "1", "--budget", "10m"}

	result[settings.AIPolicy](f, f.command("admin", "ai-policy", "--enable"))
	if out, _ := f.command(args...).Output(); !strings.Contains(string(out), `"outcome": "no_patch"`) || !strings.Contains(string(out), "--failure-text agent") || len(services.heard(settings.Agent)) > 0 {
		t.Errorf("got %s, after sending %s", out, services.allHeard(settings.Agent))
	}
	result[settings.AIPolicy](f, f.command("admin", "ai-policy", "--failure-text", "agent"))
	if r := result[fixed](f, f.command(args...)); len(r.Repairs) != 1 || r.Repairs[0].Cause != "unseeded_randomness" || r.Repairs[0].Patches[0].Source != "agent/claude" {
		t.Errorf("got %+v", r)
	}
}

// twoVictims have one polluter.
const twoVictims = `A, B = [], []


def test_a_is_empty():
    assert A == []


def test_b_is_empty():
    assert B == []


def test_adds():
    A.append(1)
    B.append(1)
`

// failsToListOnce breaks the second listing of all tests, which is in the first patch's checks.
const failsToListOnce = `import os


def pytest_configure(config):
    if config.option.collectonly and not config.option.file_or_dir:
        with open(os.environ["NOTES"] + "/listings", "a") as listings:
            listings.write(".")
            assert listings.tell() != 2
`

func TestARepairThatMeetsAnErrorIsRecordedAndTheNextGoesOn(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	f.env = []string{"NOTES=" + f.dir}
	f.repository(twoVictims)
	if err := os.WriteFile(filepath.Join(f.dir, "conftest.py"), []byte(failsToListOnce), 0o600); err != nil {
		t.Fatal(err)
	}
	f.commit("conftest.py")

	fix, r := f.command("fix", "--test", "a_is_empty", "--test", "b_is_empty", "--runs", "1", "--budget", "10m"), fixed{}
	if out, _ := fix.Output(); json.Unmarshal(out, &r) != nil || fix.ProcessState.ExitCode() != 1 || len(r.Repairs) != 2 {
		t.Fatalf("got %s and %s, after\n%s", fix.ProcessState, out, fix.Stderr)
	}
	first := result[repairs.Repair](f, f.command("repairs", "show", r.Repairs[0].ID))
	if first.Outcome != repairs.CouldNotVerify || !strings.Contains(first.Why, "pytest collects no test") || first.Branch != "" || first.Patches[0].Outcome != repairs.CouldNotVerify {
		t.Errorf("the first is %+v", first)
	}
	if shown := string(must(f.command("repairs", "show", first.ID, "--format", "text").Output())); !strings.Contains(shown, "+    yield") {
		t.Errorf("the diff that was not proved is missing from\n%s", shown)
	}
	if second := r.Repairs[1]; second.Outcome != repairs.Verified || second.Branch == "" {
		t.Errorf("the second is %+v", second)
	}
}

func TestAWorkerRepairsOnlyTheCheckoutsThatItLists(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	f.repository(pollutedSuite)
	f.wantRefusal(f.command("worker", "--repair", "."), "set TEMPORAL_ADDRESS")
	s := f.serve(never)
	worker := f.command("worker", "--repair", "shop=.")
	out := must(worker.StdoutPipe())
	var listed struct {
		Queues []app.RepairQueue `json:"repair_queues"`
	}
	if err := worker.Start(); err != nil || json.NewDecoder(out).Decode(&listed) != nil {
		t.Fatal(err, worker.Stderr)
	}
	defer kill(t, worker)
	run := func(req starter.RepairRequest) (r starter.RepairResult, id string, err error) {
		run := must(s.temporal.ExecuteWorkflow(t.Context(), client.StartWorkflowOptions{TaskQueue: listed.Queues[0].TaskQueue}, starter.RepairWorkflow, req))
		err = run.Get(t.Context(), &r)
		return r, run.GetID(), err
	}

	if _, _, err := run(starter.RepairRequest{Commit: "--help"}); !strings.Contains(fmt.Sprint(err), "has no commit") {
		t.Errorf("got %v", err)
	}
	r, id, err := run(starter.RepairRequest{Fix: true, Runs: 3, BudgetSeconds: 600})
	if err != nil || len(r.Repairs) != 1 || r.Repairs[0].Outcome != "verified" {
		t.Fatalf("got %+v, %v", r, err)
	}
	if stored := result[repairs.Repair](f, f.command("repairs", "show", r.Repairs[0].ID, "--project", "shop")); stored.WorkflowID != id+"-test-1" || !strings.Contains(stored.Patches[0].Diff, "+    yield") {
		t.Errorf("got %+v", stored)
	}
	if history := fmt.Sprint(s.history(id), s.history(id+"-test-1")); !strings.Contains(history, "Negating an assertion") || strings.Contains(history, testOutput) || strings.Contains(history, "saved_cart") {
		t.Errorf("the history must have the checks, and no output or source:\n%s", history)
	}
	s.keep("repaired_by_children", id)
	s.keep("repaired_test", id+"-test-1")
}

// BenchmarkFix sets fixing the pytest example, from detection on, beside one plain run of
// its tests: for the flakes of its first five causes, and for all seven.
func BenchmarkFix(b *testing.B) {
	b.Run("five causes", func(b *testing.B) {
		benchmarkFix(b, "Repairs: 3 verified, 2 needs_review.", []string{"ambient_environment", "fixed_sleep", "live_clock", "shared_state", "unseeded_randomness"},
			"PYTEST_ADDOPTS=-k 'not test_labels and not test_an_invoice_is_sent'")
	})
	b.Run("seven causes", func(b *testing.B) {
		benchmarkFix(b, "Repairs: 4 verified, 3 needs_review.", []string{
			"ambient_environment", "fixed_sleep", "live_clock", "shared_state", "unjoined_thread", "unordered_collection", "unseeded_randomness",
		})
	})
}

// benchmarkFix names no test, so detection has to find them. The causes are in order of name.
func benchmarkFix(b *testing.B, summary string, causes []string, env ...string) {
	pytest := testenv.Program(b, "pytest-3", "python3-pytest")
	var fixing, plain float64
	for b.Loop() {
		f := newFolder(b)
		if err := os.CopyFS(f.dir, os.DirFS("../../examples/pytest")); err != nil {
			b.Fatal(err)
		}
		f.commit(".")
		f.env = env
		var out bytes.Buffer
		fix, once := f.command("fix"), exec.Command(pytest, "-p", "no:cacheprovider")
		fix.Stdout, once.Dir, once.Env = &out, f.dir, fix.Env
		fixing, plain = fixing+timedUpTo(b, fix, 1), plain+timedUpTo(b, once, 1)

		var r starter.RepairResult
		err := json.Unmarshal(out.Bytes(), &r)
		var found []string
		for _, each := range r.Repairs {
			found = append(found, each.Cause)
		}
		if slices.Sort(found); err != nil || !strings.HasSuffix(r.Summary, summary) || !slices.Equal(found, causes) {
			b.Fatal(out.String())
		}
	}
	for unit, value := range map[string]float64{"ns/op": 0, "fix-s": fixing / float64(b.N), "pytest-s": plain / float64(b.N), "fix/pytest": fixing / plain} {
		b.ReportMetric(value, unit)
	}
}
