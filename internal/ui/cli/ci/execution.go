package ci

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/formats"
	"github.com/inquest-ci/inquest/internal/repo/rerun"
	"github.com/inquest-ci/inquest/internal/repo/runner"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
	"github.com/inquest-ci/inquest/internal/wire/quote"
)

// Run runs one command, and reads its report: from where it was told to write it,
// or else from its standard output or the job's own paths.
func (r *reruns) Run(ctx context.Context, command runner.Rerun) (e rerun.Execution, err error) {
	shown := quote.Command(command.Args)
	if unescaped := strings.ReplaceAll(strings.Join(command.Args, " "), `\`, ""); masking().Name(unescaped) != unescaped {
		shown = masking().Name(unescaped) // escapes would hide a secret from the mask
	}
	r.Say("running " + flake.Clip(shown, 400))
	before := watchReports(slices.DeleteFunc(slices.Clone(r.paths), func(path string) bool { return path == stdin }))
	var exit runner.Exit
	stream := filepath.Join(r.scratch, "rerun-stream")
	if err := os.RemoveAll(r.planner.ReportPath()); err != nil {
		return e, err
	}
	err = console.WriteFile(stream, func(report io.Writer) (err error) {
		if !command.ToStdout && !slices.Contains(r.paths, stdin) {
			report = io.Discard
		}
		exit, err = runner.Process{
			Args: command.Args, Env: command.Env, Stdout: io.MultiWriter(report, r.c.Passthrough()), Stderr: r.c.Err,
		}.RunWithin(ctx)
		return err
	})
	switch {
	case err != nil:
		return e, err
	case exit.Interrupted:
		return e, rerun.ErrInterrupted
	}

	var written *reports
	if written, err = findReports([]string{r.planner.ReportPath()}); err != nil {
		written, err = findReports([]string{stream})
	}
	if err == nil && written.size == 0 {
		written, _, err = before.fresh()
	}
	if err != nil || len(written.paths) == 0 {
		return e, fmt.Errorf("the command exited with %d and wrote no report: have it write to {report}, or to the gate's PATH", exit.Code)
	}
	r.written, e.Code = written, exit.Code
	e.Results, err = runner.ReadResults(written.paths)
	return e, err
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
