// Package command drives a runner of the registry through its usual command and its reports. It
// repeats and shuffles tests, and proves a patch by running them, but reads no syntax and makes no patch.
package command

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/repo/checkout"
	"github.com/inquest-ci/inquest/internal/repo/repair"
	"github.com/inquest-ci/inquest/internal/repo/runner"
	"github.com/inquest-ci/inquest/internal/repo/trial"
	"github.com/inquest-ci/inquest/internal/wire/quote"
)

// Runner runs the tests of one folder.
type Runner struct {
	name string
	home checkout.Checkout
	copy trial.Copy
	// first is the whole run that listed the units.
	first runner.FirstRun
	units []repair.Unit
}

// Drives reports whether a runner of that name can be driven.
func Drives(name string) bool { return len(runner.Shuffling(name, 0)) > 0 }

// New returns a runner of the tests in dir, which is in a copy of a checkout.
func New(name, dir string, home checkout.Checkout, w checkout.Workspace) *Runner {
	return &Runner{name: name, home: home, copy: trial.Copy{Workspace: w, Dir: dir}}
}

// Name returns the registry's name for it.
func (r *Runner) Name() string { return r.name }

// Abilities are none.
func (*Runner) Abilities() repair.Abilities { return repair.Abilities{} }

// Switch has nothing to do: each run builds what it needs.
func (*Runner) Switch(context.Context, string, []string) error { return nil }

// Close has nothing to end.
func (*Runner) Close() {}

// Prepare lists the units, if that has not been done.
func (r *Runner) Prepare(ctx context.Context, _ repair.TestRun) (err error) {
	if r.units == nil {
		_, _, err = r.List(ctx)
	}
	return err
}

func (r *Runner) whole() runner.Rerun {
	return runner.Rerun{Args: runner.UsualCommand(runner.Folder(r.copy.Dir), r.name), Whole: true}
}

func (r *Runner) execute(ctx context.Context, command runner.Rerun) (trial.Execution, error) {
	if err := r.copy.Borrow(r.home); err != nil {
		return trial.Execution{}, err
	}
	ran, err := r.copy.Execute(ctx, command)
	if err == nil && !ran.TimedOut && !slices.ContainsFunc(ran.Results, func(r flake.Result) bool { return r.RunError == 0 }) {
		err = repair.CannotRun("no test ran: check that `"+quote.Command(r.whole().Args)+"` works in a fresh clone, with its packages installed", []byte(ran.Output))
	}
	return ran, err
}

func unitOf(r flake.Result) repair.Unit {
	test := runner.NameOf(r)
	return repair.Unit{ID: test.String(), Suite: test.Suite, Name: test.Name}
}

// List runs the tests once, and returns those of the reports.
func (r *Runner) List(ctx context.Context) (units []repair.Unit, unloadable []string, err error) {
	ran, err := r.execute(ctx, r.whole())
	if err != nil {
		return nil, nil, err
	}
	for _, result := range ran.Results {
		if result.RunError != 0 {
			unloadable = append(unloadable, unitOf(result).ID)
		} else {
			units = append(units, unitOf(result))
		}
	}
	r.units = units
	r.first, err = r.copy.Learn(ran, r.copy.Workspace)
	return units, unloadable, err
}

// plan selects a test run's units. These runners take no order, so one that is not the usual is that of its seed.
func (r *Runner) plan(t repair.TestRun) (command runner.Rerun, shuffled bool, err error) {
	places := map[repair.Unit]int{}
	for i, unit := range r.units {
		places[unit] = i
	}
	if command = r.whole(); len(t.Units) < len(r.units) {
		var tests []flake.Test
		for _, unit := range t.Units {
			tests = append(tests, flake.Test{Suite: unit.Suite, Name: unit.Name})
		}
		command, err = r.copy.Only(command.Args, r.first, tests)
	}
	if shuffled = t.Shuffle || !slices.IsSortedFunc(t.Units, func(a, b repair.Unit) int { return places[a] - places[b] }); shuffled {
		command.Args = slices.Concat(command.Args, runner.Shuffling(r.name, t.Seed))
	}
	return command, shuffled, err
}

// Run counts a failure even if the runner's own retry has hidden it, where its report tells.
func (r *Runner) Run(ctx context.Context, t repair.TestRun) (outcome repair.Outcome, err error) {
	command, shuffled, err := r.plan(t)
	if err != nil {
		return outcome, err
	}
	ran, err := r.execute(ctx, command)
	if ran.TimedOut && len(t.Units) == 1 {
		return repair.Outcome{Results: []repair.Result{{Test: repair.Test{Unit: t.Units[0]}, Failed: true}}}, err
	}
	var failures []repair.Result
	for _, each := range ran.Results {
		switch result := (repair.Result{Test: repair.Test{Unit: unitOf(each)}, Failed: each.HasFailure()}); {
		case each.RunError != 0:
		case result.Failed && shuffled: // a report need not be in the order of the run, so any other may have come first
			failures = append(failures, result)
		case result.Failed || each.Outcome.IsPass():
			outcome.Results = append(outcome.Results, result)
		}
	}
	if outcome.Results = append(outcome.Results, failures...); err == nil && t.Report && len(ran.Reports) > 0 {
		outcome.Report = r.copy.Path("reports.zip")
		err = pack(outcome.Report, ran.Reports)
	}
	return outcome, err
}

// pack makes one file of a run's reports.
func pack(path string, reports []trial.Report) error {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for i, report := range reports {
		file, err := archive.Create(fmt.Sprint(i, "/", filepath.Base(report.Path)))
		if err == nil {
			_, err = file.Write(report.Content)
		}
		if err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), os.WriteFile(path, packed.Bytes(), 0o600))
}

// Command is the runner's own for a test run.
func (r *Runner) Command(t repair.TestRun) string {
	command, _, _ := r.plan(t) // it has been run
	return quote.Command(command.Args)
}
