package repair

import (
	"context"
	"errors"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/repo/checkout"
)

// Lab runs test runs in a workspace.
type Lab struct {
	Runner
	Workspace checkout.Workspace
	Checkout  checkout.Checkout
	// Base is the commit under study. A patch is a commit on it, which only the workspace has.
	Base string
	// Say tells whoever is watching what is going on.
	Say func(format string, args ...any)
	// Expect is told how long the next step may take.
	Expect func(context.Context, time.Duration)

	// patched is the commit that is in place, unless that is Base.
	patched string
	// timeout bounds a test run. A test that is running when it ends has failed.
	timeout time.Duration
}

// run runs tests on the files as they are committed, so that no run depends on the one before.
func (l *Lab) run(ctx context.Context, t TestRun) (Outcome, error) {
	l.Expect(ctx, l.timeout)
	if err := l.Workspace.Reset(ctx, l.current()); err != nil {
		return Outcome{}, err
	}
	if err := l.Prepare(ctx, t); err != nil {
		return Outcome{}, err
	}
	if t.Load {
		defer keepBusy()()
	}
	bounded, cancel := context.WithTimeout(ctx, l.timeout)
	defer cancel()
	outcome, err := l.Run(bounded, t)
	if ctx.Err() != nil {
		return Outcome{}, ctx.Err()
	}
	outcome.TimedOut = bounded.Err() != nil
	return outcome, err
}

// attempt is run for a patch that may not even build, and then has no results.
func (l *Lab) attempt(ctx context.Context, t TestRun) (Outcome, error) {
	outcome, err := l.run(ctx, t)
	if _, unrunnable := errors.AsType[*Unrunnable](err); unrunnable {
		return Outcome{}, nil
	}
	return outcome, err
}

// setTimeout allows 20 times the suite's duration, or an hour if that is unknown.
func (l *Lab) setTimeout(suite time.Duration) {
	const slowdown = 20 // the race detector and load together
	if l.timeout = max(time.Minute, slowdown*suite); suite == 0 {
		l.timeout = time.Hour
	}
}

// list bounds List, in which importing or building can hang too.
func (l *Lab) list(ctx context.Context) (units []Unit, unloadable []string, err error) {
	const timeout = 30 * time.Minute
	bounded, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if units, unloadable, err = l.List(bounded); ctx.Err() == nil && bounded.Err() != nil {
		err = flake.Errorf(flake.ErrInvalid, "%s had not listed the tests after %s: check what hangs as they load", l.Name(), timeout)
	}
	return units, unloadable, err
}

// relative returns a file of the repository as the runner names it.
func (l *Lab) relative(file string) string {
	relative, _ := filepath.Rel(filepath.Join("/", l.Checkout.Folder), filepath.Join("/", file)) // both are absolute
	return filepath.ToSlash(relative)
}

// keepBusy loads every processor until stop is called.
func keepBusy() (stop func()) {
	var stopped atomic.Bool
	for range runtime.NumCPU() {
		go func() {
			for !stopped.Load() {
				runtime.Gosched() // to this process's other work only
			}
		}()
	}
	return func() { stopped.Store(true) }
}
