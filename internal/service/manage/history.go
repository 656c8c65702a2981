package manage

import (
	"cmp"
	"context"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/audit"
)

// Alias carries a test's history over a rename, or undoes that.
func Alias(ctx context.Context, project store.Project, req audit.AliasRequest, note audit.Note) (audit.AuditEntry, error) {
	snapshot, err := project.Snapshot(ctx)
	if err := cmp.Or(note.Check(), err); err != nil {
		return audit.AuditEntry{}, err
	}
	old, err := snapshot.FindTest(ctx, req.Old)
	if err != nil {
		return audit.AuditEntry{}, err
	}
	next, err := snapshot.FindTest(ctx, req.New)
	switch {
	case err != nil:
		return audit.AuditEntry{}, err
	case req.Undo:
		return snapshot.Unalias(ctx, old, next, note)
	case old == next:
		return audit.AuditEntry{}, flake.Errorf(flake.ErrInvalid, "both names are %s: give each in full, once a report with the new one has been ingested", old)
	case old.RunError || next.RunError:
		return audit.AuditEntry{}, flake.Errorf(flake.ErrInvalid, "a build, collection or set-up error cannot be renamed: name two tests")
	}
	run, err := snapshot.RanTogether(ctx, old, next)
	if err == nil && run != "" {
		err = flake.Errorf(flake.ErrConflict, "one job of run %q has both %s and %s, so they are two tests: check the names", run, old, next)
	}
	if err != nil {
		return audit.AuditEntry{}, err
	}
	return snapshot.Alias(ctx, old, next, note)
}

// Exclude voids a bad run, or undoes that. Its results are kept.
func Exclude(ctx context.Context, project store.Project, req audit.ExclusionRequest, note audit.Note) (audit.AuditEntry, error) {
	snapshot, err := project.Snapshot(ctx)
	if err := cmp.Or(note.Check(), err); err != nil {
		return audit.AuditEntry{}, err
	}
	run, err := snapshot.Run(ctx, req.Run)
	if err != nil {
		return audit.AuditEntry{}, err
	}
	return snapshot.Exclude(ctx, run, !req.Undo, note)
}
