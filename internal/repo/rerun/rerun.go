// Package rerun runs a job's tests again: to prove a failure a flake, and to find how often a test fails.
package rerun

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/repo/runner"
)

// Job is what a session needs of the job whose tests it runs.
type Job interface {
	// Run runs a command until ctx ends, and reads its report.
	Run(ctx context.Context, command runner.Rerun) (Execution, error)
	// Record stores, from the report that was read last, one more attempt of some tests.
	Record(ctx context.Context, tests []flake.Test) error
	// Say tells what is going on, and Warn what has gone wrong.
	Say(message string)
	Warn(message string)
}

// ErrInterrupted is a job's error for a command that a signal has stopped. It ends the session.
var ErrInterrupted = errors.New("a rerun was stopped by a signal, so nothing is excused: the job's own results are stored")

var (
	errNoTime     = errors.New("the time for reruns is used up: raise --rerun-budget")
	errOthersFail = errors.New("the command never got to its end, as other tests kept failing")
)

// Execution is what came of one command.
type Execution struct {
	Code    int
	Results []flake.Result
}

// Session reruns one job's tests within a budget. Its tests have only a suite and a name.
type Session struct {
	Job
	Planner *runner.Planner
	// Budget is the time that is left, and FirstTook how long the job's own command took.
	Budget, FirstTook time.Duration

	// Recovered passed a rerun. StillFailing failed all of theirs, and of those PassAlone pass by themselves.
	Recovered, StillFailing, PassAlone []flake.Test
	// NotRerun were not given all of their reruns.
	NotRerun []flake.Test
	// OtherFailure says what else a rerun showed to be wrong, once the failed tests had passed.
	OtherFailure string

	// whole is set once a selection has not worked, as when a wrapper overrules it.
	whole bool
}

// Prove reruns each failing test, after the tests that ran before it, until it passes or has had as
// many reruns as its limit. What still fails then runs alone, which proves no flake but points to a polluter.
func (s *Session) Prove(ctx context.Context, failing []flake.Test, limits map[flake.Test]int) error {
	for round := 1; len(failing) > 0 && s.OtherFailure == ""; round++ {
		s.Say(fmt.Sprintf("rerunning %s (try %d)", flake.Plural(len(failing), "failure"), round))
		var again []flake.Test
		commands, err := s.plan(failing, s.Planner.WithPredecessors)
		s.notRerun(failing, err)
		for _, command := range commands {
			failed, err := s.attempt(ctx, command)
			if err != nil {
				return err
			}
			again = append(again, failed...)
		}
		failing = nil
		for _, test := range again {
			if round < limits[test] {
				failing = append(failing, test)
			} else {
				s.StillFailing = append(s.StillFailing, test)
			}
		}
	}
	return s.alone(ctx)
}

func (s *Session) plan(tests []flake.Test, choose func([]flake.Test) ([]runner.Rerun, error)) ([]runner.Rerun, error) {
	if s.whole {
		return []runner.Rerun{s.Planner.Whole(tests)}, nil
	}
	return choose(tests)
}

// attempt runs one command, records how its tests ended, and returns those that failed.
func (s *Session) attempt(ctx context.Context, command runner.Rerun) (failed []flake.Test, _ error) {
	ran, err := s.runToEnd(ctx, command)
	if errors.Is(err, ErrInterrupted) {
		return nil, err
	} else if errors.Is(err, errOthersFail) {
		s.notRerun(command.Tests, err)
		return nil, nil
	}
	by := map[flake.Outcome][]flake.Test{}
	for _, test := range command.Tests {
		outcome := command.Outcome(test, s.Planner.Results, ran.Results)
		by[outcome] = append(by[outcome], test)
	}
	failed, passed, missed := by[flake.Failed], by[flake.Passed], by[0]
	other := s.failureBesides(ran)
	// Part of a suite may fail a check, such as of coverage, that all of it passes.
	if s.Planner.HasCommand() && !command.Whole && !errors.Is(err, errNoTime) && (len(missed) > 0 || other != "") {
		s.Say("that did not settle it, so running the whole command again")
		s.whole = true
		return s.attempt(ctx, s.Planner.Whole(command.Tests))
	}

	if len(missed) > 0 {
		lacks := strings.TrimSuffix("the rerun's report lacks the test, or one that ran before it: "+other, ": ")
		s.notRerun(missed, cmp.Or(err, errors.New(lacks)))
	}
	if len(missed) < len(command.Tests) {
		s.OtherFailure = cmp.Or(s.OtherFailure, other)
	}
	settled := failed
	if command.Confirm == nil {
		settled, s.Recovered = slices.Concat(failed, passed), append(s.Recovered, passed...)
	}
	if len(settled) > 0 {
		if err := s.Record(ctx, settled); err != nil {
			return nil, err
		}
	}
	if command.Confirm == nil || len(passed) == 0 {
		return failed, nil
	}
	command.Confirm.Tests = passed
	more, err := s.attempt(ctx, *command.Confirm)
	return append(failed, more...), err
}

