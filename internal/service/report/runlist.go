package report

import (
	"context"
	"slices"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/rules"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// Runs lists runs with their outcomes. It keeps those, as judging a run of a wide matrix takes a while.
type Runs struct {
	outcomes *lru.Cache[runKey, cachedOutcome]
}

type runKey struct {
	flake.ProjectRef
	run string
}

type cachedOutcome struct {
	outcome  views.RunOutcome
	answered *bool
	// What it rests on. An hour bounds how long it outlasts a quarantine or a ruling that has run out.
	through, revision int64
	unended           int
	judgedAt          time.Time
}

// NewRuns returns an empty cache.
func NewRuns() Runs { return Runs{newCache[runKey, cachedOutcome](50_000)} }

// List lists part of a project's runs, newest first. If the query has an outcome, it judges them for a second or
// two, and says if it has not got to the end of the page. Asking again goes on from there.
func (r Runs) List(ctx context.Context, project store.Project, q views.RunQuery, cursor string, limit int, now time.Time) (list views.PageListedRun, err error) {
	if q.Outcome == "" {
		list.Page, err = project.ListRuns(ctx, q, cursor, limit)
		return list, err
	}
	j := runJudge{Runs: r, now: now, timeLeft: 1500 * time.Millisecond, earliest: map[int64]time.Time{}}
	if j.Snapshot, err = project.Snapshot(ctx); err != nil {
		return list, err
	}
	if cursor == "" && !q.Red && q.Search == "" && (q.Outcome == views.AnyOutcome || q.Outcome == views.RunBlocked) {
		const few = 10
		if list.Unreported, err = project.UnreportedRuns(ctx); err != nil {
			return list, err
		}
		list.Unreported = filter(list.Unreported, func(a flake.Answer) bool {
			return parseWords(q.Words).in(a.Run, a.Place.Branch, "#"+a.Place.PullRequest)
		})
		list.Unreported = list.Unreported[:min(few, len(list.Unreported))]
	}
	q.Red = q.Red || q.Outcome == views.RunExcused || q.Outcome == views.RunInherited
	const mostRuns = 2000 // that one page of a filtered list is picked from
	seen := 0
	for list.Items = []views.ListedRun{}; ; {
		page, err := project.ListRuns(ctx, q, cursor, limit)
		if err != nil {
			return list, err
		}
		for _, run := range page.Items {
			if seen++; len(list.Items) == limit || seen > mostRuns {
				list.NextCursor = cursor
				return list, nil
			}
			if err := j.judge(ctx, &run); err != nil {
				return list, err
			}
			if list.Unjudged = list.Unjudged || run.Outcome == ""; list.Unjudged && q.Outcome != views.AnyOutcome {
				list.NextCursor = cursor
				return list, nil
			}
			if cursor = run.Cursor; q.Outcome == views.AnyOutcome || q.Outcome == run.Outcome {
				list.Items = append(list.Items, run)
			}
		}
		if page.NextCursor == "" {
			return list, nil
		}
	}
}

// runJudge judges runs for one request.
type runJudge struct {
	Runs
	store.Snapshot
	now      time.Time
	timeLeft time.Duration
	// earliest has, by an upload's id, the start of the oldest run that has had one since.
	earliest map[int64]time.Time
}

// judge leaves a run as it is, if its outcome is not known and the time is up.
func (j *runJudge) judge(ctx context.Context, run *views.ListedRun) (err error) {
	key, fresh := runKey{j.ProjectRef, run.ID}, cachedOutcome{through: j.Through, judgedAt: j.now}
	if fresh.revision, err = j.Revision(ctx, run.ID); err != nil {
		return err
	}
	unended, _, err := j.Unended(ctx, run.ID)
	if fresh.unended = len(unended); err != nil {
		return err
	}
	if held, ok := j.outcomes.Get(key); ok && held.revision == fresh.revision && held.unended == fresh.unended && j.now.Sub(held.judgedAt) < time.Hour {
		if _, ok := j.earliest[held.through]; !ok {
			if j.earliest[held.through], err = j.OldestSince(ctx, held.through); err != nil {
				return err
			}
		}
		if j.earliest[held.through].After(run.StartedAt) { // later runs change no decision
			run.Outcome, run.Answered = held.outcome, held.answered
			return nil
		}
	}
	if j.timeLeft <= 0 {
		return nil
	}
	began := time.Now()
	in, answer, err := judgeRun(ctx, j.Project, run.ID, j.now)
	if err != nil {
		return err
	}
	fresh.outcome, j.timeLeft = views.OutcomeOf(answer), j.timeLeft-time.Since(began)
	if fresh.answered, err = passedAtTheTime(ctx, j.Project, in.GateInput); err == nil {
		run.Outcome, run.Answered = fresh.outcome, fresh.answered
		j.outcomes.Add(key, fresh)
	}
	return err
}

// passedAtTheTime reports whether the gate's last word on each job of a run, and on the whole, was a pass. It is nil if there was none.
func passedAtTheTime(ctx context.Context, project store.Project, in rules.GateInput) (*bool, error) {
	answers, err := project.Answers(ctx, in.Run)
	standing := slices.Clone(in.JobAnswers)
	if len(answers) > 0 && answers[len(answers)-1].Job == nil {
		standing = append(standing, answers[len(answers)-1])
	}
	if len(standing) == 0 {
		return nil, err
	}
	return new(!slices.ContainsFunc(standing, func(a flake.Answer) bool { return !a.Pass })), err
}
