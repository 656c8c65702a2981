package outbound

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/action"
	"github.com/inquest-ci/inquest/internal/provider"
	"github.com/inquest-ci/inquest/internal/provider/github"
	"github.com/inquest-ci/inquest/internal/service/evidence"
	"github.com/inquest-ci/inquest/internal/service/launch"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/audit"
	"github.com/inquest-ci/inquest/internal/wire/settings"
	"github.com/inquest-ci/inquest/starter"
)

// writer makes one write.
type writer struct {
	*Service
	outbox
	site action.Site
}

// Write makes a write if it is still due and allowed, whoever asks, and says what it did.
// It is safe to repeat.
func (s *Service) Write(ctx context.Context, project store.Project, req launch.WriteRequest) (string, error) {
	o, err := outboxOf(ctx, project)
	if err != nil {
		return "", err
	}
	w, kind := writer{s, o, action.SiteOf(s.PublicURL, o.ProjectRef)}, settings.Write(req.Write)
	switch {
	case !o.policy.Allows(kind):
		return "Nothing was written: the project's policy does not allow it, or it has nowhere to go.", nil
	case kind == settings.WriteComment:
		return w.comment(ctx, req.Subject)
	case kind == settings.WriteEnding:
		return w.announce(ctx, req.Subject)
	case !slices.Contains(action.TicketWrites(), kind):
		return nothingDue, nil
	}
	id, _ := strconv.ParseInt(req.Subject, 10, 64) // no ticket has the id 0
	t, err := o.Ticket(ctx, id)
	if err != nil || !t.Due(kind) {
		return nothingDue, err
	}
	write := map[settings.Write]func(context.Context, action.Ticket) (string, error){settings.WriteIssue: w.issue, settings.WriteFix: w.fix, settings.WriteAlert: w.alert}[kind]
	summary, err := write(ctx, t)
	if err != nil && ctx.Err() == nil {
		err = errors.Join(err, o.RecordWrite(ctx, id, audit.AuditEntry{}, func(t *action.Ticket) { t.Permit(kind).Error = err.Error() }))
	}
	return summary, err
}

// RetryAfter is how long to leave alone the service that refused a write's nth try, or 0 if it has no
// such wish. GiveUp means that GitHub's secondary limit has outlasted the waits for it.
func RetryAfter(err error, n int) (wait time.Duration, giveUp bool) {
	if refusal, ok := errors.AsType[*provider.Error](err); ok {
		wait = min(refusal.Wait, time.Hour) // GitHub's limits are hourly, so more is a mistake
	}
	if errors.Is(err, github.ErrSecondaryLimit) {
		return max(wait, github.LimitWait(n)), n > github.MostLimitWaits
	}
	return wait, false
}

const nothingDue = "Nothing was written: it is no longer due."

// entry is a write, for the audit log.
func (w writer) entry(what audit.Action, subject, why string) audit.AuditEntry {
	return audit.AuditEntry{Action: what, Subject: subject, Note: audit.Note{At: w.Now(), Actor: audit.Planner, Why: why}}
}

// finish ends a permit, unless its ticket has recovered since.
func finish(p *action.Permit) {
	if p.Error = ""; p.State == action.Due {
		p.State = action.Done
	}
}

// lapse gives back a permit whose grounds have gone, so that the planner decides afresh if they return.
func lapse(p *action.Permit) {
	if p.State == action.Due {
		*p = action.Permit{}
	}
}

func (w writer) members(ctx context.Context, t action.Ticket) ([]flake.Finding, error) {
	sv, err := w.Surveys.Of(ctx, w.Project, evidence.View{})
	if err != nil {
		return nil, err
	}
	return action.Members(t, sv.Findings), nil
}

// fix hands the ticket's proven flake to the repair worker, which does the rest.
func (w writer) fix(ctx context.Context, t action.Ticket) (string, error) {
	members, err := w.members(ctx, t)
	if err != nil {
		return "", err
	}
	test, proven := action.ProvenFlake(members)
	if !proven || !strings.EqualFold(t.Filed.Repository, *w.Repository) {
		return nothingDue, w.RecordWrite(ctx, t.ID, audit.AuditEntry{}, func(t *action.Ticket) { lapse(&t.Fix) })
	}
	desk, err := w.desk(ctx)
	if err != nil {
		return "", err
	}
	if issue, err := desk.Issue(ctx, t.Filed.Number); err != nil {
		return "", err
	} else if !issue.ClosedAt.IsZero() {
		return nothingDue, w.RecordWrite(ctx, t.ID, audit.AuditEntry{}, func(t *action.Ticket) {
			if t.Fix.State == action.Due {
				t.Fix = action.Permit{State: action.Dismissed, Why: "A person had closed its issue."}
			}
		})
	}

	id := fmt.Sprintf("repair/%s/%s/%d-%d", w.Org, w.ProjectRef.Project, t.ID, t.Fix.DueAt.Unix())
	temporal, err := w.Connect(ctx, launch.Work{})
	if err == nil {
		err = temporal.StartRepair(ctx, id, *w.RepairQueue, starter.RepairRequest{
			Tests: []string{test.Suite + "::" + test.Name}, Fix: true, PullRequest: true, Issue: fmt.Sprintf("%s#%d", t.Filed.Repository, t.Filed.Number),
		})
	}
	if err != nil {
		return "", err
	}
	written := w.entry(audit.StartRepair, test.String()+", as the workflow "+id, t.Fix.Why)
	return "Started the workflow " + id + ".", w.RecordWrite(ctx, t.ID, written, func(t *action.Ticket) { finish(&t.Fix) })
}
