package triage

import (
	"context"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Alias carries a test's history over a rename, or undoes that.
func (s *Service) Alias(ctx context.Context, ref flake.ProjectRef, req flake.AliasRequest, actor string) (flake.AuditEntry, error) {
	act, err := s.act(actor, req.Reason)
	if err != nil {
		return flake.AuditEntry{}, err
	}
	snapshot, err := s.snapshot(ctx, ref)
	if err != nil {
		return flake.AuditEntry{}, err
	}
	old, err := findTest(ctx, snapshot, req.Old)
	if err != nil {
		return flake.AuditEntry{}, err
	}
	next, err := findTest(ctx, snapshot, req.New)
	switch {
	case err != nil:
		return flake.AuditEntry{}, err
	case req.Undo:
		return snapshot.Unalias(ctx, old, next, act)
	case old == next:
		return flake.AuditEntry{}, flake.Errorf(flake.ErrInvalid, "both names are %s: give each in full, once a report with the new one has been ingested", old)
	case old.RunError || next.RunError:
		return flake.AuditEntry{}, flake.Errorf(flake.ErrInvalid, "a build, collection or set-up error cannot be renamed: name two tests")
	}
	run, err := snapshot.RanTogether(ctx, old, next)
	if err == nil && run != "" {
		err = flake.Errorf(flake.ErrConflict, "one job of run %q has both %s and %s, so they are two tests: check the names", run, old, next)
	}
	if err != nil {
		return flake.AuditEntry{}, err
	}
	return snapshot.Alias(ctx, old, next, act)
}

// Exclude voids a bad run, or undoes that. Its results are kept.
func (s *Service) Exclude(ctx context.Context, ref flake.ProjectRef, req flake.ExclusionRequest, actor string) (flake.AuditEntry, error) {
	act, err := s.act(actor, req.Reason)
	if err != nil {
		return flake.AuditEntry{}, err
	}
	snapshot, err := s.snapshot(ctx, ref)
	if err != nil {
		return flake.AuditEntry{}, err
	}
	run, err := snapshot.Run(ctx, req.Run)
	if err != nil {
		return flake.AuditEntry{}, err
	}
	return snapshot.Exclude(ctx, run, !req.Undo, act)
}

// Audit lists a project's audit log, newest first.
func (s *Service) Audit(ctx context.Context, ref flake.ProjectRef, cursor string, limit int) (flake.Page[flake.AuditEntry], error) {
	project, err := s.Store.Project(ctx, ref)
	if err != nil {
		return flake.Page[flake.AuditEntry]{}, err
	}
	return project.Audit(ctx, cursor, limit)
}
