package report

import (
	"cmp"
	"context"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/rules"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// observation sums up the answers that no job acted on, of the runs in the survey's window.
// It is nil if there are none.
func (s *Survey) observation(ctx context.Context) (*views.Observation, error) {
	const mostAnswers = 5000
	answers, err := s.From.ObservedAnswers(ctx, mostAnswers)
	if err != nil || len(answers) == 0 {
		return nil, err
	}
	start, err := s.From.WindowStart(ctx, s.From.AsOf)
	if err != nil {
		return nil, err
	}
	runs, err := s.From.Runs(ctx, start, s.From.AsOf)
	if err != nil {
		return nil, err
	}
	byRun := map[string][]flake.Answer{}
	for _, a := range answers {
		byRun[a.Run] = append(byRun[a.Run], a)
	}
	o, excuses := &views.Observation{Wrong: []views.Excuse{}}, []views.Excuse(nil)
	for _, run := range runs {
		if answers := byRun[run.ID]; len(answers) > 0 {
			o.Since, excuses = cmp.Or(o.Since, run.StartedAt), append(excuses, countRun(o, answers)...)
		}
	}
	if o.Runs == 0 {
		return nil, nil
	}
	o.Excuses = len(excuses)
	return o, s.addWrong(ctx, o, excuses)
}

// countRun counts a run as it first was, before anyone had a job run again, and returns its excuses.
func countRun(o *views.Observation, answers []flake.Answer) (excuses []views.Excuse) {
	red, blocked := false, false
	for _, a := range answers {
		if a.Job != nil && a.Job.Attempt > 1 {
			continue
		}
		blocked, red = blocked || !a.Pass, red || a.ExitCode != nil && *a.ExitCode != 0
		for _, f := range a.Failures {
			red = red || a.ExitCode == nil && a.Job != nil && f.Reason != flake.ReasonRecovered
			if f.Decision == flake.Excused && a.Job != nil {
				excuses = append(excuses, views.Excuse{Test: f.Test, Run: a.Run, Env: f.Env, Reason: f.Reason})
			}
		}
	}
	switch o.Runs++; {
	case red && !blocked:
		o.RedRuns, o.Saved = o.RedRuns+1, o.Saved+1
	case red:
		o.RedRuns++
	case blocked:
		o.Caught++
	}
	return excuses
}

func (s *Survey) addWrong(ctx context.Context, o *views.Observation, excuses []views.Excuse) error {
	var tests []store.Test
	places := map[string]int{}
	for _, e := range excuses {
		if _, ok := places[e.ID]; !ok {
			found, err := s.From.TestWithID(ctx, e.ID)
			if err != nil {
				return err
			}
			if places[e.ID] = -1; len(found) > 0 {
				places[e.ID], tests = len(tests), append(tests, found[0])
			}
		}
	}
	w, err := s.From.Histories(ctx, tests, store.Outcomes)
	if err == nil {
		o.Wrong = filter(excuses, func(e views.Excuse) bool {
			return places[e.ID] >= 0 && rules.Lasted(w, &w.Histories[places[e.ID]], e.Run, e.Env)
		})
	}
	return err
}
