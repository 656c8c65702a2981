package report

import (
	"context"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/service/evidence"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// cachedAttention is what Attention takes from a survey. It is small, so that a list of many projects can have each one's.
type cachedAttention struct {
	views.Attention
	mark   store.Mark
	latest latestRuns
	// Blocked was found after this answer of the gate, and at this time.
	answer   int64
	judgedAt time.Time
}

// Attention says in a few figures why a project may need a person.
func (s Surveys) Attention(ctx context.Context, project store.Project, now time.Time) (views.Attention, error) {
	mark, err := project.Mark(ctx)
	if err != nil {
		return views.Attention{}, err
	}
	held, ok := s.attention.Get(project.ProjectRef)
	if !ok || held.mark != mark {
		sv, err := s.Of(ctx, project, evidence.View{})
		if err != nil {
			return views.Attention{}, err
		}
		held = cachedAttention{mark: mark, latest: sv.latest()}
		held.AsOf, held.OverBudget = sv.AsOf, sv.Health != nil && sv.Health.OverBudget(sv.Health.Budget)
		for _, f := range filter(sv.Findings, flake.Finding.NeedsAttention) {
			if f.Verdict.IsBreak() {
				held.Breaks++
			} else if f.Verdict == flake.Flaky {
				held.Flaky++
			}
		}
	}
	answer, err := project.LastAnswer(ctx)
	if err != nil {
		return views.Attention{}, err
	}
	const trusted = 5 * time.Minute // a quarantine can run out with no other change
	if answer != held.answer || now.Sub(held.judgedAt) >= trusted {
		latest, err := judgeLatest(ctx, project, held.latest, team{}, now)
		if err != nil {
			return views.Attention{}, err
		}
		if held.Blocked, held.answer, held.judgedAt = "", answer, now; latest != nil && !latest.Pass {
			held.Blocked = latest.ID
		}
	}
	s.attention.Add(project.ProjectRef, held)
	return held.Attention, nil
}
