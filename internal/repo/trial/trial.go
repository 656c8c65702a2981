// Package trial runs a test command in a disposable copy of a commit, and reads the reports that it writes.
package trial

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/formats"
	"github.com/inquest-ci/inquest/internal/repo/checkout"
	"github.com/inquest-ci/inquest/internal/repo/process"
	"github.com/inquest-ci/inquest/internal/repo/runner"
)

// Copy is a workspace that holds a commit.
type Copy struct {
	checkout.Workspace
	// Dir is the folder that commands run in.
	Dir string
	// Others are the reports that were there before any test ran.
	Others []string
}

// Execution is what came of one command.
type Execution struct {
	Code     int
	TimedOut bool
	Output   string
	// Reports are kept only of a whole run.
	Reports []Report
	Results []flake.Result
}

// Report is a file that a command has written.
type Report struct {
	Path    string
	Content []byte
}

// Missing is the error for a command's script that the commit lacks.
type Missing string

func (m Missing) Error() string { return "it lacks " + string(m) }

const stdoutFile = "stdout"

// Borrow links the checkout's installed packages into the copy.
func (c *Copy) Borrow(from checkout.Checkout) (err error) {
	for _, folder := range slices.Compact([]string{"", from.Folder}) {
		for _, name := range []string{"node_modules", "vendor"} {
			if own, link := filepath.Join(from.Root, folder, name), c.Path("tree", folder, name); checkout.Exists(own) && !checkout.Exists(link) && !checkout.Exists(c.Path("tree", folder, "go.mod")) {
				err = errors.Join(err, os.Symlink(own, link))
			}
		}
	}
	return err
}

// Exec runs a command without Inquest's own keys. One that fails, or is ended with ctx, is no error.
func (c *Copy) Exec(ctx context.Context, command runner.Rerun) (Execution, error) {
	stdout, err := os.Create(c.Path(stdoutFile))
	if err != nil {
		return Execution{}, err
	}
	defer stdout.Close()
	cmd := process.Command(ctx, c.Dir, append(c.variables(), command.Env...), command.Args...)
	printed, problems := process.Output{Limit: 256 << 10}, process.Output{Limit: 64 << 10}
	cmd.Stdout, cmd.Stderr = io.MultiWriter(stdout, &printed), &problems
	switch err := process.RunGroup(cmd); {
	case errors.Is(err, os.ErrNotExist):
		return Execution{}, Missing(command.Args[0])
	case cmd.ProcessState == nil:
		return Execution{}, flake.Errorf(flake.ErrInvalid, "cannot run %s (%w): check that it is installed, and on the PATH", command.Args[0], err)
	}
	return Execution{Code: cmd.ProcessState.ExitCode(), TimedOut: ctx.Err() != nil, Output: formats.StripANSI(string(printed.Bytes) + string(problems.Bytes))}, nil
}

// Execute runs tests, and reads their reports: from where the runner was told to write one, or
// else from anywhere in the copy, or else from its standard output.
func (c *Copy) Execute(ctx context.Context, command runner.Rerun) (Execution, error) {
	ran, err := c.Exec(ctx, command)
	if err != nil {
		return ran, err
	}
	written, err := c.FindReports(context.WithoutCancel(ctx))
	paths := written
	if told := (runner.Call{Scratch: c.Path("tmp")}).ReportPath(); checkout.Exists(told) {
		paths = []string{told}
	} else if command.ToStdout || len(written) == 0 {
		paths = []string{c.Path(stdoutFile)}
	}
	ran.Results, _ = runner.ReadResults(paths) // what cannot be read gives the test no result
	for i := 0; command.Whole && ran.Results != nil && i < len(paths); i++ {
		content, unread := os.ReadFile(paths[i])
		ran.Reports, err = append(ran.Reports, Report{paths[i], content}), errors.Join(err, unread)
	}
	for _, path := range written { // one in a folder that is kept would pass for the next run's
		err = errors.Join(err, os.Remove(path))
	}
	return ran, err
}

// FindReports finds those that have been written anywhere in the copy.
func (c *Copy) FindReports(ctx context.Context) (found []string, err error) {
	paths, err := c.Untracked(ctx)
	for _, path := range paths {
		_, unread := formats.WalkReports(c.Path("tree", path), func(path string, _ int64) {
			if !slices.Contains(c.Others, path) && formats.NamingOf(path) != formats.LikeArchive {
				found = append(found, path)
			}
		})
		err = errors.Join(err, unread)
	}
	return found, err
}

// Learn keeps a whole run's reports in a workspace, since some runners tell from them how to select a test.
func (c *Copy) Learn(ran Execution, in checkout.Workspace) (first runner.FirstRun, err error) {
	first = runner.FirstRun{Results: ran.Results, Output: ran.Output}
	for i, text := range ran.Reports {
		report := runner.Report{Copy: in.Path("report-" + strconv.Itoa(i))}
		report.Path, _ = filepath.Rel(c.Dir, text.Path) // both are absolute
		unwritten := os.WriteFile(report.Copy, text.Content, 0o600)
		results, unread := runner.ReadResults([]string{report.Copy})
		for _, r := range results {
			report.Tests = append(report.Tests, runner.NameOf(r))
		}
		first.Reports, err = append(first.Reports, report), errors.Join(err, unwritten, unread)
	}
	return first, err
}

// Only returns the command for some tests of a whole one, and as few others as may be.
func (c *Copy) Only(command []string, first runner.FirstRun, tests []flake.Test) (runner.Rerun, error) {
	planner, err := runner.NewPlanner(runner.Folder(c.Dir), runner.Auto, command, c.getenv)
	if err != nil {
		return runner.Rerun{}, err
	}
	planner.FirstRun, planner.Scratch = first, c.Path("tmp")
	only, err := planner.Only(tests)
	if err != nil {
		return runner.Rerun{}, err
	}
	return only[0], nil
}

// variables make the copy's code the one that is tested, afresh each time.
func (c *Copy) variables() []string {
	// An editable install would otherwise import the user's own files.
	python := slices.DeleteFunc([]string{filepath.Join(c.Dir, "src"), c.Dir, os.Getenv("PYTHONPATH")}, func(dir string) bool { return dir == "" })
	return append(c.Env(), runner.ReportEverything,
		"PYTHONPATH="+strings.Join(python, string(filepath.ListSeparator)), "GOFLAGS="+strings.TrimSpace(os.Getenv("GOFLAGS")+" -count=1"))
}

func (c *Copy) getenv(name string) string {
	for _, variable := range c.variables() {
		if value, ok := strings.CutPrefix(variable, name+"="); ok {
			return value
		}
	}
	return os.Getenv(name)
}
