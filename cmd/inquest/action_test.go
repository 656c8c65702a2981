package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/testenv"
	"github.com/inquest-ci/inquest/internal/wire/settings"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// shop is a report of two tests, each of which fails if it is given an error.
func shop(pay, ship string) string {
	report := "<testsuite>"
	for _, test := range [][2]string{{"pay", pay}, {"ship", ship}} {
		if test[1] != "" {
			test[1] = `<failure message="` + test[1] + `"/>`
		}
		report += fmt.Sprintf(`<testcase classname="shop" name="%s">%s</testcase>`, test[0], test[1])
	}
	return report + "</testsuite>"
}

func (s *server) runs() []views.ListedRun {
	_, reply := s.request(http.MethodGet, s.API+"/v1/projects/default/runs", "")
	var page views.Page[views.ListedRun]
	must(0, json.Unmarshal(reply, &page))
	return page.Items
}

func TestTheActionRunsTheTestsAndTakesItsInputsAsText(t *testing.T) {
	t.Parallel()
	s := newFolder(t).serve(never)
	r := newRunner(t, "INQUEST_SERVER="+s.API)
	const odd = "$(touch ran) `touch ran`; *"
	put(filepath.Join(r.dir, "tests.sh"), `printf '[%s]' "$@"; cp made "./-a b.xml"; exit 1`)
	put(filepath.Join(r.dir, "made"), shop("boom", ""))
	log := r.action(1, "\n::error title=blocking (no_flake_history)%3A shop%3A%3Apay on "+odd+"::",
		"reports", "\n  -a b.xml\n", "env", odd, "flags", "--branch\n'"+odd+"'", "command", `sh tests.sh "a b" $HOME `+odd+"\n")
	if _, err := os.Stat(filepath.Join(r.dir, "ran")); err == nil || !strings.Contains(log, "[a b][$HOME][$(touch][ran)][`touch][ran`;][*]") {
		t.Errorf("a shell has read an input:\n%s", log)
	}
	if runs := s.runs(); len(runs) != 1 || runs[0].ID != "900" || runs[0].Branch != odd {
		t.Errorf("the server has %+v", runs)
	}
	if summary := string(must(os.ReadFile(filepath.Join(r.temp, "summary")))); !strings.Contains(summary, "Blocked: 1 failure") {
		t.Errorf("the summary is %q", summary)
	}

	r.action(1, "Blocked: 1 failure", "flags", "--run 900")
	r.action(2, "step of its own", "reports", "made", "command", "true && false")
	r.action(2, "several lines", "reports", "made", "command", "true\nfalse")
	r.action(2, "not closed", "reports", "made", "command", "echo 'a")
	r.action(2, "where the command writes", "command", "true")
}

func TestTheActionInstallsOnlyAWholeReleaseOrElseItsOwnSource(t *testing.T) {
	t.Parallel()
	const released = "#!/bin/sh\necho the release got \"$@\"\n"
	sums := fmt.Sprintf("%x  inquest-ci-linux-amd64\n", sha256.Sum256([]byte(released)))
	releases := t.TempDir()
	for tag, program := range map[string]string{"v1.0.0": released, "v1.0.1": released + "# damaged"} {
		put(filepath.Join(releases, "acme/inquest/releases/download", tag, "SHA256SUMS"), sums)
		put(filepath.Join(releases, "acme/inquest/releases/download", tag, "inquest-ci-linux-amd64"), program)
	}
	github := httptest.NewServer(http.FileServer(http.Dir(releases)))
	defer github.Close()

	// This PATH lacks the folder in which the tests have put the programs.
	testenv.Program(t, "curl", "curl")
	_, path, _ := strings.Cut(os.Getenv("PATH"), string(filepath.ListSeparator))
	caches := strings.Fields(string(must(exec.Command(testenv.Program(t, "go", "Go"), "env", "GOCACHE", "GOMODCACHE").Output())))
	r := newRunner(t, "PATH="+path, "GITHUB_SERVER_URL="+github.URL, "INQUEST_SERVER="+github.URL, "GOCACHE="+caches[0], "GOMODCACHE="+caches[1], "GOPROXY=off", "GOOS=plan9")
	r.contexts["github.action_repository"] = "acme/inquest"

	r.contexts["github.action_ref"] = "v1.0.0"
	r.action(0, "the release got gate r.xml", "reports", "r.xml")
	r.contexts["github.action_ref"] = "v1.0.1"
	r.action(2, "does not match", "reports", "r.xml")
	r.contexts["github.action_ref"] = "v1"
	r.action(0, "building inquest-ci")

	added := strings.Fields(string(must(os.ReadFile(filepath.Join(r.temp, "path")))))
	if out, err := exec.Command(filepath.Join(added[len(added)-1], "inquest-ci"), "--version").Output(); err != nil || len(added) != 2 || !strings.HasPrefix(string(out), "inquest-ci version") {
		t.Errorf("later steps have %q on PATH, and get %q, %v", added, out, err)
	}
}

