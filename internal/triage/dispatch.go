package triage

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/store"
)

// Dispatch is one round of the dispatcher. It queues an investigation for each
// red run that has had no upload for the quiet period, then tends every open
// investigation. It is safe to repeat, also from several processes, and one
// failure does not hold up the rest.
func (s *Service) Dispatch(ctx context.Context, quiet time.Duration) error {
	wishes, err := s.Store.SettledWishes(ctx, s.Now().Add(-quiet))
	problems := []error{err}
	for _, wish := range wishes {
		_, _, err := s.claim(ctx, wish.ProjectRef, store.Claim{Subject: flake.Subject{Run: wish.Run}, Covering: wish.Upload, StartedBy: "dispatcher"})
		if err == nil {
			err = s.Store.Grant(ctx, wish)
		}
		if err != nil {
			problems = append(problems, fmt.Errorf("queue run %s of %s: %w", wish.Run, wish.Project, err))
		}
	}

	open, err := s.Store.OpenInvestigations(ctx)
	problems = append(problems, err)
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
