package rerun

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/repo/runner"
)

// Count is how a test did in some more runs.
type Count struct{ Runs, Failures int }

// Repeat runs tests again and again, as far as the budget allows, and records nothing. Each
// gets the fewest runs; one that has failed in those goes on to the most.
//
// They run by themselves, which is quickest. One that does not pass so may need the tests
// before it, and starts afresh with those.
func (s *Session) Repeat(ctx context.Context, tests []flake.Test, fewest, most int) (map[flake.Test]Count, error) {
	const triesAlone = 5
	counts, alone, withOthers := map[flake.Test]Count{}, slices.Clone(tests), []flake.Test(nil)
	s.Say(fmt.Sprintf("running %s %d times more", names(tests), fewest))
	for len(alone)+len(withOthers) > 0 {
		missed, err := s.count(ctx, counts, alone, s.Planner.Only)
		var unrunnable []flake.Test
		if err == nil {
			unrunnable, err = s.count(ctx, counts, withOthers, s.Planner.WithPredecessors)
		}
		if errors.Is(err, errNoTime) {
			for _, test := range alone { // it is not yet known to pass alone
				if c := counts[test]; c.Failures == c.Runs {
					counts[test] = Count{}
				}
			}
			return counts, nil
		} else if err != nil {
			return nil, err
		}
		if s.Planner.HasCommand() && len(unrunnable) > 0 && !s.whole {
			s.whole, unrunnable = true, nil
		}
		alone = slices.DeleteFunc(alone, func(test flake.Test) bool {
			if c := counts[test]; !slices.Contains(missed, test) && (c.Runs < triesAlone || c.Failures < c.Runs) {
				return false
			}
			if c := counts[test]; c.Failures == c.Runs {
				if counts[test] = (Count{}); c.Runs > 0 {
					s.Warn(fmt.Sprintf("%s failed %d times by itself, so it is run after the tests before it", test, c.Runs))
				}
			}
			withOthers = append(withOthers, test)
			return true
		})
		ended := func(test flake.Test) bool {
			c := counts[test]
			return c.Runs >= most || c.Runs >= fewest && c.Failures == 0 || slices.Contains(unrunnable, test)
		}
		alone, withOthers = slices.DeleteFunc(alone, ended), slices.DeleteFunc(withOthers, ended)
	}
	return counts, nil
}

// count runs some tests once, and returns those that did not run.
func (s *Session) count(ctx context.Context, counts map[flake.Test]Count, tests []flake.Test,
	choose func([]flake.Test) ([]runner.Rerun, error),
) (missed []flake.Test, _ error) {
	if len(tests) == 0 {
		return nil, nil
	}
	commands, err := s.plan(tests, choose)
	if err != nil {
		return slices.Clone(tests), nil
	}
	for _, command := range commands {
		ran, err := s.run(ctx, command)
		if errors.Is(err, ErrInterrupted) || errors.Is(err, errNoTime) {
			return nil, err
		}
		outcomes := map[flake.Test]flake.Result{}
		for _, r := range ran.Results {
			outcomes[runner.NameOf(r)] = r
		}
		for _, test := range command.Tests {
			switch r, c := outcomes[test], counts[test]; {
			case r.HasFailure(): // even if the runner's own retry has hidden it
				counts[test] = Count{c.Runs + 1, c.Failures + 1}
			case r.Outcome == flake.Passed:
				counts[test] = Count{c.Runs + 1, c.Failures}
			case c.Runs > c.Failures && (ran.Code != 0 || err != nil): // it has passed so before, and has now crashed
				counts[test] = Count{c.Runs + 1, c.Failures + 1}
			default:
				missed = append(missed, test)
			}
		}
	}
	return missed, nil
}
