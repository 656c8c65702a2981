package main

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// TestMain puts this binary on PATH as inquest, so that tests run real processes
// without linking Temporal a second time.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"inquest": main, "inquest-ci": inquestCI, "claude": claude})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// folder is a working directory with a data folder of its own.
type folder struct {
	testing.TB
	dir string
	env []string
	// logs is what a serve must write to standard error. If nil, that is nothing.
	logs *regexp.Regexp
}

func newFolder(t testing.TB) folder { return folder{TB: t, dir: t.TempDir()} }

// data has the characters that a URL or a connection string would trip on.
func (f folder) data() string { return filepath.Join(f.dir, "data #1?%41") }

func (f folder) command(args ...string) *exec.Cmd { return f.commandUntil(f.Context(), args...) }

func (f folder) commandUntil(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "inquest", append(args, "--format", "json", "--data", f.data())...)
	cmd.Dir, cmd.Stderr = f.dir, new(bytes.Buffer)
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH")}, f.env...) // none of the variables of a CI system
	return cmd
}

// result runs a command that must succeed, and decodes its result.
func result[T any](f folder, cmd *exec.Cmd) (value T) {
	f.Helper()
	out, err := cmd.Output()
	if err == nil {
		err = json.Unmarshal(out, &value)
	}
	if err != nil {
		f.Errorf("%s: %v\n%s", cmd.Args, err, cmd.Stderr)
	}
	return value
}

// testOutput stands for what a test printed, which no workflow history may hold.
const testOutput = "words that only the test printed"

func (f folder) ingestRedRun(run, env string) {
	f.Helper()
	cmd := f.command("ingest", "-", "--run", run, "--env", env)
	cmd.Stdin = strings.NewReader(`<testsuite name="cart"><testcase name="adds"><flakyFailure message="timed out: ` + testOutput + `"/></testcase></testsuite>`)
	result[flake.Receipt](f, cmd)
}

func (f folder) investigations() []investigation.InvestigationSummary {
	f.Helper()
	return result[views.Page[investigation.InvestigationSummary]](f, f.command("investigations", "list")).Items
}

func (f folder) show(id string) investigation.Investigation {
	f.Helper()
	return result[investigation.Investigation](f, f.command("investigations", "show", id))
}

func (f folder) waitFor(what string, condition func() bool) {
	f.Helper()
	ticks, deadline := time.Tick(100*time.Millisecond), time.After(2*time.Minute)
	for !condition() {
		select {
		case <-ticks:
		case <-deadline:
			f.Fatalf("gave up waiting for %s; the investigations are %+v", what, f.investigations())
		}
	}
}

// waitForOnly waits until the folder's one investigation has a status and a
// number of stages.
func (f folder) waitForOnly(status investigation.Status, stages int) (inv investigation.Investigation) {
	f.Helper()
	f.waitFor("an investigation that is "+string(status), func() bool {
		all := f.investigations()
		if len(all) > 1 {
			f.Fatalf("more than one investigation: %+v", all)
		}
		if len(all) == 1 {
			inv = f.show(all[0].ID)
		}
		return inv.Status == status && len(inv.Stages) == stages
	})
	return inv
}
