package manage

import (
	"context"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/access"
	"github.com/inquest-ci/inquest/internal/wire/audit"
)

// Rule approves or dismisses a review. For a repair, that is only recorded.
func Rule(ctx context.Context, project store.Project, id int64, approved bool, by access.Caller, note audit.Note) (audit.Review, error) {
	if by.Agent {
		return audit.Review{}, flake.Errorf(flake.ErrForbidden, "a review is for a person, and %s is an agent: ask the person", by.Name)
	}
	if err := note.Check(); err != nil {
		return audit.Review{}, err
	}
	return project.Rule(ctx, id, audit.Ruling{Approved: approved, Note: note})
}
