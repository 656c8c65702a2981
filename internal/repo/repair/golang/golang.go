// Package golang drives go test. Each package is built once, and its test binary
// is then run as often as is needed.
package golang

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
	"github.com/inquest-ci/inquest/internal/repo/checkout"
	"github.com/inquest-ci/inquest/internal/repo/process"
	"github.com/inquest-ci/inquest/internal/repo/repair"
	"github.com/inquest-ci/inquest/internal/wire/quote"
)

// Runner runs the tests of the packages in and below one folder.
type Runner struct {
	dir       string
	workspace checkout.Workspace
	packages  []*pkg
	race      bool
	// commit is what the folder holds.
	commit string
	// test2json is that tool's path, which go takes a while to find.
	test2json string
}

type pkg struct {
	ImportPath, Dir                    string
	GoFiles, TestGoFiles, XTestGoFiles []string
	Module                             struct{ Path, GoVersion, GoMod string }
	// tests are its top-level tests in source order, once it has been built.
	tests []string
}

// New returns a runner of the tests in dir, which holds a commit.
func New(ctx context.Context, dir, commit string, w checkout.Workspace) (*Runner, error) {
	r := &Runner{dir: dir, workspace: w}
	if err := r.Switch(ctx, commit, nil); err != nil {
		return nil, err
	}
	printed, ok, err := process.Exec(ctx, dir, nil, "go", "tool", "-n", "test2json")
	if err != nil || !ok {
		return nil, cmp.Or(err, repair.CannotRun("go has no tool test2json: install the whole of Go", printed))
	}
	r.test2json = string(bytes.TrimSpace(printed))
	cgo, _, err := process.Exec(ctx, dir, nil, "go", "env", "CGO_ENABLED")
	r.race = bytes.Equal(bytes.TrimSpace(cgo), []byte("1"))
	return r, err
}

// Switch finds the packages anew. Each commit keeps its own binaries.
func (r *Runner) Switch(ctx context.Context, commit string, _ []string) error {
	r.commit, r.packages = commit, nil
	printed, ok, err := process.Exec(ctx, r.dir, nil, "go", "list", "-e", "-json=ImportPath,Dir,Module,GoFiles,TestGoFiles,XTestGoFiles", "./...")
	if err != nil {
		return flake.Errorf(flake.ErrInvalid, "cannot run go (%w): install it", err)
	}
	if !ok {
		return repair.CannotRun("go list fails on the committed files: check that `go test ./...` works in a fresh clone", printed)
	}
	for _, object := range listed.FindAll(printed, -1) {
		p := new(pkg)
		if err := json.Unmarshal(object, p); err != nil {
			return fmt.Errorf("read go list's output: %w", err)
		}
		if len(p.TestGoFiles)+len(p.XTestGoFiles) > 0 {
			r.packages = append(r.packages, p)
		}
	}
	return nil
}

// Close has nothing to end.
func (*Runner) Close() {}

// listed is one package in go list's output, among any notes of what it downloads.
var listed = lazy.Compile(`(?ms)^\{$.*?^\}$`)

// Name returns "go".
func (*Runner) Name() string { return "go" }

// Abilities has the race detector if cgo is on.
func (r *Runner) Abilities() repair.Abilities { return repair.Abilities{Race: r.race, Twice: true} }

// binary builds a package's tests, unless that has been done.
func (r *Runner) binary(ctx context.Context, p *pkg, race bool) (string, error) {
	path := r.workspace.Path(fmt.Sprintf("%.8x-%t.exe", sha256.Sum256([]byte(r.commit+p.ImportPath)), race))
	if checkout.Exists(path) {
		return path, nil
	}
	printed, ok, err := process.Exec(ctx, p.Dir, nil, "go", "test", "-c", "-vet=off", fmt.Sprint("-race=", race), "-o", path+".new", ".")
	if err == nil && !ok {
		err = repair.CannotRun("the tests of "+p.ImportPath+" do not build: check that `go test` works in a fresh clone", printed)
	}
	if err != nil {
		return "", err
	}
	return path, os.Rename(path+".new", path)
}

// Prepare builds what a test run needs, and lists its packages' tests.
func (r *Runner) Prepare(ctx context.Context, t repair.TestRun) error {
	for _, p := range r.packages {
		if len(namesIn(t.Units, p)) == 0 {
			continue
		}
		if _, err := r.binary(ctx, p, t.Race); err != nil {
			return err
		}
		if err := r.list(ctx, p); err != nil {
			return err
		}
	}
	return nil
}

