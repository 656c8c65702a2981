package ci

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/inquest-ci/inquest/internal/cli/console"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/runner"
)

// reruns is the gate's attempt to prove some of a job's failures flakes.
type reruns struct {
	*job
	first runner.FirstRun
	// failing are the tests that have yet to pass, by suite and name.
	failing []flake.Test
	// checks has, for those that history excuses, how many reruns they may fail.
	checks map[flake.Test]int
}

// rerunFailures reruns the failures that history excuses or cannot decide, each after the
// tests that ran before it, and records those attempts. What still fails then runs
// alone, which proves no flake but points to a polluter.
func (j *job) rerunFailures(ctx context.Context) (err error) {
	j.request.Preview = true
	preview, err := j.ask(ctx)
	j.request.Preview = false
	r := &reruns{job: j, checks: map[flake.Test]int{}}
	for _, f := range preview.Failures {
		if test := (flake.Test{Suite: f.Suite, Name: f.Name}); f.Rerunnable || f.Checks > 0 {
			r.failing, r.checks[test] = append(r.failing, test), f.Checks
		}
	}
	if err != nil || len(r.failing) == 0 || len(preview.Problems) > 0 {
		return err
	}

	restore, err := r.keepFirstRun()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, restore()) }()
	var spent []flake.Test
	r.unmask()
	for round := 1; len(r.failing) > 0 && len(j.request.Problems) == 0; round++ {
		j.c.Notice(fmt.Sprintf("inquest: rerunning %s, after the tests that ran before (try %d)", flake.Plural(len(r.failing), "failure"), round))
		if err := r.withPredecessors(ctx); err != nil {
			return err
		}
		spent = append(spent, r.takeSpent(round)...)
	}
	return r.alone(append(spent, r.failing...))
}

// unmask gives the failing tests the names that their runner knows.
func (r *reruns) unmask() {
	for _, result := range r.first.Results {
		if raw := (flake.Test{Suite: result.Suite, Name: result.Name}); result.HasFailure() {
			masked := flake.Test{Suite: masking().Name(raw.Suite), Name: masking().Name(raw.Name)}
			if i := slices.Index(r.failing, masked); i >= 0 {
				r.failing[i], r.checks[raw] = raw, r.checks[masked]
			}
		}
	}
}

// takeSpent takes from the failing tests those that have had all their reruns.
func (r *reruns) takeSpent(round int) (spent []flake.Test) {
	r.failing = slices.DeleteFunc(r.failing, func(test flake.Test) bool {
		if round < cmp.Or(r.checks[test], r.rerunLimit) {
			return false
		}
		if spent = append(spent, test); r.checks[test] > 0 {
			r.request.FailedReruns = append(r.request.FailedReruns, r.id(test))
		}
		return true
	})
	return spent
}

// keepFirstRun reads the job's reports from copies, and returns a function that
// puts back any that a rerun has written over.
func (r *reruns) keepFirstRun() (restore func() error, err error) {
	untouched := watchReports(r.paths)
	for i, path := range r.reports.paths {
		kept := r.spoolPath()
		if path != stdin {
			kept = filepath.Join(r.scratch, strconv.Itoa(i))
			err = errors.Join(err, copyFile(kept, path))
		}
		r.first.Reports = append(r.first.Reports, kept)
	}
	if err == nil {
		r.first.Results, err = readResults(r.first.Reports)
	}
	return func() (err error) {
		for i, path := range r.reports.paths {
			if path != stdin && !untouched.unchanged(path) {
				err = errors.Join(err, copyFile(path, r.first.Reports[i]))
			}
		}
		return err
	}, err
}

func copyFile(to, from string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	return console.WriteFile(to, func(w io.Writer) error {
		_, err := io.Copy(w, source)
		return err
	})
}

func (r *reruns) id(test flake.Test) string {
	return flake.NewTest(r.origin.Component, masking().Name(test.Suite), masking().Name(test.Name)).ID
}

func (r *reruns) reportPath() string { return filepath.Join(r.scratch, "rerun.xml") }

// withPredecessors gives each failing test one more attempt.
func (r *reruns) withPredecessors(ctx context.Context) error {
	commands, err := r.rerunner.InScene(r.first, r.failing, r.reportPath())
	if err != nil {
		r.notRerun(r.failing, err)
		r.failing = nil
		return nil
	}
	r.failing = nil
	for _, command := range commands {
		if err := r.attempt(ctx, command); err != nil {
			return err
		}
	}
	return nil
}

// attempt runs one command, and records how its tests ended.
func (r *reruns) attempt(ctx context.Context, command runner.Rerun) error {
	ran, err := r.run(command)
	if errors.Is(err, errInterrupted) {
		return err
	}
	of := flake.RerunOf{Run: r.request.Run, Upload: r.request.Upload}
	var missed, unconfirmed []flake.Test
	for _, test := range command.Tests {
		switch outcome := command.Outcome(test, r.first.Results, ran.results); {
		case outcome == 0:
			missed = append(missed, test)
		case outcome == flake.Passed && command.Confirm != nil:
			unconfirmed = append(unconfirmed, test)
		case outcome == flake.Passed:
			of.Tests = append(of.Tests, r.id(test))
		default:
			of.Tests, r.failing = append(of.Tests, r.id(test)), append(r.failing, test)
		}
	}
	lacks := "the rerun's report lacks the test, or one that ran before it"
	if other := ran.otherFailure(); other != "" && len(missed) < len(command.Tests) {
		r.problem(flake.ReasonUnexplainedExit, "The rerun showed that a failed test was hiding another failure: %s.", other)
	} else if other != "" {
		lacks += ": " + other
	}
	r.notRerun(missed, cmp.Or(err, errors.New(lacks)))
	if len(of.Tests) > 0 {
		if err := r.record(ctx, of, ran.written); err != nil {
			return err
		}
	}
	if len(unconfirmed) == 0 {
		return nil
	}
	command.Confirm.Tests = unconfirmed
	return r.attempt(ctx, *command.Confirm)
}

func (r *reruns) record(ctx context.Context, of flake.RerunOf, written *reports) error {
	ctx, cancel := patience(ctx, r.c, written.size)
	defer cancel()
	files, err := written.files(r.c, func(file io.ReadCloser) io.ReadCloser { return file })
	if err == nil {
		_, err = r.api.Rerun(ctx, of, files)
	}
	return err
}

func (r *reruns) notRerun(tests []flake.Test, cause error) {
	var names []string
	for _, test := range tests {
		r.request.NotRerun, names = append(r.request.NotRerun, r.id(test)), append(names, masking().Name(test.String()))
	}
	if len(names) > 0 {
		r.c.Warn(fmt.Sprintf("could not rerun %s: %s", flake.Some(names, 3), cause))
	}
}

// alone runs each of the first few failing tests by itself. It records nothing.
func (r *reruns) alone(failing []flake.Test) error {
	const most = 10
	for _, test := range failing[:min(most, len(failing))] {
		command, err := r.rerunner.Alone(test, r.reportPath())
		ranFirst := r.first.Results[0].Suite == test.Suite && r.first.Results[0].Name == test.Name
		if err != nil || ranFirst {
			continue
		}
		r.c.Notice(fmt.Sprintf("inquest: %s still fails, so running it alone", masking().Name(test.String())))
		ran, err := r.run(command)
		if errors.Is(err, errInterrupted) {
			return err
		}
		if command.Outcome(test, nil, ran.results) == flake.Passed {
			r.request.PassAlone = append(r.request.PassAlone, r.id(test))
		}
	}
	return nil
}
