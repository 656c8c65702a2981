package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/repo/checkout"
	"github.com/inquest-ci/inquest/internal/testenv"
	"github.com/inquest-ci/inquest/starter"
)

// project is a small real project from testdata/reruns. Each line of its comment is "needs PROGRAM...",
// or a report's path and a command that writes it. Its tests do what the variable TROUBLE says:
//
//	flake    one with an awkward name fails once
//	pollute  one leaves state behind that fails "victim"
//	burn     the test on the lines marked NEW fails on its third run
//
// A test that comes after those adds a line to the file "ran".
type project struct {
	folder
	archive *txtar.Archive
	runs    int
}

func (p *project) write(withNew bool) {
	for _, file := range p.archive.Files {
		text := file.Data
		if !withNew {
			text = regexp.MustCompile(`(?m)^.*NEW\n`).ReplaceAll(text, nil)
		}
		path := filepath.Join(p.dir, file.Name)
		must(0, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, text, 0o600)))
	}
}

func (p *project) git(args ...string) {
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env = p.dir, append(os.Environ(), gitIdentity...)
	if out, err := cmd.CombinedOutput(); err != nil {
		p.Fatalf("git %s: %s", args, out)
	}
}

// gate runs a line of the comment on a fresh history, and returns the answer and all that was printed.
func (p *project) gate(mode, line string, flags ...string) (flake.Answer, string) {
	p.runs++
	for _, name := range []string{"once", "ran", "count"} {
		must(0, os.RemoveAll(filepath.Join(p.dir, name)))
	}
	words := strings.Fields(line)
	args := []string{"gate", words[0], "--rerun", "auto", "--format", "json", "--data", filepath.Join(p.TempDir(), "data"), "--run", fmt.Sprint(p.runs)}
	cmd := exec.CommandContext(p.Context(), "inquest", slices.Concat(args, flags, []string{"--"}, words[1:])...)
	var printed bytes.Buffer
	cmd.Dir, cmd.Stderr, cmd.Env = p.dir, &printed, slices.Concat(toolchainEnv(), []string{"TROUBLE=" + mode, "SHOP=" + p.dir})
	out, _ := cmd.Output() // the answer says whether it passed
	var answer flake.Answer
	if err := json.Unmarshal(out, &answer); err != nil || answer.Pass != cmd.ProcessState.Success() {
		p.Fatalf("%s, %s: %v\n%s\n%s", line, mode, err, out, &printed)
	}
	return answer, printed.String()
}

// toolchainEnv is this process's own, less what tells of a CI system.
func toolchainEnv() []string {
	return slices.DeleteFunc(os.Environ(), regexp.MustCompile(`^(?:GITHUB_|GITLAB_|INQUEST_|CI_|BUILDKITE|CIRCLE|JENKINS)`).MatchString)
}

func newProject(t testing.TB, archive *txtar.Archive) (p *project, commands []string) {
	p = &project{folder: newFolder(t), archive: archive}
	for line := range strings.Lines(string(archive.Comment)) {
		if programs, ok := strings.CutPrefix(line, "needs "); ok {
			for _, name := range strings.Fields(programs) {
				path := testenv.Program(t, name, name+", as .ci/run does")
				if modules, _, ok := strings.Cut(path, "node_modules"); ok && !checkout.Exists(filepath.Join(p.dir, "node_modules")) {
					must(0, os.Symlink(modules+"node_modules", filepath.Join(p.dir, "node_modules")))
				}
			}
		} else if line = strings.TrimSpace(line); line != "" {
			commands = append(commands, line)
		}
	}
	p.write(false)
	p.git("init", "-b", "main")
	p.git("add", ".")
	p.git("commit", "-m", "first")
	return p, commands
}

func reasonsOf(a flake.Answer) string {
	var all []string
	for _, f := range a.Failures {
		all = append(all, f.Reason)
	}
	for _, p := range a.Problems {
		all = append(all, p.Reason)
	}
	return strings.Join(slices.Compact(all), " ")
}

func TestRerunsWithEachRealRunner(t *testing.T) {
	for _, path := range must(filepath.Glob("testdata/reruns/*.txtar")) {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			t.Parallel()
			p, commands := newProject(t, must(txtar.ParseFile(path)))
			for _, line := range commands {
				line, isWhole := strings.CutSuffix(line, " (whole)")
				answer, printed := p.gate("flake", line)
				later := p.laterRuns()
				if !answer.Pass || reasonsOf(answer) != "recovered" || (later == 2) != isWhole || strings.Contains(printed, "did not settle") {
					t.Errorf("%s: a flake gave %q, and the later test ran %d times\n%s", line, reasonsOf(answer), later, printed)
				}
				if checkout.Exists(filepath.Join(p.dir, "pwned")) {
					t.Fatalf("%s: a shell has read a test's name", line)
				}
				answer, printed = p.gate("pollute", line, "--rerun-limit=1")
				if got := reasonsOf(answer); answer.Pass || got != "passes_only_alone" && (got != "no_flake_history" || line == commands[0] && !strings.Contains(path, "nextest")) {
					t.Errorf("%s: a polluter gave %q\n%s", line, got, printed)
				}
			}

			p.wantBisectable(strings.TrimSuffix(commands[0], " (whole)"))
			p.git("checkout", "-b", "topic")
			p.write(true)
			p.git("commit", "-am", "second")
			first := strings.TrimSuffix(commands[0], " (whole)")
			answer, printed := p.gate("burn", first, "--burn-in", "--burn-in-runs=10")
			if reasonsOf(answer) != "new_flake" || len(answer.Repeated) != 1 || answer.Repeated[0].Runs != 10 || p.laterRuns() != 1 {
				t.Errorf("the burn-in gave %q from %+v\n%s", reasonsOf(answer), answer.Repeated, printed)
			}
		})
	}
}

// wantBisectable has a bisection find a test in a clone, and run it by itself.
func (p *project) wantBisectable(line string) {
	args := []string{"bisect", "--test", "ictim", "--good", "HEAD", "--max-runs", "2", "--format", "json", "--data", filepath.Join(p.TempDir(), "data"), "--"}
	cmd := exec.CommandContext(p.Context(), "inquest", append(args, strings.Fields(line)[1:]...)...)
	var printed bytes.Buffer
	cmd.Dir, cmd.Stderr, cmd.Env = p.dir, &printed, slices.Concat(toolchainEnv(), []string{"TROUBLE=none", "SHOP=" + p.dir})
	out, _ := cmd.Output() // it names no commit
	var r starter.BisectResult
	if err := json.Unmarshal(out, &r); err != nil || !r.Alone || len(r.Runs) != 1 || r.Runs[0].Runs != 2 || r.Runs[0].Failures != 0 {
		p.Errorf("%s: a bisection gave %s\n%s", line, out, &printed)
	}
}

func (p *project) laterRuns() int {
	ran, _ := os.ReadFile(filepath.Join(p.dir, "ran")) // it may never have run
	return bytes.Count(ran, []byte("\n"))
}
