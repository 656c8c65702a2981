package outbound

import (
	"context"
	"fmt"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
	"github.com/inquest-ci/inquest/internal/logic/action"
	"github.com/inquest-ci/inquest/internal/logic/owners"
	"github.com/inquest-ci/inquest/internal/provider/github"
	"github.com/inquest-ci/inquest/internal/service/evidence"
	"github.com/inquest-ci/inquest/internal/service/report"
	"github.com/inquest-ci/inquest/internal/wire/audit"
)

func (w writer) desk(ctx context.Context) (github.Desk, error) {
	if w.GitHub == nil {
		return github.Desk{}, flake.Errorf(flake.ErrUnavailable, "the worker has no token for GitHub: set GITHUB_TOKEN, and start it again")
	}
	return w.GitHub.Desk(ctx, *w.Repository)
}

// issue files a ticket's issue, or brings that in line with it.
func (w writer) issue(ctx context.Context, t action.Ticket) (string, error) {
	desk, err := w.desk(ctx)
	if err != nil {
		return "", err
	}
	if t.Filed.Number == 0 && t.Recovered {
		return w.findLostIssue(ctx, desk, t)
	}
	cases, err := w.cases(ctx, t)
	if err != nil {
		return "", err
	}
	var written audit.AuditEntry
	switch {
	case t.Filed.Number == 0:
		written, err = w.file(ctx, desk, &t, cases)
	case strings.EqualFold(t.Filed.Repository, *w.Repository): // or else the planner is about to forget it
		written, err = w.tend(ctx, desk, t, cases)
	}
	if err != nil {
		return "", err
	}
	summary := "The issue needs no change."
	if t.Filed.Says = t.Wanted; written.Action != "" {
		summary = fmt.Sprintf("Did %s: %s", written.Action, written.Subject)
	}
	return summary, w.RecordWrite(ctx, t.ID, written, func(now *action.Ticket) {
		now.Filed, now.MaybeFiled, now.Issue.State, now.Issue.Error = t.Filed, false, action.Done, ""
	})
}

// findLostIssue looks for the issue of a ticket that recovered before a try at filing it was
// answered. It files none. One that it finds is out of date, so the next write closes it.
func (w writer) findLostIssue(ctx context.Context, desk github.Desk, t action.Ticket) (string, error) {
	issue, err := desk.Filed(ctx, w.issueKey(t), t.FirstDueAt)
	if err != nil {
		return "", err
	}
	if issue.Number == 0 {
		return nothingDue, w.RecordWrite(ctx, t.ID, audit.AuditEntry{}, func(now *action.Ticket) { now.MaybeFiled, now.Issue.Error = false, "" })
	}
	written := w.entry(audit.FileIssue, issue.URL+" "+t.Title, "An earlier try filed it, and its answer was lost.")
	return "Found " + issue.URL + ", which an earlier try filed.", w.RecordWrite(ctx, t.ID, written, func(now *action.Ticket) {
		now.Filed = action.FiledIssue{Repository: *w.Repository, Number: issue.Number, URL: issue.URL}
		now.MaybeFiled, now.Issue.State, now.Issue.Error = false, action.Done, ""
	})
}

func (w writer) cases(ctx context.Context, t action.Ticket) (cases []action.Case, err error) {
	for _, id := range t.Tests[:min(action.Described, len(t.Tests))] {
		e, err := report.Explain(ctx, w.Project, id, evidence.View{}, w.Now())
		if err != nil {
			return nil, err
		}
		fix, err := w.linkedFix(ctx, e.Test)
		if err != nil {
			return nil, err
		}
		cases = append(cases, action.Case{Explanation: e, Fix: fix})
	}
	return cases, nil
}

var pullAddress = lazy.Compile(`/([\w.-]+/[\w.-]+)/pull/(\d+)$`)

// linkedFix refers to a test's latest pull request in this repository, if it has one. Any
// uploader can store a repair, so only the number is taken from its address.
func (w writer) linkedFix(ctx context.Context, test flake.Test) (string, error) {
	const latestFew = 10
	repairs, err := w.RepairsOf(ctx, test, latestFew)
	for _, r := range repairs {
		if parts := pullAddress.FindStringSubmatch(r.PullRequest); parts != nil && strings.EqualFold(parts[1], *w.Repository) {
			return "#" + parts[2], nil
		}
	}
	return "", err
}

func (w writer) issueKey(t action.Ticket) string {
	// The id alone would also be that of another incident, from a database that was started afresh.
	return fmt.Sprintf("%s/%s ticket %d-%d", w.Org, w.ProjectRef.Project, t.ID, t.FirstDueAt.Unix())
}

func (w writer) draft(t action.Ticket, cases []action.Case) github.Draft {
	return github.Draft{Key: w.issueKey(t), Title: t.Title, Body: action.IssueBody(t, cases, w.site)}
}

func (w writer) file(ctx context.Context, desk github.Desk, t *action.Ticket, cases []action.Case) (_ audit.AuditEntry, err error) {
	ownership, err := desk.Ownership(ctx, *w.Repository)
	if err != nil {
		return audit.AuditEntry{}, err
	}
	tests := make([]flake.Finding, len(cases))
	for i, c := range cases {
		tests[i] = c.Finding
	}
	t.Filed.Owners = nil
	for _, owner := range owners.Read(ownership).Of(tests...) {
		if login, ok := strings.CutPrefix(owner, "@"); ok { // an address can be neither assigned nor mentioned
			t.Filed.Owners = append(t.Filed.Owners, login)
		}
	}
	if err := w.RecordWrite(ctx, t.ID, audit.AuditEntry{}, func(now *action.Ticket) { now.MaybeFiled = true }); err != nil {
		return audit.AuditEntry{}, err
	}
	issue, err := desk.File(ctx, w.draft(*t, cases), t.Filed.Owners, t.FirstDueAt)
	t.Filed.Repository, t.Filed.Number, t.Filed.URL = *w.Repository, issue.Number, issue.URL
	return w.entry(audit.FileIssue, issue.URL+" "+t.Title, t.Issue.Why), err
}

func (w writer) tend(ctx context.Context, desk github.Desk, t action.Ticket, cases []action.Case) (audit.AuditEntry, error) {
	issue, err := desk.Issue(ctx, t.Filed.Number)
	if err != nil {
		return audit.AuditEntry{}, err
	}
	var what audit.Action
	var state, why string
	switch action.Tend(t, action.Issue{ClosedAt: issue.ClosedAt, Abandoned: issue.Abandoned}) {
	case action.Leave:
		return audit.AuditEntry{}, nil
	case action.Update:
		what, why = audit.UpdateIssue, "It has failed again, or its tests have changed."
	case action.Close:
		what, state, why = audit.CloseIssue, "closed", "Its tests have recovered."
	case action.Reopen:
		what, state, why = audit.ReopenIssue, "open", "It failed in a run of "+flake.FormatTime(t.LastFailure)+", after it was closed."
	}
	return w.entry(what, t.Filed.URL+" "+t.Title, why), desk.Rewrite(ctx, t.Filed.Number, w.draft(t, cases), state)
}
