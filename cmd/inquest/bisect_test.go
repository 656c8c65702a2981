package main

import (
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

	"github.com/inquest-ci/inquest/internal/wire/settings"
	"github.com/inquest-ci/inquest/starter"
)

// priceTest is a runner of one test, which is quick. It does as the file "state" says, and has its runs counted.
const priceTest = `echo >>"$NOTES/runs"; runs=$(wc -l <"$NOTES/runs")
while [ "$runs" = 30 ] && [ -e "$NOTES/wait" ]; do sleep 0.1; done
[ -e left-behind ] && exit 3; touch left-behind
case $(cat state) in
unbuilt) echo no such symbol; exit 2;;
other) failure='<failure message="no cart"/>';;
varies) failure="<failure message='no $(echo $runs | tr 0-9 a-j)x'/>";;
rare) [ $((runs % 5)) = 0 ] && failure='<failure message="slow"/>';;
hangs) sleep 60;;
broken) failure='<failure message="no price"/>';;
flaky) [ $(echo $runs | cksum | cut -c 4) -lt 4 ] && failure='<failure message="slow"/>';;
esac
echo "<testsuite><testcase classname='cart' name='total'>$failure</testcase></testsuite>" >out/junit.xml`

// commitStates makes a commit for each state, and returns their ids.
func (f folder) commitStates(states string) (ids []string) {
	put(filepath.Join(f.dir, "test.sh"), "mkdir -p out\n"+priceTest)
	put(filepath.Join(f.dir, "cart.py"), "")
	f.git("init", "-b", "main")
	for i, state := range strings.Fields(states) {
		put(filepath.Join(f.dir, "state"), state)
		f.git("add", "state", "test.sh", "cart.py")
		f.git("-c", "user.name=Ann", "-c", "user.email=ann@example.com", "commit", "--allow-empty", "-m", fmt.Sprintf("Step %d (#%[1]d)", i))
		ids = append(ids, strings.TrimSpace(string(must(exec.Command("git", "-C", f.dir, "rev-parse", "HEAD").Output()))))
	}
	return ids
}

func (f folder) bisect(flags ...string) *exec.Cmd {
	cmd := f.command(append([]string{"bisect", "--test", "total"}, flags...)...)
	cmd.Args, cmd.Env = append(cmd.Args, "--", "sh", "test.sh"), append(cmd.Env, "NOTES="+f.dir, "TMPDIR="+f.dir)
	return cmd
}

func TestBisectionNamesACommitOnlyOnGrounds(t *testing.T) {
	t.Parallel()
	for states, want := range map[string]string{
		"ok ok unbuilt ok flaky flaky unbuilt flaky":  "found 4",
		"flaky flaky flaky flaky flaky broken broken": "found 5",
		"ok ok unbuilt unbuilt broken broken":         "several_suspects 2 3 4",
		"broken broken broken":                        "environment_changed",
		"flaky flaky flaky":                           "fails_alike",
		"ok ok":                                       "not_reproduced",
		"unbuilt unbuilt ok broken":                   "found 3",
		"unbuilt broken broken":                       "cannot_run",
		"ok other other other other ok broken broken": "found 6",
		"ok ok varies varies varies":                  "found 2",
		"other broken":                                "environment_changed",
		"ok unbuilt":                                  "cannot_run",
	} {
		f := newFolder(t)
		commits := f.commitStates(states)
		cmd := f.bisect("--good", commits[0])
		out, _ := cmd.Output() // the result says whether it found one
		var r starter.BisectResult
		if err := json.Unmarshal(out, &r); err != nil {
			t.Fatal(err, cmd.Stderr)
		}
		got := strings.TrimSpace(r.Outcome + " " + r.Culprit + strings.Join(r.Suspects, " "))
		for i, id := range commits {
			got = strings.ReplaceAll(got, id, fmt.Sprint(i))
		}
		if got != want || cmd.ProcessState.Success() != (r.Culprit != "") {
			t.Errorf("%s: got %s, want %s: %s", states, got, want, out)
		}
		f.wantNoWorkspace()
	}
}

