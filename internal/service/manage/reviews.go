package manage

import (
	"context"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/action"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/access"
	"github.com/inquest-ci/inquest/internal/wire/audit"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// Reviews lists part of those that wait, or of those that have ended with how far their writes have got.
func Reviews(ctx context.Context, project store.Project, waiting bool, cursor string, limit int) (views.Page[audit.Review], error) {
	page, err := project.Reviews(ctx, waiting, cursor, limit)
	if err != nil || waiting {
		return page, err
	}
	tickets, err := project.Tickets(ctx)
	permits := map[int64]*action.Permit{}
	for i := range tickets {
		for _, w := range action.TicketWrites() {
			permits[tickets[i].Permit(w).Review] = tickets[i].Permit(w)
		}
	}
	for i, r := range page.Items {
		if permit := permits[r.ID]; permit != nil && r.Ruling.Approved {
			page.Items[i].Unwritten, page.Items[i].Error = permit.State == action.Held || permit.State == action.Due, permit.Error
		}
	}
	return page, err
}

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
