package bisection

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/formats"
	"github.com/inquest-ci/inquest/internal/repo/checkout"
	"github.com/inquest-ci/inquest/internal/repo/process"
	"github.com/inquest-ci/inquest/internal/repo/runner"
)

// execution is what came of one command.
type execution struct {
	code     int
	timedOut bool
	output   string
	reports  []report
	results  []flake.Result
}

func (e execution) noResult(why string) *NoResult {
	if e.timedOut {
		why = "the command outlasted --test-timeout"
	}
	return &NoResult{why, e.output}
}

type report struct {
	path    string
	content []byte
}

const stdoutFile = "stdout"

// exec runs a command in a clone, without Inquest's own keys. One that fails or is timed out is no error.
func (l *Lab) exec(ctx context.Context, c *clone, command runner.Rerun) (execution, error) {
	l.Expect(ctx, l.Timeout)
	stdout, err := os.Create(c.Path(stdoutFile))
	if err != nil {
		return execution{}, err
	}
	defer stdout.Close()
	bounded, cancel := context.WithTimeout(ctx, l.Timeout)
	defer cancel()
	cmd := process.Command(bounded, c.dir, append(c.variables(), command.Env...), command.Args...)
	printed, problems := process.Output{Limit: 256 << 10}, process.Output{Limit: 64 << 10}
	cmd.Stdout, cmd.Stderr = io.MultiWriter(stdout, &printed), &problems
	switch err := process.RunGroup(cmd); {
	case ctx.Err() != nil:
		return execution{}, ctx.Err()
	case errors.Is(err, os.ErrNotExist): // it is a script that this commit lacks
		return execution{}, &NoResult{Why: "it lacks " + command.Args[0]}
	case cmd.ProcessState == nil:
		return execution{}, flake.Errorf(flake.ErrInvalid, "cannot run %s (%w): check PATH, or give the command that runs the tests after --", command.Args[0], err)
	}
	return execution{code: cmd.ProcessState.ExitCode(), timedOut: bounded.Err() != nil, output: formats.StripANSI(string(printed.Bytes) + string(problems.Bytes))}, nil
}

// execute runs tests, and reads their reports: from where the runner was told to write one, or
// else from anywhere in the clone, or else from its standard output.
func (l *Lab) execute(ctx context.Context, c *clone, command runner.Rerun) (execution, error) {
	ran, err := l.exec(ctx, c, command)
	if err != nil {
		return ran, err
	}
	written, err := c.reports(ctx)
	paths := written
	if told := (runner.Call{Scratch: c.Path("tmp")}).ReportPath(); checkout.Exists(told) {
		paths = []string{told}
	} else if command.ToStdout || len(written) == 0 {
		paths = []string{c.Path(stdoutFile)}
	}
	ran.results, _ = runner.ReadResults(paths) // what cannot be read gives the test no result
	for i := 0; command.Whole && ran.results != nil && i < len(paths); i++ {
		content, unread := os.ReadFile(paths[i])
		ran.reports, err = append(ran.reports, report{paths[i], content}), errors.Join(err, unread)
	}
	for _, path := range written { // one in a folder that is kept would pass for the next run's
		err = errors.Join(err, os.Remove(path))
	}
	return ran, err
}
