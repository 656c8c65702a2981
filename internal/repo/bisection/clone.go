package bisection

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/repo/checkout"
	"github.com/inquest-ci/inquest/internal/repo/runner"
	"github.com/inquest-ci/inquest/internal/repo/trial"
)

// clone is a disposable copy of one commit, ready for its tests.
type clone struct {
	trial.Copy
	commit string
	// kept are the untracked paths that were there before any test ran.
	kept []string
}

// open returns a commit's clone. A search soon goes back and forth among a few commits, so it keeps the last few.
func (l *Lab) open(ctx context.Context, commit string) (*clone, error) {
	const few = 4
	if i := slices.IndexFunc(l.clones, func(c *clone) bool { return c.commit == commit }); i >= 0 {
		c := l.clones[i]
		l.clones = append(slices.Delete(l.clones, i, i+1), c)
		return c, c.Reset(ctx, commit, c.kept...)
	}
	if len(l.clones) == few {
		if err := l.clones[0].Remove(); err != nil {
			return nil, err
		}
		l.clones = l.clones[1:]
	}
	c := &clone{Copy: trial.Copy{Workspace: l.Workspace.Inner(flake.ShortCommit(commit))}, commit: commit}
	err := l.equip(ctx, c)
	if err == nil {
		c.kept, err = c.Untracked(ctx)
	}
	if err == nil {
		c.Others, err = c.FindReports(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, c.Remove())
	}
	l.clones = append(l.clones, c)
	return c, nil
}

// equip checks a commit out. Unless there is a command to set it up, it borrows the checkout's installed packages.
func (l *Lab) equip(ctx context.Context, c *clone) (err error) {
	if c.Dir, err = l.Checkout.Open(ctx, c.Workspace, c.commit); err != nil {
		if checkout.Exists(c.Path("ready")) && !checkout.Exists(c.Path("tree", l.Checkout.Folder)) {
			return &NoResult{Why: "the folder of the tests is not there"}
		}
		return err
	}
	if l.Setup == "" {
		return c.Borrow(l.Checkout)
	}
	ran, err := l.bounded(ctx, c.Exec, runner.Rerun{Args: []string{"sh", "-c", l.Setup}})
	if err == nil && ran.Code != 0 {
		return noResult(ran, fmt.Sprint("the setup exited with ", ran.Code))
	}
	return err
}

// bounded runs a command for as long as the lab allows.
func (l *Lab) bounded(ctx context.Context, run func(context.Context, runner.Rerun) (trial.Execution, error), command runner.Rerun) (trial.Execution, error) {
	l.Expect(ctx, l.Timeout)
	bounded, cancel := context.WithTimeout(ctx, l.Timeout)
	defer cancel()
	ran, err := run(bounded, command)
	if missing, ok := errors.AsType[trial.Missing](err); ok {
		err = &NoResult{Why: missing.Error()}
	}
	return ran, cmp.Or(ctx.Err(), err)
}

func noResult(ran trial.Execution, why string) *NoResult {
	if ran.TimedOut {
		why = "the command outlasted --test-timeout"
	}
	return &NoResult{why, ran.Output}
}
