package activities

import (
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

// searcher is the lab of the search that ran last, and what it has found out about the test.
type searcher struct {
	bisection.Lab
	commits  []flake.Commit
	canAlone bool
}

// Search runs the test a few times, each on the commit that tells the most, and says what that shows.
func (a *Repair) Search(ctx context.Context, s Search) (Search, error) {
	a.mu.Lock() // an attempt that has timed out may still be ending
	defer a.mu.Unlock()
	err := a.openSearcher(ctx, &s)
	if err == nil {
		err = a.searcher.step(ctx, &s, a.Say)
	}
	if none, ok := errors.AsType[*bisection.NoResult](err); ok {
		a.Say(secret.Mask(none.Output))
		s.Outcome, err = string(flake.CannotRun), nil
		s.Summary = fmt.Sprintf("The test gives no result on the bad commit %s: %s. Check its name, and that the command writes a report inside the checkout.", flake.ShortCommit(s.Bad), none.Why)
	}
	if err != nil {
		a.searcher = nil
	} else if s.Outcome == "" {
		a.Say(s.Summary)
	}
	return s, classify(ctx, err)
}

func (a *Repair) openSearcher(ctx context.Context, s *Search) (err error) {
	if a.searcher != nil && string(a.searcher.Workspace) == s.Workspace {
		return nil
	}
	a.searcher = &searcher{Lab: bisection.Lab{
		Commands: a.Commands, Checkout: a.Checkout, Workspace: checkout.Workspace(s.Workspace),
		Expect: func(ctx context.Context, step time.Duration) { activity.RecordHeartbeat(ctx, step) },
	}}
	if err := a.searcher.Workspace.Check(); err != nil {
		return err
	}
	if a.searcher.commits, err = a.Checkout.Range(ctx, s.Good, s.Bad, mostCommits); err != nil {
		return err
	}
	for i, c := range a.searcher.commits {
		a.searcher.commits[i].Subject = secret.MaskCredentials(c.Subject)
	}
	a.searcher.canAlone, err = a.searcher.Find(ctx, s.Bad, s.Known, s.Request.Test)
	if found := a.searcher.Found(); err == nil && (found.Suite != s.Known.Suite || found.Name != s.Known.Name) {
		s.Known = found
	}
	s.Test = flake.Clip(s.Known.String(), 300)
	return err
}

func (l *searcher) step(ctx context.Context, s *Search, say func(string)) error {
	const longest, runsInStep = 20 * time.Second, 25
	tallies, skipped := l.restore(s.Runs)
	limits := bisect.Limits{Runs: s.Request.MaxRuns, Passes: 60}
	if s.Alone = l.canAlone && !s.Whole; s.Whole {
		limits.Passes = 10
	}
	next, outcome := tallies.Step(limits)
	for began, runs := time.Now(), 0; outcome == "" && runs < runsInStep && time.Since(began) < longest; runs++ {
		none, err := l.try(ctx, &tallies[next], l.commits[next].ID, s.Alone)
		if err != nil {
			return err
		}
		if none != nil {
			if skipped[next] = none.Why; next == 0 || next == len(tallies)-1 {
				say(secret.Mask(none.Output))
			}
		}
		next, outcome = tallies.Step(limits)
	}
	if outcome == flake.NeverFailed && s.Alone {
		s.Whole, s.Runs, s.Summary = true, nil, "The test does not fail by itself, so it is now run with the others."
		return nil
	}
	l.report(s, tallies, skipped, outcome)
	return nil
}

// try adds one run to a commit's tally. A commit that has given no result gets a second chance, and is then
// skipped. On one that has given some, a run with none has crashed.
func (l *searcher) try(ctx context.Context, t *bisect.Tally, commit string, alone bool) (*bisection.NoResult, error) {
	failed, err := l.Fails(ctx, commit, alone)
	_, isNone := errors.AsType[*bisection.NoResult](err)
	if isNone && t.Runs == 0 {
		failed, err = l.Fails(ctx, commit, alone)
		if none, ok := errors.AsType[*bisection.NoResult](err); ok {
			t.Unrunnable = true
			return none, nil
		}
	} else if isNone {
		failed, err = true, nil
	}
	if t.Runs++; failed {
		t.Failures++
	}
	return nil, err
}

func (l *searcher) restore(runs []starter.CommitRuns) (tallies bisect.Search, skipped map[int]string) {
	byCommit := map[string]starter.CommitRuns{}
	for _, r := range runs {
		byCommit[r.Commit] = r
	}
	tallies, skipped = make(bisect.Search, len(l.commits)), map[int]string{}
	for i, c := range l.commits {
		if r, ok := byCommit[c.ID]; ok {
			tallies[i], skipped[i] = bisect.Tally{Runs: r.Runs, Failures: r.Failures, Unrunnable: r.Skipped != ""}, r.Skipped
		}
	}
	return tallies, skipped
}

func (l *searcher) report(s *Search, tallies bisect.Search, skipped map[int]string, outcome flake.BisectOutcome) {
	s.Outcome, s.Summary, s.Runs = string(outcome), tallies.Summary(outcome, l.commits), nil
	for i, t := range tallies {
		if t != (bisect.Tally{}) {
			s.Runs = append(s.Runs, starter.CommitRuns{Commit: l.commits[i].ID, Subject: flake.Clip(l.commits[i].Subject, 100), Runs: t.Runs, Failures: t.Failures, Skipped: skipped[i]})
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