var testName = lazy.Compile(`(?m)^Test[\pL\pN_]*$`)

func (r *Runner) list(ctx context.Context, p *pkg) error {
	if p.tests != nil {
		return nil
	}
	binary, err := r.binary(ctx, p, false)
	if err != nil {
		return err
	}
	printed, ok, err := process.Exec(ctx, p.Dir, nil, binary, "-test.list=^Test")
	if err == nil && !ok {
		err = repair.CannotRun("the tests of "+p.ImportPath+" fail before they begin", printed)
	}
	p.tests = append([]string{}, testName.FindAllString(string(printed), -1)...)
	return err
}

// List returns every package's top-level tests.
func (r *Runner) List(ctx context.Context) (units []repair.Unit, unloadable []string, err error) {
	for _, p := range r.packages {
		if failure := r.list(ctx, p); failure != nil {
			unloadable, err = append(unloadable, p.ImportPath), cmp.Or(err, failure)
			continue
		}
		for _, name := range p.tests {
			units = append(units, unitOf(p, name))
		}
	}
	if len(units) > 0 {
		err = ctx.Err()
	}
	return units, unloadable, err
}

func unitOf(p *pkg, name string) repair.Unit {
	return repair.Unit{ID: p.ImportPath + "::" + name, Suite: p.ImportPath, Name: name, Process: p.ImportPath}
}

func namesIn(units []repair.Unit, p *pkg) (names []string) {
	for _, u := range units {
		if u.Process == p.ImportPath {
			names = append(names, u.Name)
		}
	}
	return names
}

// packageOf returns an empty package for one that a patch has removed.
func (r *Runner) packageOf(u repair.Unit) *pkg {
	if i := slices.IndexFunc(r.packages, func(p *pkg) bool { return p.ImportPath == u.Process }); i >= 0 {
		return r.packages[i]
	}
	return &pkg{ImportPath: u.Process}
}

// flags returns those for a test run of some of a package's tests, without "-test.".
func flags(p *pkg, names []string, t repair.TestRun) []string {
	pattern := "^(" + strings.Join(names, "|") + ")$"
	if len(names) == len(p.tests) && len(names) > 5 {
		pattern = "^Test"
	}
	flags := []string{"run=" + pattern, "count=1"}
	if t.Twice {
		flags[1] = "count=2"
	}
	if seed, shuffled := seedFor(p.tests, names, t); shuffled {
		flags = append(flags, fmt.Sprint("shuffle=", seed))
	}
	return flags
}

// Run runs a test run, one package after another.
func (r *Runner) Run(ctx context.Context, t repair.TestRun) (outcome repair.Outcome, err error) {
	var report []byte
	for _, p := range r.packages {
		names := namesIn(t.Units, p)
		if len(names) == 0 {
			continue
		}
		binary, err := r.binary(ctx, p, t.Race)
		if err != nil {
			return outcome, err
		}
		args := []string{r.test2json, "-t", "-p", p.ImportPath, binary, "-test.v=test2json", "-test.paniconexit0"}
		for _, flag := range flags(p, names, t) {
			args = append(args, "-test."+flag)
		}
		// The race detector otherwise waits a second before each exit.
		events, _, err := process.Exec(ctx, p.Dir, append(r.workspace.Env(), "GORACE=atexit_sleep_ms=0 "+os.Getenv("GORACE")), args...)
		if err != nil {
			return outcome, err
		}
		found, ended := results(p, events)
		if outcome.Results = append(outcome.Results, found...); ended {
			report = append(report, events...)
		}
	}
	if t.Report && len(report) > 0 {
		outcome.Report = r.workspace.Path("report.json")
		err = os.WriteFile(outcome.Report, report, 0o600)
	}
	return outcome, err
}

// Command is the go test command for a test run in one package.
func (r *Runner) Command(t repair.TestRun) string {
	p, words := r.packageOf(t.Units[0]), []string{"go", "test"}
	if t.Race {
		words = append(words, "-race")
	}
	for _, flag := range flags(p, namesIn(t.Units, p), t) {
		words = append(words, "-"+flag)
	}
	return quote.Command(append(words, strings.TrimSuffix("./"+r.relative(p.Dir), "/.")))
}

// relative returns a path as seen from the runner's folder.
func (r *Runner) relative(path string) string {
	relative, err := filepath.Rel(r.dir, path)
	if err != nil {
		return path
	}
	return filepath.ToSlash(relative)
}
