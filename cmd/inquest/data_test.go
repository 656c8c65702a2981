//go:build unix

package main

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/inquest-ci/inquest/internal/app"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/settings"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

func (f folder) ingestRed() {
	put(filepath.Join(f.dir, "red.xml"), shop("timeout", ""))
	result[flake.Receipt](f, f.command("ingest", "red.xml", "--run", "1"))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func TestARestoreThatIsKilledIsWholeOrNothing(t *testing.T) {
	t.Parallel()
	backup := must(filepath.Abs("testdata/releases/1.0/backup.zip"))
	for _, staged := range []string{"inquest.db", "temporal.db", "inquest.db-wal"} {
		f := newFolder(t)
		restore, ended := f.command("restore", backup), make(chan error)
		must(0, restore.Start())
		go func() { ended <- restore.Wait() }()
		for waiting := true; waiting; {
			select {
			case <-ended:
				waiting = false
			case <-time.After(time.Millisecond):
				if exists(filepath.Join(f.data(), "inquest-restoring", staged)) {
					_ = restore.Process.Kill() // it may have just ended
				}
			}
		}
		hasResults := f.command("report", "--project", "other").Run() == nil
		if hasResults != exists(filepath.Join(f.data(), "temporal.db")) || exists(filepath.Join(f.data(), "inquest-restoring")) {
			t.Errorf("killed at %s: results %t, and %v", staged, hasResults, must(os.ReadDir(f.data())))
		}
		if !hasResults && !result[app.Copied](f, f.command("restore", backup)).Histories {
			t.Errorf("killed at %s: the second try took no histories", staged)
		}
	}
}

func TestARestoreThatWasKilledAfterItsCommitIsFinished(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	f.ingestRed()
	put(filepath.Join(f.data(), "inquest-restoring", "temporal.db"), "histories")
	result[views.Report](f, f.command("report"))
	if string(must(os.ReadFile(filepath.Join(f.data(), "temporal.db")))) != "histories" || exists(filepath.Join(f.data(), "inquest-restoring")) {
		t.Errorf("the folder has %v", must(os.ReadDir(f.data())))
	}
}

func TestAFolderAtRestHasNothingInALog(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	f.ingestRed()
	_ = f.command("investigate", "1").Run() // the run is red
	for _, entry := range must(os.ReadDir(f.data())) {
		if strings.HasSuffix(entry.Name(), "-wal") && must(entry.Info()).Size() > 0 || !exists(filepath.Join(f.data(), "temporal.db")) {
			t.Errorf("%s is not empty, or nothing was investigated", entry.Name())
		}
	}
}

func TestAReadOnlyFolderCanBeRead(t *testing.T) {
	t.Parallel()
	f := folder{TB: t, dir: must(os.MkdirTemp("", "inquest-read-only-"))}
	setModes := func(mode fs.FileMode) {
		must(0, filepath.WalkDir(f.dir, func(path string, _ fs.DirEntry, _ error) error { return os.Chmod(path, mode) }))
	}
	defer func() { setModes(0o700); must(0, os.RemoveAll(f.dir)) }()
	f.ingestRed()
	// Root may write anything, so then another user reads, with a program that they can reach.
	program := must(exec.LookPath("inquest"))
	if os.Geteuid() == 0 {
		must(0, os.Link(must(filepath.EvalSymlinks(program)), filepath.Join(f.dir, "inquest")))
		program = filepath.Join(f.dir, "inquest")
	}
	setModes(0o555)
	command := func(args ...string) *exec.Cmd {
		cmd := f.command(args...)
		if cmd.Path = program; os.Geteuid() == 0 {
			cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
		}
		return cmd
	}
	if report := result[views.Report](f, command("report")); len(report.Tests) != 1 {
		t.Errorf("got %+v", report)
	}
	if ingest := command("ingest", "red.xml", "--run", "2"); ingest.Run() == nil || !strings.Contains(fmt.Sprint(ingest.Stderr), "read-only") {
		t.Errorf("ingest said %s", ingest.Stderr)
	}
}

func TestChangesOfThePolicyAtOnceAreAllKept(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	var people sync.WaitGroup
	for i := range 6 {
		people.Go(func() { result[settings.Policy](f, f.command("policy", "--never-excuse", fmt.Sprint("test", i))) })
	}
	people.Wait()
	if policy := result[settings.Policy](f, f.command("policy")); len(policy.NeverExcuse) != 6 {
		t.Errorf("got %v", policy.NeverExcuse)
	}
}
