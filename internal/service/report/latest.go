package report

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// basis adds the gate's word on the latest runs, since a verdict does not tell whether one failure blocks.
// That is not cached: a quarantine can end with no upload.
func (s *Survey) basis(ctx context.Context, now time.Time) (basis views.Basis, err error) {
	if basis = s.Basis; !s.isPast {
		basis.Latest, err = judgeLatest(ctx, s.From.Project, s.latest(), s.team, now)
	}
	return basis, err
}

// latestRuns are the runs that have the last word on a branch's tests.
type latestRuns struct {
	// ids are newest first, and start is when the first began.
	ids                  []string
	start                time.Time
	leftOut              bool
	topic, defaultBranch string
	// lastOfComponent is by run. FailingIn is as in a survey.
	lastOfComponent map[string]bool
	failingIn       map[string][]string
}

// latest picks the newest run, and a few earlier ones that it does not outdate: the last of each
// component, and those in which a flaky test last ran and failed.
func (s *Survey) latest() latestRuns {
	const most, week = 8, 7 * 24 * time.Hour
	v := s.From
	l := latestRuns{leftOut: len(v.BranchRuns) == 0, topic: v.Topic, defaultBranch: v.Trunk, lastOfComponent: map[string]bool{}, failingIn: s.failingIn}
	if l.leftOut && v.LatestRun != "" {
		l.ids = []string{v.LatestRun}
	}
	failing, components := map[string]bool{}, map[string]bool{}
	for _, f := range s.Findings {
		for _, run := range s.failingIn[f.ID] {
			failing[run] = failing[run] || f.Verdict == flake.Flaky // any other verdict shows by itself
		}
	}
	for _, run := range slices.Backward(v.BranchRuns) {
		l.start = cmp.Or(l.start, run.StartedAt)
		for _, name := range run.Components {
			if isOurs := s.team.components == nil || s.team.components[name]; isOurs && !components[name] && l.start.Sub(run.StartedAt) < week {
				l.lastOfComponent[run.ID], components[name] = true, true
			}
		}
		if len(l.ids) == 0 || (failing[run.ID] || l.lastOfComponent[run.ID]) && len(l.ids) < most {
			l.ids = append(l.ids, run.ID)
		}
	}
	return l
}

// judgeLatest tells of the newest of some runs that the gate blocks, or else of the newest. A later one
// in which no job got as far as a report comes first. It is nil if there is no run.
func judgeLatest(ctx context.Context, project store.Project, runs latestRuns, t team, now time.Time) (latest *views.LatestRun, err error) {
	const mostBlocking = 12
	unreported, err := project.UnreportedRuns(ctx)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(unreported, func(a flake.Answer) bool {
		return a.AnsweredAt.After(runs.start) && (flake.Run{Branch: a.Place.Branch, PullRequest: a.Place.PullRequest}).Topic(runs.defaultBranch) == runs.topic
	}); i >= 0 {
		latest = &views.LatestRun{ID: unreported[i].Run, Summary: unreported[i].Summary}
	}
	blocking := []views.BlockedFailure{}
	for i, id := range runs.ids {
		_, answer, err := judgeRun(ctx, project, id, now)
		if err != nil {
			return nil, err
		}
		stands := i == 0 || len(answer.Problems) > 0 && runs.lastOfComponent[id]
		for _, f := range answer.Failures {
			if f.Decision == flake.Excused || !t.has(f.ID) || i > 0 && !runs.hasLastWord(id, f.Test) {
				continue
			}
			if stands = true; len(blocking) < mostBlocking && !slices.ContainsFunc(blocking, func(other views.BlockedFailure) bool { return other.ID == f.ID }) {
				blocking = append(blocking, views.BlockedFailure{Run: id, Failure: f})
			}
		}
		if stands && (latest == nil || latest.Pass && !answer.Pass) {
			latest = &views.LatestRun{ID: id, Pass: answer.Pass, Summary: answer.Summary, LeftOut: runs.leftOut, Earlier: i > 0}
		}
	}
	if latest != nil {
		latest.Blocking = blocking
	}
	return latest, nil
}

// hasLastWord reports whether a test has not passed since it failed in a run.
func (l latestRuns) hasLastWord(run string, test flake.Test) bool {
	return slices.Contains(l.failingIn[test.ID], run)
}