func TestAForkGatesOnASnapshotAndItsReportsArriveAsItsPullRequests(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "jq", "jq")
	testenv.Program(t, "curl", "curl")
	s := newFolder(t).serve(never)
	ingest := s.command("ingest", "-", "--run", "1", "--branch", "main", "--env", "linux", "--started-at", time.Now().Add(-time.Hour).Format(time.RFC3339))
	ingest.Stdin = strings.NewReader(strings.ReplaceAll(shop("timeout", "timeout"), "failure", "flakyFailure"))
	result[flake.Receipt](s.folder, ingest)
	result[settings.Policy](s.folder, s.command("policy", "--never-excuse", "shop::p*"))

	upstream := newRunner(t, "INQUEST_SERVER="+s.API)
	upstream.run(script("snapshot.yml"), 0, "Imported")
	ruling := result[flake.IncidentRuling](s.folder, s.command("rulings", "add", s.investigated("1").ID, "real", "--test", "ship", "--reason", "a race"))
	newRunner(t, "INQUEST_SERVER="+s.API).run(script("snapshot.yml"), 0, ruling.Tests[0])
	result[flake.IncidentRuling](s.folder, s.command("rulings", "undo", "1", "--reason", "no race"))

	// The fork's job knows the server, and has no credential.
	fork := newRunner(t, "INQUEST_SERVER="+s.API, "GITHUB_EVENT_NAME=pull_request", "GITHUB_REF=refs/pull/7/merge", "GITHUB_HEAD_REF=main")
	must(0, os.CopyFS(filepath.Join(fork.dir, ".inquest"), os.DirFS(filepath.Join(upstream.dir, ".inquest"))))
	put(filepath.Join(fork.dir, "junit.xml"), shop("timeout", "timeout"))
	log := fork.action(1, "excused  known_flake  shop::ship", "reports", "junit.xml", "env", "linux")
	if !strings.Contains(log, "blocking  never_excused  shop::pay") || len(s.runs()) != 1 {
		t.Errorf("the snapshot lacks the policy, or the fork reached the server:\n%s", log)
	}

	github := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/repos/acme/shop/pulls" || r.FormValue("head") != "fork:main" || r.Header.Get("Authorization") != "Bearer job" {
			http.NotFound(w, r)
			return
		}
		_, _ = io.WriteString(w, `[{"number":6,"head":{"sha":"older"},"base":{"ref":"main"}},{"number":7,"head":{"sha":"h7"},"base":{"ref":"release/2"}}]`)
	}))
	defer github.Close()
	started := time.Now().UTC().Add(-time.Minute).Truncate(time.Second)
	relay := func(commit, artifact string, code int, want string) {
		t.Helper()
		r := newRunner(t, "INQUEST_SERVER="+s.API, "GITHUB_EVENT_NAME=workflow_run", "GITHUB_RUN_ID=901", "GITHUB_EVENT_PATH=event.json", "GITHUB_API_URL="+github.URL, "GITHUB_REPOSITORY=acme/shop")
		r.contexts["github.token"], r.contexts["matrix.os"] = "job", "linux"
		put(filepath.Join(r.dir, "event.json"), fmt.Sprintf(`{"workflow_run":{"id":19000000900,"run_attempt":2,"created_at":%q,"head_sha":%q,"head_branch":"main",
			"head_repository":{"owner":{"login":"fork"}},"pull_requests":[]}}`, started.Format(time.RFC3339), commit))
		if artifact != "" {
			put(filepath.Join(r.temp, "reports", "--branch=main", "junit.xml"), artifact)
			put(filepath.Join(r.dir, "outside.xml"), "<testsuite><testcase name='outside'><failure/></testcase></testsuite>")
			must(0, os.Symlink(filepath.Join(r.dir, "outside.xml"), filepath.Join(r.temp, "reports", "link.xml")))
		}
		r.run(script("forks.yml"), code, want)
	}
	relay("h7", "", 0, "no reports")
	relay("moved on", shop("", ""), 0, "No one open pull request")
	relay("h7", shop("timeout", "timeout"), 0, "Blocked: 2 failures (1 blocking, 1 excused)")
	relay("h7", "<testsuite>", 1, "junit.xml")

	want := flake.Run{ID: "19000000900", HeadCommit: "h7", Branch: "fork:main", PullRequest: "7", TargetBranch: "release/2", StartedAt: started}
	if runs := s.runs(); len(runs) != 2 || runs[0].Run != want || runs[0].Uploads != 1 {
		t.Errorf("the server has %+v, want %+v", runs, want)
	}
}
