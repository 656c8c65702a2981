package investigate

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

// Dispatch is one round of the dispatcher. It queues an investigation for each
// red run that has had no upload for the quiet period, then tends every open
// investigation. It is safe to repeat, also from several processes, and one
// failure does not hold up the rest.
func (s *Service) Dispatch(ctx context.Context, quiet time.Duration) error {
	pending, err := s.Store.SettledRuns(ctx, s.Now().Add(-quiet))
	problems := []error{err}
	for _, run := range pending {
		if err := s.enqueue(ctx, run); err != nil {
			problems = append(problems, fmt.Errorf("queue run %s of %s: %w", run.Run, run.Project, err))
		}
	}

	open, err := s.Store.OpenInvestigations(ctx)
	problems = append(problems, err, s.putAllInHistory(ctx))
	for _, inv := range open {
		if _, err := s.tend(ctx, inv); err != nil {
			problems = append(problems, fmt.Errorf("tend %s: %w", inv.ID, err))
			if errors.Is(err, flake.ErrUnavailable) { // the rest would only wait for the same answer
				break
			}
		}
	}
	return errors.Join(problems...)
}

func (s *Service) enqueue(ctx context.Context, run store.PendingRun) error {
	project, err := s.Store.Project(ctx, run.ProjectRef)
	if err == nil {
		_, _, err = s.claim(ctx, project, store.Claim{Subject: investigation.Subject{Run: run.Run}, Covering: run.Upload, StartedBy: "dispatcher"})
	}
	if err != nil {
		return err
	}
	return s.Store.Dequeue(ctx, run)
}
