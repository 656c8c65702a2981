//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/inquest-ci/inquest/internal/testenv"
	"github.com/inquest-ci/inquest/starter"
)

// waitingSuite notes each run. While the file "wait" exists, its second run starts a
// child that notes its id, and both wait for that file to go.
const waitingSuite = `
import os, subprocess

def test_waits():
    with open(os.environ["NOTES"] + "/runs", "a+") as runs:
        runs.write(".")
        second = runs.tell() == 2
    if second:
        subprocess.run(["sh", "-c", 'echo $$ >"$NOTES/child"; while [ -e "$NOTES/wait" ]; do sleep 0.1; done'])
`

// startWaitingHunt returns a hunt that is in its second run, and the id of its test's child.
func startWaitingHunt(t *testing.T) (f folder, hunt *exec.Cmd, child int) {
	f = newFolder(t)
	f.env = []string{"NOTES=" + f.dir, "TMPDIR=" + f.dir}
	f.repository(waitingSuite)
	if err := os.WriteFile(filepath.Join(f.dir, "wait"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	hunt = f.command("hunt", "--runs", "3", "--budget", "10m")
	if err := hunt.Start(); err != nil {
		t.Fatal(err)
	}
	f.waitFor("the second run", func() bool {
		text, _ := os.ReadFile(filepath.Join(f.dir, "child"))
		child, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		return child > 0
	})
	return f, hunt, child
}

func (f folder) git(args ...string) {
	must(exec.Command(testenv.Program(f, "git", "git"), append([]string{"-C", f.dir}, args...)...).Output())
}

func (f folder) wantNoWorkspace() {
	f.Helper()
	if left := must(filepath.Glob(filepath.Join(f.dir, "inquest-repair-*"))); len(left) > 0 {
		f.Errorf("it left %s", left)
	}
}

func TestCancellingAHuntEndsItsTestsAndCleansUp(t *testing.T) {
	t.Parallel()
	for _, sent := range []os.Signal{os.Interrupt, syscall.SIGHUP} {
		t.Run(sent.String(), func(t *testing.T) {
			if sent == syscall.SIGHUP && signal.Ignored(sent) {
				t.Skip("run it without nohup")
			}
			wantCancelledBy(t, sent)
		})
	}
}

func wantCancelledBy(t *testing.T, sent os.Signal) {
	f, hunt, child := startWaitingHunt(t)
	if err := hunt.Process.Signal(sent); err != nil || hunt.Wait() == nil || !strings.Contains(fmt.Sprint(hunt.Stderr), "cancelled") {
		t.Errorf("got %v, and %s", hunt.ProcessState, hunt.Stderr)
	}
	f.wantNoWorkspace()
	f.waitFor("the end of the test's child", func() bool {
		state, _ := os.ReadFile(fmt.Sprint("/proc/", child, "/stat")) // where nothing reaps orphans, it stays as a zombie
		return syscall.Kill(child, 0) != nil || strings.Contains(string(state), ") Z ")
	})
}

func TestAKilledHuntCarriesOnFromItsLastWholeRun(t *testing.T) {
	t.Parallel()
	f, hunt, _ := startWaitingHunt(t)
	kill(t, hunt)
	if err := os.Remove(filepath.Join(f.dir, "wait")); err != nil {
		t.Fatal(err)
	}
	again := f.command("hunt", "--runs", "3", "--budget", "10m")
	r := result[starter.RepairResult](f, again)
	if said := fmt.Sprint(again.Stderr); r.Runs != 3 || strings.Contains(said, "run 1 of") || !strings.Contains(said, "run 2 of") {
		t.Errorf("got %+v, after\n%s", r, said)
	}
	f.wantNoWorkspace()
}

func TestADifferentHuntCancelsOneThatWasKilled(t *testing.T) {
	t.Parallel()
	f, hunt, _ := startWaitingHunt(t)
	f.wantRefusal(f.command("hunt"), "another hunt, fix or bisect is running")
	kill(t, hunt)
	other := f.command("hunt", "--runs", "1")
	if r := result[starter.RepairResult](f, other); r.Runs != 1 || strings.Contains(fmt.Sprint(other.Stderr), " of 3, ") {
		t.Errorf("got %+v, after\n%s", r, other.Stderr)
	}
	f.wantNoWorkspace()
}