// runToEnd runs a command again if it may have more steps, and what kept it from those was
// not its own tests but another that flaked.
func (s *Session) runToEnd(ctx context.Context, command runner.Rerun) (Execution, error) {
	const tries = 3
	failedFirst := map[flake.Test]bool{}
	for _, r := range s.Planner.Results {
		failedFirst[runner.NameOf(r)] = r.Outcome.IsFailure() && !slices.Contains(s.Recovered, runner.NameOf(r))
	}
	for try := 1; ; try++ {
		ran, err := s.run(ctx, command)
		failed := slices.DeleteFunc(slices.Clone(ran.Results), func(r flake.Result) bool { return !r.Outcome.IsFailure() })
		if err != nil || !command.HasSteps || len(failed) == 0 || s.failureBesides(ran) != "" ||
			slices.ContainsFunc(failed, func(r flake.Result) bool { return failedFirst[runner.NameOf(r)] }) {
			return ran, err
		}
		if try == tries {
			return ran, fmt.Errorf("%w, lately %s", errOthersFail, runner.NameOf(failed[0]))
		}
		s.Say(runner.NameOf(failed[0]).String() + " has failed instead, so running that again")
	}
}

// run begins no whole run that the budget has no room for, and stops any command when that is used up.
func (s *Session) run(ctx context.Context, command runner.Rerun) (Execution, error) {
	if s.Budget <= 0 || command.Whole && s.Budget < s.FirstTook {
		return Execution{}, errNoTime
	}
	bounded, cancel := context.WithTimeout(ctx, s.Budget)
	defer cancel()
	began := time.Now()
	ran, err := s.Run(bounded, command)
	if s.Budget -= time.Since(began); errors.Is(bounded.Err(), context.DeadlineExceeded) {
		return Execution{}, errNoTime
	}
	return ran, err
}

// failureBesides says how a command failed other than by a test of the first run, if it did. A
// package's leak check, for one, runs only when its tests have passed; and so does a script's next step.
func (s *Session) failureBesides(e Execution) string {
	ranFirst := map[flake.Test]bool{}
	for _, r := range s.Planner.Results {
		ranFirst[runner.NameOf(r)] = r.Outcome != flake.Skipped
	}
	for _, r := range e.Results {
		switch test := runner.NameOf(r); {
		case r.RunError != 0 && r.HasFailure():
			return fmt.Sprintf("a %s error in %s", r.RunError, test)
		case r.Outcome.IsFailure() && !ranFirst[test]:
			return fmt.Sprintf("%s, which had not run before, failed", test)
		}
	}
	if e.Code != 0 && flake.Count(e.Results).Failed == 0 {
		return fmt.Sprintf("it exited with %d although no test failed", e.Code)
	}
	return ""
}

func (s *Session) notRerun(tests []flake.Test, cause error) {
	if cause != nil {
		s.NotRerun = append(s.NotRerun, tests...)
		s.Warn(fmt.Sprintf("could not rerun %s: %s", names(tests), cause))
	}
}

func names(tests []flake.Test) string {
	all := make([]string, len(tests))
	for i, test := range tests {
		all[i] = test.String()
	}
	return flake.Some(all, 3)
}

// alone runs each of the first few tests that still fail by itself, unless it has just run so. It records nothing.
func (s *Session) alone(ctx context.Context) error {
	const most = 10
	for _, test := range s.StillFailing[:min(most, len(s.StillFailing))] {
		only, err := s.plan([]flake.Test{test}, s.Planner.Only)
		again, _ := s.plan([]flake.Test{test}, s.Planner.WithPredecessors) // it has been planned before
		if err != nil || only[0].Whole || test == runner.NameOf(s.Planner.Results[0]) && len(s.Planner.Reports) == 1 ||
			len(again) > 0 && slices.Equal(only[0].Args, again[0].Args) && slices.Equal(only[0].Env, again[0].Env) {
			continue
		}
		s.Say(test.String() + " still fails, so running it alone")
		ran, err := s.run(ctx, only[0])
		if errors.Is(err, ErrInterrupted) {
			return err
		}
		if only[0].Outcome(test, nil, ran.Results) == flake.Passed {
			s.PassAlone = append(s.PassAlone, test)
		}
	}
	return nil
}
