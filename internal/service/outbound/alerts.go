package outbound

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/action"
	"github.com/inquest-ci/inquest/internal/provider/alert"
	"github.com/inquest-ci/inquest/internal/service/evidence"
	"github.com/inquest-ci/inquest/internal/service/investigate"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/audit"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

// alert records each destination as it has it, so that one which is down repeats nothing to the other.
func (w writer) alert(ctx context.Context, t action.Ticket) (string, error) {
	members, err := w.members(ctx, t)
	if members = slices.DeleteFunc(members, func(f flake.Finding) bool { return !f.Verdict.IsBreak() }); err != nil {
		return "", err
	} else if len(members) == 0 {
		return nothingDue, w.RecordWrite(ctx, t.ID, audit.AuditEntry{}, func(t *action.Ticket) { lapse(&t.Alert) })
	}
	a := action.Alert{
		ID: fmt.Sprintf("%d-%d", t.ID, t.Alert.DueAt.Unix()), Event: action.BreakEvent, ProjectRef: w.ProjectRef, Title: t.Title,
		URL: w.site.Link("tests", members[0].ID), Total: len(members), Tests: members[:min(action.Described, len(members))],
	}
	if a.Incidents, err = w.incidents(ctx, members); err != nil {
		return "", err
	}
	if members[0].Has(flake.WasFlaky) {
		a.Event = action.TurnedEvent
	}
	var problems []error
	send := func(name string, address *string, post func() error) {
		if address == nil || slices.Contains(t.Alerted, name) {
			return
		}
		err := post()
		if err == nil {
			err = w.RecordWrite(ctx, t.ID, w.entry(audit.SendAlert, "to "+name+": "+t.Title, t.Alert.Why), func(t *action.Ticket) {
				if t.Alert.State == action.Due {
					t.Alerted = append(t.Alerted, name)
				}
			})
		}
		problems = append(problems, err)
	}
	send("Slack", w.SlackURL, func() error { return alert.Slack(ctx, *w.SlackURL, a) })
	send("the webhook", w.WebhookURL, func() error { return alert.Webhook(ctx, *w.WebhookURL, *w.WebhookSecret, a, w.Now()) })
	if err := errors.Join(problems...); err != nil {
		return "", err
	}
	return "Sent the alert: " + t.Title, w.RecordWrite(ctx, t.ID, audit.AuditEntry{}, func(t *action.Ticket) { finish(&t.Alert) })
}

func (w writer) incidents(ctx context.Context, members []flake.Finding) ([]investigation.IncidentEntry, error) {
	sv, err := w.Surveys.Of(ctx, w.Project, evidence.View{})
	if err != nil {
		return nil, err
	}
	var tests []store.Test
	for _, f := range members {
		found, err := sv.From.TestWithID(ctx, f.ID)
		if tests = append(tests, found...); err != nil {
			return nil, err
		}
	}
	return investigate.Incidents(ctx, sv.From, w.GitHub, tests, w.Now())
}

// announce tells the webhook that an investigation has ended.
func (w writer) announce(ctx context.Context, id string) (string, error) {
	due, err := w.Unannounced(ctx)
	i := slices.IndexFunc(due, func(inv store.Investigation) bool { return inv.ID == id })
	if i < 0 {
		return nothingDue, err
	}
	inv, err := investigate.Read(ctx, due[i], w.Now())
	if err != nil {
		return "", err
	}
	ending := action.Ending{
		ID: fmt.Sprintf("%s-%d", id, due[i].Turn), Event: action.EndedEvent, ProjectRef: w.ProjectRef, URL: w.site.Link("investigations", id),
		Investigation: inv.InvestigationSummary, Brief: inv.Brief, Incidents: inv.Incidents[:min(action.Described, len(inv.Incidents))],
	}
	if err := alert.Webhook(ctx, *w.WebhookURL, *w.WebhookSecret, ending, w.Now()); err != nil {
		return "", err
	}
	return "Told the webhook that " + id + " has ended.", due[i].MarkAnnounced(ctx, w.entry(audit.SendEnding, "to the webhook: "+id, "It has ended as "+string(inv.Status)+"."))
}
