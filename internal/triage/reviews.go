package triage

import (
	"context"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Reviews lists part of those that wait, or of those that have ended, newest first.
func (s *Service) Reviews(ctx context.Context, ref flake.ProjectRef, waiting bool, cursor string, limit int) (flake.Page[flake.Review], error) {
	project, err := s.Store.Project(ctx, ref)
	if err != nil {
		return flake.Page[flake.Review]{}, err
	}
	return project.Reviews(ctx, waiting, cursor, limit)
}

// Rule approves or dismisses a review. For a repair, that is only recorded.
func (s *Service) Rule(ctx context.Context, ref flake.ProjectRef, id int64, req flake.RulingRequest, by flake.Caller) (flake.Review, error) {
	if by.Agent {
		return flake.Review{}, flake.Errorf(flake.ErrForbidden, "a review is for a person, and %s is an agent: ask the person", by.Name)
	}
	act, err := s.act(by.Name, req.Reason)
	if err != nil {
		return flake.Review{}, err
	}
	project, err := s.Store.Project(ctx, ref)
	if err != nil {
		return flake.Review{}, err
	}
	return project.Rule(ctx, id, flake.Ruling{Approved: req.Approved, Act: act})
}
