// Package pytest drives pytest, with scripts of its own and no plugin to install.
package pytest

import (
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/repo/checkout"
	"github.com/inquest-ci/inquest/internal/repo/process"
	"github.com/inquest-ci/inquest/internal/repo/repair"
	"github.com/inquest-ci/inquest/internal/wire/quote"
)

//go:embed scripts/*.py
var scripts embed.FS

// Runner runs the tests of one folder.
type Runner struct {
	dir       string
	workspace checkout.Workspace
	// python is the interpreter's path, and shown what a user would type for it.
	python, shown string
	forkers       map[int64]*forker // by seed
	unforkable    bool
}

// New returns a runner of the tests in dir, a copy of the user's folder home. It
// takes the first Python that has pytest: that of home's virtual environment, or else the PATH's.
func New(ctx context.Context, dir, home string, w checkout.Workspace) (*Runner, error) {
	if err := os.RemoveAll(w.Path("scripts")); err != nil {
		return nil, err
	}
	if err := os.CopyFS(string(w), scripts); err != nil {
		return nil, err
	}
	for _, shown := range []string{".venv/bin/python", "venv/bin/python", ".venv/Scripts/python.exe", "python3", "python", systemPython} {
		name := shown
		if strings.Contains(shown, "venv") {
			name = filepath.Join(home, shown)
		}
		if python, err := exec.LookPath(name); err == nil {
			if _, ok, _ := process.Exec(ctx, string(w), nil, python, "-c", "import importlib.util as u; assert u.find_spec('pytest')"); ok {
				return &Runner{dir: dir, workspace: w, python: python, shown: shown, forkers: map[int64]*forker{}}, nil
			}
		}
	}
	return nil, flake.Errorf(flake.ErrInvalid, "no Python here has pytest: activate the project's virtual environment, or install python3-pytest")
}

// Name returns "pytest".
func (*Runner) Name() string { return "pytest" }

// Abilities has no race detector.
func (*Runner) Abilities() repair.Abilities { return repair.Abilities{Twice: true} }

// Prepare has nothing to build.
func (*Runner) Prepare(context.Context, repair.TestRun) error { return nil }

// Switch ends the forkers if they may have read settings that have changed.
func (r *Runner) Switch(_ context.Context, _ string, changed []string) error {
	if slices.ContainsFunc(changed, func(file string) bool { return filepath.Ext(file) != ".py" }) {
		r.Close()
	}
	return nil
}

// note is one line that drive.py writes.
type note struct{ Event, ID, Suite, Name, Output string }

// plan is what drive.py is to do.
type plan struct {
	Settings []string `json:"settings"`
	Flags    []string `json:"flags"`
	Files    []string `json:"files"`
	Order    []string `json:"order"`
	Twice    bool     `json:"twice"`
	// Watch has it note what each test leaves changed.
	Watch bool   `json:"watch"`
	Notes string `json:"notes"`
}

const planFile, outputFile = "plan.json", "output.txt"

func (r *Runner) script(name ...string) string {
	return r.workspace.Path(append([]string{"scripts"}, name...)...)
}

func (r *Runner) env(seed int64) []string {
	// An editable install would otherwise import the user's own files, not the copy's.
	path := slices.DeleteFunc([]string{filepath.Join(r.dir, "src"), os.Getenv("PYTHONPATH")}, func(dir string) bool { return dir == "" })
	return append(r.workspace.Env(),
		fmt.Sprint("PYTHONHASHSEED=", uint32(seed)), "PYTHONPYCACHEPREFIX="+r.workspace.Path("bytecode"), "PYTHONDONTWRITEBYTECODE=",
		"PYTHONPATH="+strings.Join(path, string(filepath.ListSeparator)))
}

func (r *Runner) drive(ctx context.Context, p plan, seed int64) (notes []note, printed []byte, err error) {
	p.Notes = r.workspace.Path("notes.jsonl")
	p.Settings = []string{"-q", "--maxfail=0", "-p", "no:randomly", "-o", "cache_dir=" + r.workspace.Path("cache"), "--cache-clear"}
	text, err := json.Marshal(p)
	if err := errors.Join(err, os.WriteFile(r.workspace.Path(planFile), text, 0o600), os.WriteFile(p.Notes, nil, 0o600), os.WriteFile(r.workspace.Path(outputFile), nil, 0o600)); err != nil {
		return nil, nil, err
	}
	if r.fork(ctx, seed) {
		printed, err = start(r.workspace.Path(outputFile))
	} else {
		printed, _, err = process.Exec(ctx, r.dir, r.env(seed), r.python, r.script("drive.py"), r.workspace.Path(planFile))
	}
	if err != nil {
		return nil, nil, err
	}
	text, err = os.ReadFile(p.Notes)
	for line := range bytes.Lines(text) {
		var n note
		if json.Unmarshal(line, &n) == nil { // a kill may cut the last one
			notes = append(notes, n)
		}
	}
	return notes, printed, err
}

