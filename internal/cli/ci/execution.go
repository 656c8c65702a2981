package ci

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/inquest-ci/inquest/internal/cli/console"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/formats"
	"github.com/inquest-ci/inquest/internal/runner"
)

var errInterrupted = errors.New("a rerun was stopped by a signal, so nothing is excused: the job's own results are stored")

// execution is what came of one command.
type execution struct {
	code    int
	written *reports
	results []flake.Result
}

// otherFailure says how the command failed other than by a test, if it did. A
// package's leak check, for one, runs only when its tests have passed.
func (e execution) otherFailure() string {
	for _, r := range e.results {
		if r.RunError != 0 && r.HasFailure() {
			return fmt.Sprintf("a %s error in %s", r.RunError, flake.Test{Suite: r.Suite, Name: r.Name})
		}
	}
	if e.code != 0 && flake.Count(e.results).Failed == 0 {
		return fmt.Sprintf("it exited with %d although no test failed", e.code)
	}
	return ""
}

// run runs one command, and reads its report: from where it was told to write it,
// or else from its standard output or the job's own paths.
func (r *reruns) run(command runner.Rerun) (e execution, err error) {
	r.c.Notice("inquest: running " + flake.Clip(masking().Name(flake.ShellWords(command.Args)), 400))
	before := watchReports(slices.DeleteFunc(slices.Clone(r.paths), func(path string) bool { return path == stdin }))
	var exit runner.Exit
	stream := filepath.Join(r.scratch, "rerun-stream")
	if err := os.RemoveAll(r.reportPath()); err != nil {
		return e, err
	}
	err = console.WriteFile(stream, func(report io.Writer) (err error) {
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
		return e, err
	case exit.Interrupted:
		return e, errInterrupted
	}

	var written *reports
	if written, err = findReports([]string{r.reportPath()}); err != nil {
		written, err = findReports([]string{stream})
	}
	if err == nil && written.size == 0 {
		written, _, err = before.fresh()
	}
	if err != nil || len(written.paths) == 0 {
		return e, fmt.Errorf("the command exited with %d and wrote no report: have it write to {report}, or to the gate's PATH", exit.Code)
	}
	results, err := readResults(written.paths)
	return execution{exit.Code, written, results}, err
}

// read reads the reports as the server would, but for what only history can tell.
func (r *reports) read(masks formats.Masking) (flake.Upload, error) {
	batch := formats.Batch{Masking: masks}
	for _, path := range r.paths {
		file, err := os.Open(r.source(path))
		if err != nil {
			return flake.Upload{}, err
		}
		if err := errors.Join(batch.Read(DisplayName(path), file), file.Close()); err != nil {
			return flake.Upload{}, err
		}
	}
	upload, _ := batch.Upload(flake.Origin{})
	return upload, nil
}

// readResults returns the results in some reports, in the order in which they ran, with the names that a runner knows.
func readResults(paths []string) ([]flake.Result, error) {
	upload, err := (&reports{paths: paths}).read(formats.Masking{RawNames: true})
	slices.SortFunc(upload.Results, func(a, b flake.Result) int { return cmp.Compare(a.Position, b.Position) })
	return upload.Results, err
}
