package store

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/action"
	"github.com/inquest-ci/inquest/internal/wire/audit"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

func TestReviewsFollowTheirTicketsPermits(t *testing.T) {
	conform(t, func(f *fixture) {
		must(f.project.ChangeDestinations(f.Context(), note, func(d *settings.Destinations) (string, error) { d.Repository = new("a/b"); return "a/b", nil }))
		want(f, "connected", fmt.Sprint(must(f.store.ConnectedProjects(f.Context()))), "[{default default}]")
		stale := f.snapshot()
		f.save(upload(1, "a"))
		revision := must(f.project.Revision(f.Context(), ""))
		held := action.Ticket{Tests: []string{"a"}, Issue: action.Permit{State: action.Held}}
		plan := func(s Snapshot, planner Planner) int { return len(must(s.PlanTickets(f.Context(), epoch, planner))) }
		plan(f.snapshot(), func([]action.Ticket, map[int64]bool) []action.Ticket { return []action.Ticket{held, held, held, held} })
		must(f.project.Rule(f.Context(), 1, audit.Ruling{Approved: true, Note: note}))

		plan(f.snapshot(), func(old []action.Ticket, approved map[int64]bool) []action.Ticket {
			want(f, "rulings", fmt.Sprint(approved), "map[1:true]")
			tickets := slices.Clone(old)
			tickets[0].Issue.State, tickets[1].Issue.State, tickets[2].Issue = action.Due, action.Due, action.Permit{}
			return tickets
		})
		var rulings []string
		for _, r := range must(f.project.Reviews(f.Context(), false, "", 9)).Items {
			rulings = append(rulings, fmt.Sprint(r.ID, r.Ruling.Actor, r.Ruling.Approved))
		}
		want(f, "ended", fmt.Sprint(rulings), "[3action gatefalse 2action gatetrue 1citrue]")
		want(f, "planned from an older snapshot", plan(stale, func([]action.Ticket, map[int64]bool) []action.Ticket { return []action.Ticket{held} }), 0)

		mark := must(f.project.Mark(f.Context()))
		f.check(f.project.RecordWrite(f.Context(), 2, audit.AuditEntry{Action: audit.FileIssue, Note: note}, func(t *action.Ticket) { t.Filed.Number = 7 }))
		want(f, "its issue", must(f.project.Ticket(f.Context(), 2)).Filed.Number, 7)
		want(f, "the mark has moved", must(f.project.Mark(f.Context())) != mark, true)
		want(f, "the revision, after writes and reviews", must(f.project.Revision(f.Context(), "")), revision)
	})
}

func TestNewsDuringACommentKeepsItStale(t *testing.T) {
	conform(t, func(f *fixture) {
		ofPull := func(n int, imported bool) flake.Upload {
			return with(upload(n, "a"), func(u *flake.Upload) { u.Run.PullRequest, u.Imported = "7", imported })
		}
		stale := func(now time.Time) []StaleComment { return must(f.project.StaleComments(f.Context(), now)) }
		f.save(upload(1, "a=boom"), ofPull(2, true))
		want(f, "stale at first", len(stale(epoch)), 0)
		f.save(ofPull(3, false))
		first := stale(epoch)[0]
		f.save(ofPull(4, false)) // by a clock that has not moved
		f.check(f.project.RecordComment(f.Context(), first, audit.AuditEntry{}))
		want(f, "stale after more news", len(stale(epoch)), 1)
		want(f, "stale in two days", len(stale(epoch.AddDate(0, 0, 2))), 0)
		f.check(f.project.RecordComment(f.Context(), stale(epoch)[0], audit.AuditEntry{}))
		want(f, "stale in the end", len(stale(epoch)), 0)
		want(f, "its newest run", must(f.project.PullRequestRuns(f.Context(), "7"))[0].ID, "r4")
	})
}
