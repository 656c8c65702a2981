package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/inquest-ci/inquest/internal/formats"
	"github.com/inquest-ci/inquest/internal/repo/process"
)

// Process is a command to run, and its surroundings.
type Process struct {
	Args []string
	// Env is added to this process's own.
	Env            []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// OnTerminal means that the keyboard's signals reach the command by themselves.
	OnTerminal bool
}

// ReportEverything stops jest-junit from leaving out a file that does not load.
const ReportEverything = "JEST_JUNIT_REPORT_TEST_SUITE_ERRORS=true"

// Exit is how a command ended.
type Exit struct {
	// Code is 128 plus the signal's number for a command that was killed, as in a shell.
	Code int
	// Signal is the one that killed the command, or that was passed on to it.
	Signal os.Signal
	// Interrupted means that this process got a signal too.
	Interrupted bool
	// Output is the start and the end of its standard output, and then of its standard error, without colours.
	Output string
}

// Run runs the command to its end, passing on its output, and the signals that
// this process gets meanwhile. A command that fails is a result, not an error.
func (p Process) Run() (Exit, error) {
	var stdout, stderr excerpt
	cmd := exec.Command(p.Args[0], p.Args[1:]...)
	cmd.Env = append(append(cmd.Environ(), ReportEverything), p.Env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = p.Stdin, io.MultiWriter(&stdout, p.Stdout), io.MultiWriter(&stderr, p.Stderr)
	cmd.WaitDelay = 5 * time.Second // a server that the tests left running may hold the pipes for ever

	signals := make(chan os.Signal, 4)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer signal.Stop(signals)
	if err := cmd.Start(); err != nil {
		return Exit{}, fmt.Errorf("cannot run %s (%w): check its name and PATH", p.Args[0], err)
	}
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()

	var exit Exit
	for {
		select {
		case exit.Signal = <-signals:
			exit.Interrupted = true
			if fromKeyboard := exit.Signal == os.Interrupt || exit.Signal == syscall.SIGQUIT; !fromKeyboard || !p.OnTerminal {
				_ = cmd.Process.Signal(exit.Signal) // it may have just ended
			}
		case err := <-ended:
			if _, failed := errors.AsType[*exec.ExitError](err); err != nil && !failed && !errors.Is(err, exec.ErrWaitDelay) {
				return Exit{}, fmt.Errorf("pass on the output of %s: %w", p.Args[0], err)
			}
			if len(stdout) > 0 && stdout[len(stdout)-1] != '\n' && cmd.ProcessState.ExitCode() != 0 {
				_, _ = io.WriteString(p.Stderr, "\n") // so that what follows in a log starts its own line
			}
			exit.Code, exit.Output = cmd.ProcessState.ExitCode(), outputOf(stdout, stderr)
			if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
				exit.Code, exit.Signal = 128+int(status.Signal()), status.Signal()
			}
			return exit, nil
		}
	}
}

// RunWithin is Run for a command that reads no input. When ctx ends, or this process gets
// a signal, it ends the command with all that it has started.
func (p Process) RunWithin(ctx context.Context) (Exit, error) {
	running, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer stop()
	var stdout, stderr excerpt
	cmd := exec.CommandContext(running, p.Args[0], p.Args[1:]...)
	cmd.Env = append(append(cmd.Environ(), ReportEverything), p.Env...)
	cmd.Stdout, cmd.Stderr = io.MultiWriter(&stdout, p.Stdout), io.MultiWriter(&stderr, p.Stderr)
	if err := process.RunGroup(cmd); cmd.ProcessState == nil && running.Err() == nil {
		return Exit{}, fmt.Errorf("cannot run %s (%w): check its name and PATH", p.Args[0], err)
	}
	interrupted := running.Err() != nil && !errors.Is(ctx.Err(), context.DeadlineExceeded)
	return Exit{Code: cmd.ProcessState.ExitCode(), Interrupted: interrupted, Output: outputOf(stdout, stderr)}, nil
}

// excerpt keeps the start of what is written to it, where runners say how they run, and
// the end, where they say why they stopped.
type excerpt []byte

func (e *excerpt) Write(data []byte) (int, error) {
	const start, end = 16 << 10, 256 << 10
	if *e = append(*e, data...); len(*e) > start+2*end {
		*e = append(append((*e)[:start], '\n'), (*e)[len(*e)-end:]...)
	}
	return len(data), nil
}

func outputOf(stdout, stderr excerpt) string {
	return strings.ReplaceAll(formats.StripANSI(string(stdout)+"\n"+string(stderr)), "\r", "")
}
