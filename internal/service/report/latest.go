package report

import (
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
	clipBlocking(basis.Latest)
	return basis, err
}

func clipBlocking(latest *views.LatestRun) {
	const most = 12
	if latest != nil {
		latest.Blocking = latest.Blocking[:min(most, len(latest.Blocking))]
	}
}

// latestRuns are the runs that have the last word on a branch's tests.
type latestRuns struct {
	// ids are newest first. Starts has, by component, when its last run began.
	ids                  []string
	starts               map[string]time.Time
	leftOut              bool
	topic, defaultBranch string
	// lastOfComponent is by run. FailingIn is as in a survey.
	lastOfComponent map[string]bool
	failingIn       map[string][]string
}

// latest picks the newest run, and the earlier ones that it does not outdate: those in which a flaky test
// last ran and failed, and the last of each component that has run within a week of it.
func (s *Survey) latest() latestRuns {
	const mostOfEachKind, week = 25, 7 * 24 * time.Hour
	v := s.From
	l := latestRuns{leftOut: len(v.BranchRuns) == 0, topic: v.Topic, defaultBranch: v.Trunk, starts: map[string]time.Time{}, lastOfComponent: map[string]bool{}, failingIn: s.failingIn}
	if l.leftOut && v.LatestRun != "" {
		l.ids = []string{v.LatestRun}
	}
	failing, taken := map[string]bool{}, 0
	for _, f := range s.Findings {
		for _, run := range s.failingIn[f.ID] {
			failing[run] = failing[run] || f.Verdict == flake.Flaky // any other verdict shows by itself
		}
	}
	for _, run := range slices.Backward(v.BranchRuns) {
		if run.IsHunt() {
			continue
		}
		for _, name := range run.Components {
			if _, seen := l.starts[name]; !seen {
				isRecent := v.BranchRuns[len(v.BranchRuns)-1].StartedAt.Sub(run.StartedAt) < week
				if l.starts[name] = run.StartedAt; isRecent && s.team.hasComponent(name) && len(l.lastOfComponent) < mostOfEachKind {
					l.lastOfComponent[run.ID] = true
				}
			}
		}
		if failing[run.ID] {
			taken++
		}
		if len(l.ids) == 0 || l.lastOfComponent[run.ID] || failing[run.ID] && taken <= mostOfEachKind {
			l.ids = append(l.ids, run.ID)
		}
	}
	return l
}

// judgeLatest tells of the newest of some runs that the gate blocks, or else of the newest. One in which no
// job got as far as a report comes first, until its component has run again. It is nil if there is no run.
func judgeLatest(ctx context.Context, project store.Project, runs latestRuns, t team, now time.Time) (latest *views.LatestRun, err error) {
	unreported, err := project.UnreportedRuns(ctx)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(unreported, func(a flake.Answer) bool {
		return len(runs.ids) == 0 && runs.topic == "" || a.AnsweredAt.After(runs.starts[a.Job.Component]) && t.hasComponent(a.Job.Component) && a.Place.IsOn(runs.topic, runs.defaultBranch)
	}); i >= 0 {
		latest = &views.LatestRun{ID: unreported[i].Run, Summary: unreported[i].Summary, Incomplete: true}
	}
	blocking, named := []views.BlockedFailure{}, map[string]bool{}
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
			if stands = true; !named[f.ID] {
				blocking, named[f.ID] = append(blocking, views.BlockedFailure{Run: id, Failure: f}), true
			}
		}
		if stands && (latest == nil || latest.Pass && !answer.Pass) {
			latest = &views.LatestRun{ID: id, Pass: answer.Pass, Summary: answer.Summary, LeftOut: runs.leftOut, Earlier: i > 0, Incomplete: len(answer.Problems) > 0}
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
