package activities

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/sdk/activity"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/bisect"
	"github.com/inquest-ci/inquest/internal/logic/secret"
	"github.com/inquest-ci/inquest/internal/repo/bisection"
	"github.com/inquest-ci/inquest/internal/repo/checkout"
	"github.com/inquest-ci/inquest/starter"
)

// searcher is the lab of one search, and what it has found out about the test.
type searcher struct {
	bisection.Lab
	commits  []flake.Commit
	canAlone bool
}

// Search runs the test a few times, each on the commit that tells the most, and says what that shows.
func (a *Repair) Search(ctx context.Context, s Search) (Search, error) {
	a.mu.Lock() // an attempt that has timed out may still be ending
	defer a.mu.Unlock()
	l, err := a.searcherOf(ctx, &s)
	if err == nil {
		err = l.step(ctx, &s, a.Say)
	}
	if none, ok := errors.AsType[*bisection.NoResult](err); ok {
		a.Say(secret.Mask(none.Output))
		s.Outcome, err = string(flake.CannotRun), nil
		s.Summary = fmt.Sprintf("The test gives no result on the bad commit %s: %s.", flake.ShortCommit(s.Bad), none.Why)
	}
	if err != nil {
		a.searchers.Delete(s.Workspace)
	} else if s.Outcome == "" {
		a.Say(s.Summary)
	}
	return s, classify(ctx, err)
}

func (a *Repair) searcherOf(ctx context.Context, s *Search) (l *searcher, err error) {
	if kept, ok := a.searchers.Load(s.Workspace); ok {
		return kept.(*searcher), nil
	}
	l = &searcher{Lab: bisection.Lab{
		Commands: a.Commands, Checkout: a.Checkout, Workspace: checkout.Workspace(s.Workspace),
		Expect: func(ctx context.Context, step time.Duration) { activity.RecordHeartbeat(ctx, step) },
	}}
	if err := l.Workspace.Check(); err != nil {
		return nil, err
	}
	if l.commits, err = a.Checkout.Range(ctx, s.Good, s.Bad, mostCommits); err != nil {
		return nil, err
	}
	for i, c := range l.commits {
		l.commits[i].Subject = secret.MaskCredentials(c.Subject)
	}
	if l.canAlone, err = l.Find(ctx, s.Good, s.Bad, s.Known, s.Request.Test); err != nil {
		return nil, err
	}
	if found := l.Found(); found.Suite != s.Known.Suite || found.Name != s.Known.Name {
		s.Known = found
	}
	s.Test = flake.Clip(s.Known.String(), 300)
	a.searchers.Store(s.Workspace, l)
	return l, nil
}

func (l *searcher) step(ctx context.Context, s *Search, say func(string)) error {
	const longest, runsInStep = 20 * time.Second, 25
	runs := l.restore(s.Runs)
	limits := bisect.Limits{Runs: s.Request.MaxRuns, Passes: 60}
	if s.Alone = l.canAlone && !s.Whole; s.Whole {
		limits.Passes = 10
	}
	next, outcome := tally(runs).Step(limits)
	for began, n := time.Now(), 0; outcome == "" && n < runsInStep && time.Since(began) < longest; n++ {
		printed, err := l.try(ctx, &runs[next], s.Alone)
		if err != nil {
			return err
		} else if printed != "" && next == len(runs)-1 {
			say(secret.Mask(printed))
		}
		next, outcome = tally(runs).Step(limits)
	}
	if outcome == flake.NeverFailed && s.Alone {
		s.Whole, s.Runs, s.Summary = true, nil, "The test does not fail by itself, so it is now run with the others."
		return nil
	}
	l.report(s, runs, outcome)
	return nil
}

// try adds one run to a commit's. One that gives no result twice in a row is not run again, and what it
// printed is returned. If it gives results before and after one with none, the test has crashed.
func (l *searcher) try(ctx context.Context, c *starter.CommitRuns, alone bool) (printed string, _ error) {
	failure, err := l.Run(ctx, c.Commit, alone)
	if first, ok := errors.AsType[*bisection.NoResult](err); ok {
		failure, err = l.Run(ctx, c.Commit, alone)
		if second, ok := errors.AsType[*bisection.NoResult](err); ok {
			c.Skipped = second.Why
			return second.Output, nil
		} else if c.Runs > 0 && !errors.Is(first, bisection.ErrSkipped) {
			failure = cmp.Or(failure, "crash")
		}
	}
	if c.Runs++; failure != "" {
		if c.Errors == nil {
			c.Errors = map[string]int{}
		}
		c.Errors[failure]++
	}
	return "", err
}

// restore returns the runs of every commit, from those of the ones that have been tried.
func (l *searcher) restore(tried []starter.CommitRuns) []starter.CommitRuns {
	byCommit, all := map[string]starter.CommitRuns{}, make([]starter.CommitRuns, len(l.commits))
	for _, r := range tried {
		byCommit[r.Commit] = r
	}
	for i, c := range l.commits {
		all[i] = byCommit[c.ID]
		all[i].Commit, all[i].Subject = c.ID, flake.Clip(c.Subject, 100)
	}
	return all
}

func tally(runs []starter.CommitRuns) bisect.Search {
	tallies := make(bisect.Search, len(runs))
	for i, r := range runs {
		tallies[i] = bisect.Count(r.Runs, r.Errors, runs[len(runs)-1].Errors)
		tallies[i].Unrunnable = r.Skipped != ""
	}
	return tallies
}

func (l *searcher) report(s *Search, runs []starter.CommitRuns, outcome flake.BisectOutcome) {
	tallies := tally(runs)
	s.Outcome, s.Summary, s.Runs = string(outcome), tallies.Summary(outcome, l.commits), nil
	for i, t := range tallies {
		if runs[i].Failures, runs[i].OtherFailures = t.Failures, t.Others; t != (bisect.Tally{}) {
			s.Runs = append(s.Runs, runs[i])
		}
	}
	switch b := tallies.Believe(); outcome {
	case flake.CulpritFound:
		s.Culprit, s.Blamed, s.Chance = l.commits[b.Last].ID, &l.commits[b.Last], b.Chance
	case flake.SeveralSuspects:
		for _, c := range l.commits[b.First : b.Last+1] {
			s.Suspects, s.Chance = append(s.Suspects, c.ID), b.Chance
		}
	default:
	}
}
