package store

import (
	"bytes"
	"context"
	"encoding/json"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/action"
	"github.com/inquest-ci/inquest/internal/wire/audit"
)

// Planner brings tickets up to date, given the rulings on the reviews that hold them. It
// returns them in the same order, with any new ones last.
type Planner func(tickets []action.Ticket, approved map[int64]bool) []action.Ticket

// PreviewTickets is PlanTickets, but stores nothing.
func (s Snapshot) PreviewTickets(ctx context.Context, plan Planner) ([]action.Ticket, error) {
	tickets, approved, err := s.ticketsAndRulings(ctx, s.store.db)
	return plan(tickets, approved), err
}

// PlanTickets stores what a planner makes of the tickets, and keeps the review queue in
// step with their permits. It does nothing if they have been planned from a later snapshot.
func (s Snapshot) PlanTickets(ctx context.Context, now time.Time, plan Planner) (planned []action.Ticket, err error) {
	err = s.write(ctx, "plan the tickets", func(t *tx) error {
		current, err := changed(t.ExecContext(ctx, `UPDATE destinations SET planned_upload = $2 WHERE project_id = $1 AND planned_upload <= $2`, s.id, s.Through))
		if !current {
			return err
		}
		old, approved, err := s.ticketsAndRulings(ctx, t)
		if err != nil {
			return err
		}
		planned = plan(old, approved)
		old = append(old, make([]action.Ticket, len(planned)-len(old))...)
		for i := range planned {
			if err := s.followPermits(ctx, t, &old[i], &planned[i], approved, now); err != nil {
				return err
			}
			if err := t.saveTicket(ctx, old[i], &planned[i]); err != nil {
				return err
			}
		}
		return nil
	})
	return planned, err
}

func (p Project) ticketsAndRulings(ctx context.Context, q querier) ([]action.Ticket, map[int64]bool, error) {
	tickets, err := p.tickets(ctx, q, `TRUE`)
	held, approved := []int64{0}, map[int64]bool{}
	for i := range tickets {
		for _, w := range action.TicketWrites() {
			if permit := tickets[i].Permit(w); permit.State == action.Held {
				held = append(held, permit.Review)
			}
		}
	}
	if err != nil {
		return nil, nil, err
	}
	ended, err := p.reviews(ctx, q, `NOT waiting AND id IN `+idList(held))
	for _, r := range ended {
		approved[r.ID] = r.Ruling.Approved
	}
	return tickets, approved, err
}

func (p Project) tickets(ctx context.Context, q querier, condition string, args ...any) ([]action.Ticket, error) {
	return records(ctx, p, q, "tickets", condition+` ORDER BY id`, args, func(t *action.Ticket, id int64) { t.ID = id })
}

// followPermits opens a review for each permit that is newly held, and ends that of one
// which no longer needs a person.
func (p Project) followPermits(ctx context.Context, t *tx, old, planned *action.Ticket, ruled map[int64]bool, now time.Time) (err error) {
	for _, w := range action.TicketWrites() {
		was, is := old.Permit(w), planned.Permit(w)
		if _, ended := ruled[was.Review]; was.State == action.Held && !ended && (is.State != action.Held || is.Review != was.Review) {
			ruling := audit.Ruling{Approved: is.State == action.Due, Note: audit.Note{At: now, Actor: audit.Planner, Why: "It is no longer to be written."}}
			if ruling.Approved {
				ruling.Why = is.Why
			} else if planned.Recovered {
				ruling.Why = "It has recovered."
			}
			_, err = p.rule(ctx, t, was.Review, ruling)
		}
		if is.State == action.Held && is.Review == 0 && err == nil {
			is.Review, err = t.awaitReview(ctx, audit.Review{Kind: string(w), Subject: planned.Tests[0], Title: planned.Title, Why: is.Why, CreatedAt: now})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// saveTicket gives a new one its id.
func (t *tx) saveTicket(ctx context.Context, old action.Ticket, ticket *action.Ticket) error {
	before, _ := json.Marshal(old) // it was read from JSON
	after, err := json.Marshal(ticket)
	switch {
	case err != nil || bytes.Equal(before, after):
	case ticket.ID == 0:
		ticket.ID, err = t.table("tickets", "id record").append(ctx, t.store.keys.pack(after))
	default:
		_, err = t.ExecContext(ctx, `UPDATE tickets SET record = $3 WHERE project_id = $1 AND id = $2`, t.project, ticket.ID, t.store.keys.pack(after))
	}
	return err
}

// Mark changes with all that a plan rests on: results, and whatever is in the audit log.
type Mark struct{ upload, entry int64 }

// Mark returns the project's as it is now.
func (p Project) Mark(ctx context.Context) (m Mark, err error) {
	err = p.store.db.QueryRowContext(ctx, `SELECT COALESCE(`+greatestID("uploads")+`, 0), COALESCE(`+greatestID("audit_log")+`, 0)`, p.id).Scan(&m.upload, &m.entry)
	return m, err
}

// Tickets lists them all, oldest first.
func (p Project) Tickets(ctx context.Context) ([]action.Ticket, error) {
	return p.tickets(ctx, p.store.db, `TRUE`)
}

// Ticket finds a ticket.
func (p Project) Ticket(ctx context.Context, id int64) (action.Ticket, error) {
	return p.ticket(ctx, p.store.db, id)
}

func (p Project) ticket(ctx context.Context, q querier, id int64) (action.Ticket, error) {
	tickets, err := p.tickets(ctx, q, `id = $2`, id)
	if len(tickets) > 0 {
		return tickets[0], err
	} else if err == nil {
		err = flake.Errorf(flake.ErrNotFound, "project %q has no ticket %d", p.Project, id)
	}
	return action.Ticket{}, err
}

// RecordWrite changes a ticket as it now stands, and with it logs what was written, if anything was.
func (p Project) RecordWrite(ctx context.Context, id int64, written audit.AuditEntry, change func(*action.Ticket)) error {
	return p.write(ctx, "record the write", func(t *tx) error {
		old, err := p.ticket(ctx, t, id)
		if err != nil {
			return err
		}
		ticket := old
		change(&ticket)
		if err := t.saveTicket(ctx, old, &ticket); err != nil {
			return err
		}
		return t.auditWrite(ctx, written)
	})
}

func (t *tx) auditWrite(ctx context.Context, e audit.AuditEntry) (err error) {
	if e.Action != "" {
		_, err = t.audit(ctx, e.Action, e.Subject, e.Note)
	}
	return err
}
