// Package bisection runs one test on any commit of a checkout, with any runner that can rerun a test.
package bisection

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/secret"
	"github.com/inquest-ci/inquest/internal/logic/signature"
	"github.com/inquest-ci/inquest/internal/repo/checkout"
	"github.com/inquest-ci/inquest/internal/repo/runner"
	"github.com/inquest-ci/inquest/internal/repo/trial"
)

// Commands say how a checkout's tests are run. They are the machine's own, and never a workflow's input.
type Commands struct {
	// Test runs the tests and writes a report. If it is empty, the checkout's files tell.
	Test []string
	// Setup, if set, is run by a shell once for each commit. A commit on which it fails is skipped.
	Setup string
	// Timeout bounds each command. A test that outlasts it has failed.
	Timeout time.Duration
}

// Lab runs one test.
type Lab struct {
	Commands
	Checkout  checkout.Checkout
	Workspace checkout.Workspace
	// Expect is told how long the next step may take.
	Expect func(context.Context, time.Duration)

	// test is as its runner knows it, and first a whole run, if one has been needed.
	test   flake.Test
	first  runner.FirstRun
	clones []*clone // the one used last comes last
}

// NoResult is the error for a commit on which the test neither passed nor failed.
type NoResult struct {
	// Why is fit for a workflow's history, and Output, which the command printed, is not.
	Why, Output string
}

// ErrSkipped is that for a test which its runner has skipped.
var ErrSkipped = &NoResult{Why: "the test is skipped"}

func (e *NoResult) Error() string { return e.Why }

// Find settles which test is meant, and whether it can be run without the others. If the suite and name that it has
// on record do not select it, a whole run tells: of the bad commit, or if that hangs or lacks it, of the good one.
func (l *Lab) Find(ctx context.Context, good, bad string, known flake.Test, query string) (alone bool, err error) {
	l.test = flake.Test{Suite: known.Suite, Name: known.Name}
	l.first = runner.FirstRun{Reports: []runner.Report{{Tests: []flake.Test{l.test}}}}
	if known.Name != "" {
		if alone, err := l.runsAlone(ctx, bad); alone || err != nil {
			return alone, err
		}
	}
	err = l.findIn(ctx, bad, known, query)
	if _, none := errors.AsType[*NoResult](err); none && good != bad && l.findIn(ctx, good, known, query) == nil {
		err = nil
	}
	if err != nil {
		return false, err
	}
	return l.runsAlone(ctx, bad)
}

func (l *Lab) findIn(ctx context.Context, commit string, known flake.Test, query string) error {
	c, command, err := l.plan(ctx, commit, false)
	if err != nil {
		return err
	}
	ran, err := l.bounded(ctx, c.Execute, command)
	if err == nil {
		l.test, err = choose(ran, known, query)
	}
	if err != nil {
		return err
	}
	l.first, err = c.Learn(ran, l.Workspace)
	return err
}

// Found returns the test that Find settled on, with any secret in its name masked.
func (l *Lab) Found() flake.Test { return masked(l.test) }

func masked(t flake.Test) flake.Test {
	return flake.Test{Suite: secret.MaskName(t.Suite), Name: secret.MaskName(t.Name)}
}

func (l *Lab) runsAlone(ctx context.Context, commit string) (bool, error) {
	_, command, err := l.plan(ctx, commit, true)
	if err != nil || command.Whole {
		return false, err
	}
	_, err = l.Run(ctx, commit, true)
	if _, none := errors.AsType[*NoResult](err); none {
		return false, nil
	}
	return err == nil, err
}

// choose finds a test among a run's: by its names, or by a runner's own id for it, or by a part of either.
func choose(ran trial.Execution, known flake.Test, query string) (flake.Test, error) {
	// A report writes pytest's path, module and classes with dots between them.
	plain := strings.NewReplacer(".py::", ".", "::", ".", "/", ".").Replace
	var partly []flake.Test
	for _, r := range slices.DeleteFunc(slices.Clone(ran.Results), func(r flake.Result) bool { return r.RunError != 0 }) {
		switch test := runner.NameOf(r); {
		case masked(test) == flake.Test{Suite: known.Suite, Name: known.Name}, plain(test.String()) == plain(query):
			return test, nil
		case strings.Contains(plain(test.String()), plain(query)):
			partly = append(partly, test)
		}
	}
	if named := slices.DeleteFunc(slices.Clone(partly), func(t flake.Test) bool { return t.Name != query }); len(named) > 0 {
		partly = named
	}
	switch len(partly) {
	case 0:
		return flake.Test{}, noResult(ran, "no report has the test, among "+flake.Plural(len(ran.Results), "result")+". Check its name, and that the command writes a report inside the checkout")
	case 1:
		return partly[0], nil
	}
	names := make([]string, len(partly))
	for i, test := range partly {
		names[i] = masked(test).String()
	}
	return flake.Test{}, flake.Errorf(flake.ErrInvalid, "%q is part of several tests' names (%s): give one of them whole", query, flake.Some(names, 5))
}

// Run runs the test once on a commit, by itself or with the whole command. It returns a digest of
// its error, or nothing for a pass. A failure counts even if the runner's own retry has hidden it.
func (l *Lab) Run(ctx context.Context, commit string, alone bool) (failure string, _ error) {
	c, command, err := l.plan(ctx, commit, alone)
	if err != nil {
		return "", err
	}
	ran, err := l.bounded(ctx, c.Execute, command)
	if err != nil {
		return "", err
	}
	switch i := slices.IndexFunc(ran.Results, func(r flake.Result) bool { return runner.NameOf(r) == l.test }); {
	case ran.TimedOut && !command.Whole:
		return "timeout", nil
	case i < 0:
		return "", noResult(ran, "it does not build, or lacks the test")
	case ran.Results[i].HasFailure():
		attempts := ran.Results[i].Attempts
		failed := attempts[slices.IndexFunc(attempts, func(a flake.Attempt) bool { return a.Outcome.IsFailure() })]
		return fmt.Sprintf("%.4x", sha256.Sum256([]byte(signature.Shape(signature.Of(signature.TextsOf(failed)).Text)))), nil
	case ran.Results[i].Outcome.IsPass():
		return "", nil
	default:
		return "", ErrSkipped
	}
}

func (l *Lab) plan(ctx context.Context, commit string, alone bool) (*clone, runner.Rerun, error) {
	c, err := l.open(ctx, commit)
	if err != nil {
		return nil, runner.Rerun{}, err
	}
	command := l.Test
	if len(command) == 0 {
		command = runner.UsualCommand(runner.Folder(c.Dir), runner.UsualRunner(runner.Folder(c.Dir)))
	}
	if !alone {
		return c, runner.Rerun{Args: command, Whole: true}, nil
	}
	only, err := c.Only(command, l.first, []flake.Test{l.test})
	return c, only, err
}
