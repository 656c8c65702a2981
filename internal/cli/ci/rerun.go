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

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/formats"
	"github.com/inquest-ci/inquest/internal/runner"
)

// reruns is the gate's attempt to prove some of a job's failures flakes.
type reruns struct {
	*job
	first runner.FirstRun
	// failing are the tests that have yet to pass, by suite and name.
	failing []flake.Test
}

// rerunUndecided reruns the failures that history cannot decide, each after the
// tests that ran before it, and records those attempts. What still fails then runs
// alone, which proves no flake but points to a polluter.
func (j *job) rerunUndecided(ctx context.Context) (err error) {
	j.request.Preview = true
	preview, err := j.ask(ctx)
	j.request.Preview = false
	r := &reruns{job: j}
	for _, f := range preview.Failures {
		if f.Undecided {
			r.failing = append(r.failing, flake.Test{Suite: f.Suite, Name: f.Name})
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
	for round := 1; round <= j.rerunLimit && len(r.failing) > 0; round++ {
		j.c.Notice(fmt.Sprintf("inquest: history cannot decide %s, so rerunning, after the tests that ran before (try %d of %d)", flake.Plural(len(r.failing), "failure"), round, j.rerunLimit))
		if err := r.inScene(ctx); err != nil {
			return err
		}
	}
	return r.alone()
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
	return writeFile(to, func(w io.Writer) error {
		_, err := io.Copy(w, source)
		return err
	})
}

// readResults returns the results in some reports, in the order in which they ran.
func readResults(paths []string) ([]flake.Result, error) {
	var batch formats.Batch
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		if err := errors.Join(batch.Read(filepath.Base(path), file), file.Close()); err != nil {
			return nil, err
		}
	}
	upload, _ := batch.Upload(flake.Origin{})
	slices.SortFunc(upload.Results, func(a, b flake.Result) int { return cmp.Compare(a.Position, b.Position) })
	return upload.Results, nil
}

func (r *reruns) id(test flake.Test) string {
	return flake.NewTest(r.origin.Component, test.Suite, test.Name).ID
}

func (r *reruns) reportPath() string { return filepath.Join(r.scratch, "rerun.xml") }

// inScene gives each failing test one more attempt.
func (r *reruns) inScene(ctx context.Context) error {
	commands, err := r.rerunner.InScene(r.first, r.failing, r.reportPath())
	if err != nil {
		r.notRerun(r.failing, err)
		r.failing = nil
		return nil
	}
	r.failing = nil
	for _, command := range commands {
		written, results, err := r.run(command)
		if errors.Is(err, errInterrupted) {
			return err
		}
		of := flake.RerunOf{Run: r.request.Run, Upload: r.request.Upload}
		var missed []flake.Test
		for _, test := range command.Tests {
			switch command.Outcome(test, r.first.Results, results) {
			case flake.Failed:
				r.failing = append(r.failing, test)
				fallthrough
			case flake.Passed:
				of.Tests = append(of.Tests, r.id(test))
			default:
				missed = append(missed, test)
			}
		}
		r.notRerun(missed, cmp.Or(err, errors.New("the rerun's report lacks the test, or one that ran before it")))
		if len(of.Tests) > 0 {
			if err := r.record(ctx, of, written); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *reruns) record(ctx context.Context, of flake.RerunOf, written *reports) error {
	ctx, cancel := r.patience(ctx, written.size)
	defer cancel()
	_, err := r.api.Rerun(ctx, of, written.files(r.c, func(file io.ReadCloser) io.ReadCloser { return file }))
	return err
}

func (r *reruns) notRerun(tests []flake.Test, cause error) {
	var names []string
	for _, test := range tests {
		r.request.NotRerun, names = append(r.request.NotRerun, r.id(test)), append(names, test.String())
	}
	if len(names) > 0 {
		r.c.Warn(fmt.Sprintf("could not rerun %s: %s", flake.Some(names, 3), cause))
	}
}

// alone runs each of the first few failing tests by itself. It records nothing.
func (r *reruns) alone() error {
	const most = 10
	for _, test := range r.failing[:min(most, len(r.failing))] {
		command, err := r.rerunner.Alone(test, r.reportPath())
		ranFirst := r.first.Results[0].Suite == test.Suite && r.first.Results[0].Name == test.Name
		if err != nil || ranFirst {
			continue
		}
		r.c.Notice(fmt.Sprintf("inquest: %s still fails, so running it alone", test))
		_, results, err := r.run(command)
		if errors.Is(err, errInterrupted) {
			return err
		}
		if command.Outcome(test, nil, results) == flake.Passed {
			r.request.PassAlone = append(r.request.PassAlone, r.id(test))
		}
	}
	return nil
}

var errInterrupted = errors.New("a rerun was stopped by a signal, so nothing is excused: the job's own results are stored")

// run runs one command, and reads its report: from where it was told to write it,
// or else from its standard output or the job's own paths.
func (r *reruns) run(command runner.Rerun) (written *reports, results []flake.Result, err error) {
	before := watchReports(slices.DeleteFunc(slices.Clone(r.paths), func(path string) bool { return path == stdin }))
	var exit runner.Exit
	stream := filepath.Join(r.scratch, "rerun-stream")
	if err := os.RemoveAll(r.reportPath()); err != nil {
		return nil, nil, err
	}
	err = writeFile(stream, func(report io.Writer) (err error) {
		if !command.ToStdout && !slices.Contains(r.paths, stdin) {
			report = io.Discard
		}
		exit, err = runner.Process{
			Args: command.Args, Env: command.Env, Stdout: io.MultiWriter(report, r.c.Passthrough()), Stderr: r.c.Err, OnTerminal: r.c.Interactive(),
		}.Run()
		return err
	})
	switch {
	case err != nil:
		return nil, nil, err
	case exit.Interrupted:
		return nil, nil, errInterrupted
	}

	if written, err = findReports([]string{r.reportPath()}); err != nil {
		written, err = findReports([]string{stream})
	}
	if err == nil && written.size == 0 {
		written, _, err = before.fresh()
	}
	if err != nil || len(written.paths) == 0 {
		return nil, nil, fmt.Errorf("the command exited with %d and wrote no report: have it write to {report}, or to the gate's PATH", exit.Code)
	}
	results, err = readResults(written.paths)
	return written, results, err
}
