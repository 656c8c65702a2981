package outbound

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/action"
	"github.com/inquest-ci/inquest/internal/service/evidence"
	"github.com/inquest-ci/inquest/internal/service/report"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

// planner is the planner on the default branch's verdicts, and the snapshot that those are of.
func (s *Service) planner(ctx context.Context, o outbox, policy settings.ActionPolicy) (store.Snapshot, store.Planner, error) {
	if !slices.ContainsFunc(action.TicketWrites(), policy.Allows) { // nothing need be judged
		snapshot, err := o.Snapshot(ctx)
		return snapshot, func(tickets []action.Ticket, approved map[int64]bool) []action.Ticket {
			return action.Withdraw(policy, approved, tickets)
		}, err
	}
	sv, err := s.Surveys.Of(ctx, o.Project, evidence.View{})
	if err != nil {
		return store.Snapshot{}, nil, err
	}
	facts := action.Facts{Policy: policy, Findings: sv.Findings, Incidents: sv.Incidents, Started: map[string]time.Time{}, Now: s.Now().UTC()}
	if facts.Others, err = othersOnTickets(ctx, sv); err != nil {
		return store.Snapshot{}, nil, err
	}
	if o.Repository != nil {
		facts.Repository = *o.Repository
	}
	for _, m := range sv.From.BranchRuns {
		facts.Started[m.ID] = m.StartedAt
	}
	return sv.From.Snapshot, func(tickets []action.Ticket, approved map[int64]bool) []action.Ticket {
		facts.Approved = approved
		return action.Plan(facts, tickets)
	}, nil
}

// othersOnTickets judges the tests of open tickets that the survey lacks: they have
// been renamed, or their failures have left the window.
func othersOnTickets(ctx context.Context, s *report.Survey) (map[string]flake.Finding, error) {
	tickets, err := s.From.Tickets(ctx)
	others := map[string]flake.Finding{}
	for _, t := range slices.DeleteFunc(tickets, func(t action.Ticket) bool { return t.Recovered }) {
		for _, id := range slices.DeleteFunc(t.Tests, s.Has) {
			tests, unread := s.From.TestWithID(ctx, id)
			tests, unknown := s.From.Current(ctx, tests)
			findings, unjudged := s.From.Judge(ctx, tests)
			if err = errors.Join(err, unread, unknown, unjudged); len(findings) > 0 {
				others[id] = findings[0]
			}
		}
	}
	return others, err
}

// Plan is a dry run: it says what would be written now under a policy, and changes nothing.
func (s *Service) Plan(ctx context.Context, project store.Project, policy settings.ActionPolicy) (action.ActionPlan, error) {
	plan := action.ActionPlan{Policy: policy, Steps: []action.PlannedStep{}, Warnings: []string{}}
	o, err := outboxOf(ctx, project)
	if err := errors.Join(err, policy.Check()); err != nil {
		return plan, err
	}
	for _, w := range policy.Allow {
		if lack := o.Lacks(w); lack != "" {
			plan.Warnings = append(plan.Warnings, fmt.Sprintf("no %s is written until the project has %s: see `inquest actions connect --help`", w, lack))
		}
	}
	for _, owner := range policy.ReviewOwners {
		if _, err := s.Surveys.For(ctx, project, evidence.View{}, flake.Focus{Owner: owner}, s.Now()); errors.Is(err, flake.ErrNotFound) {
			plan.Warnings = append(plan.Warnings, "a review cannot be sent, as "+err.Error())
		} else if err != nil {
			return plan, err
		}
	}
	snapshot, planner, err := s.planner(ctx, o, policy)
	if err != nil {
		return plan, err
	}
	tickets, err := snapshot.PreviewTickets(ctx, planner)
	if err != nil {
		return plan, err
	}
	for _, t := range tickets {
		for _, w := range slices.DeleteFunc(action.TicketWrites(), func(w settings.Write) bool { return !policy.Allows(w) }) {
			permit := t.Permit(w)
			step := action.PlannedStep{Write: w, Title: t.Title, State: permit.State, Why: permit.Why, Error: permit.Error}
			if w == settings.WriteIssue {
				step.URL = t.Filed.URL
			}
			if permit.State == action.Done && t.Due(w) {
				step.State, step.Why = action.Due, "Its tests have changed since it was written."
			} else if permit.State == "" && t.Due(w) {
				step.State, step.Why = action.Due, "It has recovered, and an earlier try may have filed an issue that is to be closed."
			}
			if step.State == action.Due || step.State != "" && !t.Recovered {
				plan.Steps = append(plan.Steps, step)
			}
		}
	}
	stale, err := o.StaleComments(ctx, s.Now())
	for _, c := range stale {
		if policy.Allows(settings.WriteComment) {
			plan.Steps = append(plan.Steps, action.PlannedStep{Write: settings.WriteComment, Title: "Pull request " + c.PullRequest, State: action.Due, Why: "It has new results.", Error: c.Error})
		}
	}
	return plan, err
}
