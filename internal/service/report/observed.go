package report

import (
	"cmp"
	"context"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// observation sums up the answers that no job acted on, of the runs in the survey's window.
// It is nil if there are none.
func (s *Survey) observation(ctx context.Context, now time.Time) (*views.Observation, error) {
	const mostAnswers = 5000
	answers, err := s.From.ObservedAnswers(ctx, mostAnswers)
	if err != nil || len(answers) == 0 {
		return nil, err
	}
	runs, err := s.From.Runs(ctx, s.From.Start, s.From.AsOf)
	if err != nil {
		return nil, err
	}
	byRun := map[string][]flake.Answer{}
	for _, a := range answers {
		byRun[a.Run] = append(byRun[a.Run], a)
	}
	o, excuses := &views.Observation{Wrong: []views.Excuse{}}, []views.Excuse(nil)
	for _, run := range runs {
		if len(byRun[run.ID]) == 0 || s.Focus.Days > 0 && !run.StartedAt.After(s.until.Add(-s.Focus.Period())) {
			continue
		}
		b := s.buildOf(byRun[run.ID])
		o.Since, excuses = cmp.Or(o.Since, run.StartedAt), append(excuses, b.excuses...)
		switch o.Runs++; {
		case len(b.red) > 0 && !b.blocked:
			o.RedRuns, o.Saved = o.RedRuns+1, o.Saved+1
		case len(b.red) > 0:
			o.RedRuns++
		case b.blocked && !s.Focus.OnTeam():
			o.Caught++
		}
	}
	if o.Runs == 0 {
		return nil, nil
	}
	o.Excuses = len(excuses)
	o.Wrong, err = provedWrong(ctx, s.From, excuses, now)
	return o, err
}
