package triage

import (
	"context"
	"errors"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/secret"
)

// SaveRepair keeps the record of a repair that runs elsewhere. No verdict rests on it.
func (s *Service) SaveRepair(ctx context.Context, ref flake.ProjectRef, r flake.Repair) (flake.Repair, error) {
	if strings.ContainsRune(r.Suite+r.Name, 0) || r.Chosen < 0 || r.Chosen > len(r.Patches) {
		return r, flake.Errorf(flake.ErrInvalid, "the repair names a test with a NUL in it, or a patch that it does not have: send it as `inquest fix` does")
	}
	project, err := s.Store.EnsureProject(ctx, ref)
	if err := errors.Join(err, flake.CheckLabel("pull request", r.PullRequest)); err != nil {
		return r, err
	}
	r.UpdatedAt = s.Now().UTC()
	for i := range r.Patches {
		r.Patches[i].Diff = secret.MaskCredentials(r.Patches[i].Diff)
	}
	return project.SaveRepair(ctx, r)
}

// Repair returns one repair.
func (s *Service) Repair(ctx context.Context, ref flake.ProjectRef, id string) (flake.Repair, error) {
	project, err := s.Store.Project(ctx, ref)
	if err := errors.Join(err, flake.CheckLabel("id", id)); err != nil {
		return flake.Repair{}, err
	}
	return project.Repair(ctx, id)
}

// Repairs lists part of a project's repairs, newest first.
func (s *Service) Repairs(ctx context.Context, ref flake.ProjectRef, cursor string, limit int) (flake.Page[flake.Repair], error) {
	project, err := s.Store.Project(ctx, ref)
	if err != nil {
		return flake.Page[flake.Repair]{}, err
	}
	return project.Repairs(ctx, cursor, limit)
}