func TestAHangIsBisected(t *testing.T) {
	f := newFolder(t)
	commits := f.commitStates("ok hangs hangs")
	cmd := f.command("bisect", "--test", "total", "--good", commits[0], "--test-timeout", "2s")
	put(filepath.Join(f.dir, "pytest"), "#!/bin/sh\nsh test.sh") // a runner that can select the test, if its file is there
	cmd.Args, cmd.Env = append(cmd.Args, "--", filepath.Join(f.dir, "pytest")), append(cmd.Env, "NOTES="+f.dir)
	if r := result[starter.BisectResult](f, cmd); r.Culprit != commits[1] {
		t.Errorf("got %+v", r)
	}
}

func TestAKilledBisectionKeepsItsRuns(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	commits := f.commitStates(strings.Repeat("ok ", 21) + strings.Repeat("rare ", 20)) // so that it takes several steps
	put(filepath.Join(f.dir, "wait"), "")
	runs := func() int64 {
		text, _ := os.ReadFile(filepath.Join(f.dir, "runs")) // there may have been none
		return int64(len(text))
	}
	first := f.bisect("--good", commits[0])
	must(0, first.Start())
	f.waitFor("the second step", func() bool { return runs() == 30 })
	kill(t, first)
	must(0, os.Remove(filepath.Join(f.dir, "wait")))

	r, counted := result[starter.BisectResult](f, f.bisect("--good", commits[0])), int64(0)
	for _, c := range r.Runs {
		counted += int64(c.Runs)
	}
	if r.Culprit != commits[21] || runs()-counted > 10 {
		t.Errorf("after %d runs: %+v", runs(), r)
	}
	f.wantNoWorkspace()
}

func TestAnInvestigationStartsABisectionAndTellsTheWebhook(t *testing.T) {
	t.Parallel()
	m := newTeam(t, `^$`)
	commits := m.commitStates("ok ok ok broken broken broken")
	for i, id := range commits[1:] {
		m.mux.HandleFunc("GET /repos/me/shop/commits/"+id, func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `{"sha":%q,"parents":[{"sha":%q}],"commit":{"message":"Step (#%d)\n\nMore.","author":{"name":"Bo"}},"files":[{"filename":"state"}]}`, id, commits[i], i+1)
		})
	}
	var hooks []string
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		m.look(func() bool {
			hooks = append(hooks, r.Header.Get("Inquest-Signature")+string(must(io.ReadAll(r.Body))))
			return true
		})
	}))
	defer receiver.Close()
	m.run("branch=main&commit="+commits[0], "cart", "total")
	for range 3 {
		m.run("branch=main&commit="+commits[5], "cart", "total:no price")
	}
	before := m.investigated("r4")
	wantAll(t, before.Brief, "“Step (#5)” by Bo, the newest of 5 commits", "inquest bisect --test "+before.Tests[0].ID+" --good "+commits[0][:12])
	m.investigated("r2")
	m.investigated("r3")

	m.env = append(m.env, "NOTES="+m.dir)
	m.connectWorker("--", "sh", "test.sh")
	result[settings.Destinations](m.folder, m.command("actions", "connect", "--webhook-url", receiver.URL, "--webhook-secret", "sixteen characters"))
	m.actions("--allow", "bisect,investigation")
	inv := m.investigated("r4")
	m.await(inv.WorkflowID)
	m.keep("bisecting", inv.WorkflowID)
	must(0, m.temporal.GetWorkflow(t.Context(), inv.Incidents[0].Bisection.WorkflowID, "").Get(t.Context(), nil))
	m.keep("bisected", inv.Incidents[0].Bisection.WorkflowID)
	wantAll(t, m.show(inv.ID).Brief, "Bisection: "+commits[3][:12]+" “Step 3 (#3)” by Ann is the first bad commit", "Owner: Ann; by CODEOWNERS, @bo", "git show --first-parent "+commits[3][:12])
	if r := result[starter.BisectResult](m.folder, m.bisect()); r.Culprit != commits[3] || r.Good != commits[0] {
		t.Errorf("by the verdict's range: %+v", r)
	}

	m.waitFor("the webhook", func() bool {
		return strings.Contains(string(result[json.RawMessage](m.folder, m.command("audit"))), "write_investigation")
	})
	if m.look(func() bool { return len(hooks) != 1 }) {
		t.Fatalf("got %q", hooks)
	}
	wantAll(t, hooks[0], ",sha256=", `"event":"investigation_ended"`, `"id":"`+inv.ID+`"`, `"status":"completed"`, `"incidents":[{`)
}