// start returns the beginning of a file, which a test may have made very long.
func start(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, 1<<20))
}

// List returns pytest's items.
func (r *Runner) List(ctx context.Context) (units []repair.Unit, unloadable []string, err error) {
	return r.list(ctx)
}

func (r *Runner) list(ctx context.Context, files ...string) (units []repair.Unit, unloadable []string, err error) {
	notes, printed, err := r.drive(ctx, plan{Flags: []string{"--collect-only"}, Files: files}, 0)
	for _, n := range notes {
		switch n.Event {
		case "item":
			units = append(units, repair.Unit{ID: n.ID, Suite: n.Suite, Name: n.Name})
		case "uncollected":
			unloadable = append(unloadable, n.ID)
		}
	}
	if err == nil && len(units) == 0 {
		err = repair.CannotRun("pytest collects no test from the committed files: check that `"+r.shown+" -m pytest` works in a fresh clone", printed)
	}
	return units, unloadable, err
}

// Run runs a test run in one process.
func (r *Runner) Run(ctx context.Context, t repair.TestRun) (outcome repair.Outcome, err error) {
	units := slices.Clone(t.Units)
	if t.Shuffle {
		// In pairs, an order and its reverse, so that of any two tests each runs first.
		rand.New(rand.NewPCG(uint64(t.Seed/2), 0)).Shuffle(len(units), func(i, j int) { units[i], units[j] = units[j], units[i] })
		if t.Seed%2 != 0 {
			slices.Reverse(units)
		}
	}
	report := r.workspace.Path("junit.xml")
	p, byID := plan{Twice: t.Twice}, map[string]repair.Unit{}
	if t.Report {
		p.Flags = []string{"--junitxml=" + report}
	}
	for _, u := range units {
		p.Order, byID[u.ID] = append(p.Order, u.ID), u
		if file := argument(address(u)[0]); !slices.Contains(p.Files, file) {
			p.Files = append(p.Files, file)
		}
	}
	if err := os.RemoveAll(report); err != nil {
		return outcome, err
	}
	notes, printed, err := r.drive(ctx, p, t.Seed)
	if err != nil {
		return outcome, err
	}
	if len(notes) == 0 && ctx.Err() == nil {
		return outcome, repair.CannotRun("no test ran: check that pytest works in a fresh clone, and that its tests keep their names from run to run", printed)
	}
	if outcome.Results = results(notes, byID); checkout.Exists(report) {
		outcome.Report = report
	}
	return outcome, nil
}

// results takes a test that began and never ended for one that failed.
func results(notes []note, units map[string]repair.Unit) (all []repair.Result) {
	var running *repair.Result
	skipped := false
	for _, n := range notes {
		switch {
		case n.Event == "start":
			running, skipped = &repair.Result{Test: repair.Test{Unit: units[n.ID]}}, false
		case running == nil:
		case n.Event == "failed":
			running.Failed, running.Output = true, running.Output+n.Output
		case n.Event == "skipped":
			skipped = true
		case n.Event == "end":
			if running.Failed || !skipped {
				all = append(all, *running)
			}
			running = nil
		}
	}
	if running != nil {
		all = append(all, repair.Result{Test: running.Test, Failed: true})
	}
	return all
}

// argument keeps pytest from taking a path for an option.
func argument(path string) string {
	if strings.IndexAny(path, "-@") == 0 {
		return "./" + path
	}
	return path
}

// twice runs each test twice in one session, and then in another. Pytest runs one that is named twice only once.
const twice = "import copy, pytest, sys; " +
	"again = lambda session: session.items.extend([i for i in map(copy.copy, session.items) if isinstance(i, pytest.Function) and not i._initrequest()]); " +
	"sys.exit(pytest.main(sys.argv[1:], [type(\"Twice\", (), dict(pytest_collection_finish=again))]) or pytest.main(sys.argv[1:]))"

// Command names each test.
func (r *Runner) Command(t repair.TestRun) string {
	words := []string{r.shown, "-m", "pytest"}
	if t.Twice {
		words = []string{r.shown, "-c", twice}
	}
	if len(t.Units) > 1 {
		words = append(words, "-p", "no:randomly")
	}
	for _, u := range t.Units {
		words = append(words, argument(u.ID))
	}
	if checkout.Exists(filepath.Join(r.dir, "src")) {
		return "PYTHONPATH=src " + quote.Command(words)
	}
	return quote.Command(words)
}
