package report

import (
	"context"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/rules"
	"github.com/inquest-ci/inquest/internal/service/evidence"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// build is what the gate made of a run as it first was, before anyone had a job run again.
type build struct {
	// red has the answers on what would have failed without the gate.
	red []flake.Answer
	// passed has those of its first attempts that the gate let pass, and blocked is whether it blocked any.
	passed  []flake.Answer
	blocked bool
	excuses []views.Excuse
}

// buildOf takes the answers on a whole run for those on its jobs, if no job asked. For a team, only its own failures make one red.
func (s *Survey) buildOf(answers []flake.Answer) (b build) {
	jobsAsked := slices.ContainsFunc(answers, func(a flake.Answer) bool { return a.Job != nil })
	seen := map[testInEnv]bool{}
	for _, a := range answers {
		if a.Job != nil && a.Job.Attempt > 1 {
			continue
		}
		if a.Pass {
			b.passed = append(b.passed, a)
		}
		if b.blocked = b.blocked || !a.Pass; a.Job == nil && jobsAsked {
			continue
		}
		own := filter(a.Failures, func(f flake.Failure) bool { return s.team.has(f.ID) })
		isRed := slices.ContainsFunc(own, func(f flake.Failure) bool { return f.Reason != flake.ReasonRecovered })
		if a.ExitCode != nil { // the gate's own rerun may be what recovered
			isRed = *a.ExitCode != 0 && (len(own) > 0 || !s.Focus.OnTeam())
		}
		if isRed {
			b.red = append(b.red, a)
		}
		for _, f := range own {
			if key := (testInEnv{f.ID, f.Env}); f.Decision == flake.Excused && !seen[key] {
				seen[key], b.excuses = true, append(b.excuses, views.Excuse{Test: f.Test, Run: a.Run, Env: f.Env, Reason: f.Reason})
			}
		}
	}
	return b
}

// provedWrong picks the excuses that had proved wrong by a viewpoint's last run, or by a ruling up to a time.
func provedWrong(ctx context.Context, v evidence.Viewpoint, excuses []views.Excuse, by time.Time) ([]views.Excuse, error) {
	var tests []store.Test
	wrong, seen := []views.Excuse{}, map[string]bool{}
	for _, e := range excuses {
		if !seen[e.ID] {
			found, err := v.TestWithID(ctx, e.ID)
			if err != nil {
				return nil, err
			}
			seen[e.ID], tests = true, append(tests, found...)
		}
	}
	if len(tests) == 0 || v.AsOf.IsZero() {
		return wrong, nil
	}
	w, err := v.Histories(ctx, tests, store.Outcomes)
	if err == nil {
		err = v.AddRulings(ctx, w.Histories, tests, by)
	}
	if err != nil {
		return nil, err
	}
	proved := map[string]map[rules.Cell]string{}
	for i, test := range tests {
		proved[test.ID] = rules.ProvedReal(w, &w.Histories[i], by)
	}
	for _, e := range excuses {
		if e.Wrong = proved[e.ID][rules.Cell{Run: e.Run, Env: e.Env}]; e.Wrong != "" {
			wrong = append(wrong, e)
		}
	}
	return wrong, nil
}

// reviewGate also reads the period before, whose last excuses can only prove wrong in this one.
func (s *Survey) reviewGate(ctx context.Context, r *views.TeamReview, start evidence.Viewpoint, now time.Time) error {
	runs, err := s.From.AnsweredRuns(ctx, r.From.Add(-r.Focus.Period()), r.Until)
	if err != nil {
		return err
	}
	var excuses []views.Excuse
	var passed []build
	for _, run := range runs {
		var b build
		if run.HasFailure {
			answers, err := s.From.Answers(ctx, run.ID)
			if err != nil {
				return err
			}
			b = s.buildOf(filter(answers, func(a flake.Answer) bool { return !a.Observed }))
		}
		if excuses = append(excuses, b.excuses...); !run.StartedAt.After(r.From) {
			continue
		}
		if r.Gate.Runs, r.Gate.Excuses = r.Gate.Runs+1, r.Gate.Excuses+len(b.excuses); len(b.red) > 0 && !b.blocked {
			passed = append(passed, b)
		}
	}

	if s.isPast {
		now = r.Until
	}
	wrong, err := provedWrong(ctx, s.From, excuses, now)
	if err != nil {
		return err
	}
	for _, b := range passed {
		if slices.ContainsFunc(wrong, func(e views.Excuse) bool { return e.Run == b.red[0].Run }) { // it should have been red
			continue
		}
		saved, ok, err := s.savedTime(ctx, b)
		if err != nil {
			return err
		} else if ok {
			r.Gate.Saved, r.Gate.SavedSeconds = r.Gate.Saved+1, r.Gate.SavedSeconds+int64(saved.Round(time.Second).Seconds())
		}
	}
	told, err := provedWrong(ctx, start, wrong, r.From)
	r.Gate.Wrong = filter(wrong, func(e views.Excuse) bool {
		return !slices.ContainsFunc(told, func(t views.Excuse) bool { return t.ID == e.ID && t.Run == e.Run && t.Env == e.Env })
	})
	return err
}

// savedTime is the test time of the jobs of a build that the gate let pass, less that of their reruns.
// A build was not saved if it had a real failure all the same: one that it inherited, or one in a job that did not ask.
func (s *Survey) savedTime(ctx context.Context, b build) (saved time.Duration, ok bool, err error) {
	if slices.ContainsFunc(b.passed, func(a flake.Answer) bool { return views.OutcomeOf(a) == views.RunInherited }) {
		return 0, false, nil
	}
	run, err := s.From.Run(ctx, b.red[0].Run)
	if err != nil {
		return 0, false, err
	}
	uploads, err := s.From.Uploads(ctx, run)
	if err != nil {
		return 0, false, err
	}
	rosters := s.From.Rosters(ctx, run)
	for _, u := range uploads {
		isRed := u.Attempt <= 1 && u.Rerun == 0 && (u.CutShort != "" || rosters.Failed(ctx, u) > 0)
		if isRed && !slices.ContainsFunc(b.passed, func(a flake.Answer) bool { return a.Job == nil || a.Upload == u.ID }) {
			return 0, false, rosters.Err()
		}
		wasSaved := slices.ContainsFunc(b.red, func(a flake.Answer) bool {
			if a.Job != nil {
				return a.Upload == u.ID || u.Rerun > 0 && *a.Job == u.Job
			}
			return isRed && slices.ContainsFunc(a.Failures, func(f flake.Failure) bool { return f.Env == u.Env && f.Component == u.Component && s.team.has(f.ID) })
		})
		if wasSaved && u.Rerun > 0 {
			saved -= rosters.TestTime(ctx, u)
		} else if wasSaved {
			saved += rosters.TestTime(ctx, u)
		}
	}
	return max(0, saved), true, rosters.Err()
}
