package triage

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"github.com/inquest-ci/inquest/internal/action"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/provider"
	"github.com/inquest-ci/inquest/internal/provider/alert"
	"github.com/inquest-ci/inquest/starter"
)

// writer makes one write.
type writer struct {
	*Service
	outbox
}

// Write makes a write if it is still due and allowed, whoever asks, and says what it did.
// It is safe to repeat.
func (s *Service) Write(ctx context.Context, req flake.ActRequest) (string, error) {
	o, err := s.outbox(ctx, flake.ProjectRef{Org: req.Org, Project: req.Project})
	if err != nil {
		return "", err
	}
	w, kind := writer{s, o}, flake.Write(req.Write)
	if !o.policy.Allows(kind) {
		return "Nothing was written: the project's policy does not allow it, or it has nowhere to go.", nil
	} else if kind == flake.WriteComment {
		return w.comment(ctx, req.Subject)
	}

	id, _ := strconv.ParseInt(req.Subject, 10, 64) // no ticket has the id 0
	t, err := o.Ticket(ctx, id)
	if err != nil || !t.Due(kind) {
		return nothingDue, err
	}
	write := map[flake.Write]func(context.Context, flake.Ticket) (string, error){flake.WriteIssue: w.issue, flake.WriteFix: w.fix, flake.WriteAlert: w.alert}[kind]
	summary, err := write(ctx, t)
	if err != nil && ctx.Err() == nil {
		err = errors.Join(err, o.RecordWrite(ctx, id, flake.AuditEntry{}, func(t *flake.Ticket) { t.Permit(kind).Error = err.Error() }))
	}
	return summary, err
}

// RetryAfter is how long the service that refused a write asked to be left alone, if it did.
func RetryAfter(err error) time.Duration {
	if refusal, ok := errors.AsType[*provider.Error](err); ok {
		return min(refusal.Wait, time.Hour) // GitHub's limits are hourly, so more is a mistake
	}
	return 0
}

const nothingDue = "Nothing was written: it is no longer due."

// entry is a write, for the audit log.
func (w writer) entry(what flake.Action, subject, why string) flake.AuditEntry {
	return flake.AuditEntry{Action: what, Subject: subject, Act: flake.Act{At: w.Now(), Actor: flake.ActionGate, Why: why}}
}

// finish ends a permit, unless its ticket has recovered since.
func finish(p *flake.Permit) {
	if p.Error = ""; p.State == flake.Due {
		p.State = flake.Done
	}
}

// lapse gives back a permit whose grounds have gone, so that the gate decides afresh if they return.
func lapse(p *flake.Permit) {
	if p.State == flake.Due {
		*p = flake.Permit{}
	}
}

// site is the address of a project's pages, without any password.
func (s *Service) site(ref flake.ProjectRef) action.Site {
	public, err := url.Parse(s.PublicURL)
	if err != nil || public.Host == "" {
		return ""
	}
	return action.Site((&url.URL{Scheme: public.Scheme, Host: public.Host, Path: public.Path}).JoinPath("p", ref.Org, ref.Project).String())
}

func (w writer) members(ctx context.Context, t flake.Ticket) ([]flake.Finding, error) {
	sv, err := w.survey(ctx, w.ProjectRef, View{})
	if err != nil {
		return nil, err
	}
	return action.Members(t, sv.findings), nil
}

// alert records each destination as it has it, so that one which is down repeats nothing to the other.
func (w writer) alert(ctx context.Context, t flake.Ticket) (string, error) {
	members, err := w.members(ctx, t)
	if members = keep(members, func(f flake.Finding) bool { return f.Verdict.IsBreak() }); err != nil {
		return "", err
	} else if len(members) == 0 {
		return nothingDue, w.RecordWrite(ctx, t.ID, flake.AuditEntry{}, func(t *flake.Ticket) { lapse(&t.Alert) })
	}
	a := flake.Alert{
		ID: fmt.Sprintf("%d-%d", t.ID, t.Alert.GrantedAt.Unix()), Event: flake.BreakEvent, ProjectRef: w.ProjectRef, Title: t.Title,
		URL: w.site(w.ProjectRef).Link("tests", members[0].ID), Total: len(members), Tests: members[:min(action.Described, len(members))],
	}
	if members[0].Has(flake.WasFlaky) {
		a.Event = flake.TurnedEvent
	}
	var problems []error
	send := func(name string, address *string, post func() error) {
		if address == nil || slices.Contains(t.Alerted, name) {
			return
		}
		err := post()
		if err == nil {
			err = w.RecordWrite(ctx, t.ID, w.entry(flake.SendAlert, "to "+name+": "+t.Title, t.Alert.Why), func(t *flake.Ticket) {
				if t.Alert.State == flake.Due {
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
	return "Sent the alert: " + t.Title, w.RecordWrite(ctx, t.ID, flake.AuditEntry{}, func(t *flake.Ticket) { finish(&t.Alert) })
}

// fix hands the ticket's proven flake to the repair worker, which does the rest.
func (w writer) fix(ctx context.Context, t flake.Ticket) (string, error) {
	members, err := w.members(ctx, t)
	if err != nil {
		return "", err
	}
	test, proven := action.ProvenFlake(members)
	if !proven || !strings.EqualFold(t.Filed.Repository, *w.Repository) {
		return nothingDue, w.RecordWrite(ctx, t.ID, flake.AuditEntry{}, func(t *flake.Ticket) { lapse(&t.Fix) })
	}
	desk, err := w.desk(ctx)
	if err != nil {
		return "", err
	}
	if issue, err := desk.Issue(ctx, t.Filed.Number); err != nil {
		return "", err
	} else if !issue.ClosedAt.IsZero() {
		return nothingDue, w.RecordWrite(ctx, t.ID, flake.AuditEntry{}, func(t *flake.Ticket) {
			if t.Fix.State == flake.Due {
				t.Fix = flake.Permit{State: flake.Dismissed, Why: "A person had closed its issue."}
			}
		})
	}

	id := fmt.Sprintf("repair/%s/%s/%d-%d", w.Org, w.ProjectRef.Project, t.ID, t.Fix.GrantedAt.Unix())
	err = w.startWorkflow(ctx, client.StartWorkflowOptions{
		ID: id, TaskQueue: *w.RepairQueue, WorkflowIDReusePolicy: enumspb.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE,
		StaticSummary: "Fix a proven flake, and open a verified patch as a draft pull request",
	}, starter.RepairWorkflow, starter.RepairRequest{Tests: []string{test.Suite + "::" + test.Name}, Fix: true, PullRequest: true, Issue: fmt.Sprintf("%s#%d", t.Filed.Repository, t.Filed.Number)})
	if err != nil {
		return "", err
	}
	written := w.entry(flake.StartRepair, test.String()+", as the workflow "+id, t.Fix.Why)
	return "Started the workflow " + id + ".", w.RecordWrite(ctx, t.ID, written, func(t *flake.Ticket) { finish(&t.Fix) })
}
