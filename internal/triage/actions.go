package triage

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"go.temporal.io/sdk/client"

	"github.com/inquest-ci/inquest/internal/action"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/store"
)

// outbox is a project as the action gate sees it.
type outbox struct {
	store.Project
	flake.Destinations
	// policy allows nothing that has no destination.
	policy flake.ActionPolicy
}

func (s *Service) outbox(ctx context.Context, ref flake.ProjectRef) (o outbox, err error) {
	if o.Project, err = s.Store.Project(ctx, ref); err != nil {
		return o, err
	}
	o.Destinations, err = o.Project.Destinations(ctx)
	o.policy = o.Policy.Actions
	o.policy.Allow = keep(o.policy.Allow, func(w flake.Write) bool { return o.Lacks(w) == "" })
	return o, err
}

// planner is the gate on the default branch's verdicts, and the snapshot that those are of.
func (s *Service) planner(ctx context.Context, o outbox, policy flake.ActionPolicy) (store.Snapshot, store.Planner, error) {
	if !slices.ContainsFunc(flake.TicketWrites(), policy.Allows) { // nothing need be judged
		snapshot, err := o.Snapshot(ctx)
		return snapshot, func(tickets []flake.Ticket, approved map[int64]bool) []flake.Ticket {
			return action.Withdraw(policy, approved, tickets)
		}, err
	}
	sv, err := s.survey(ctx, o.ProjectRef, View{})
	if err != nil {
		return store.Snapshot{}, nil, err
	}
	facts := action.Facts{Policy: policy, Findings: sv.findings, Incidents: sv.incidents, Started: map[string]time.Time{}, Now: s.Now().UTC()}
	if facts.Others, err = sv.othersOnTickets(ctx); err != nil {
		return store.Snapshot{}, nil, err
	}
	if o.Repository != nil {
		facts.Repository = *o.Repository
	}
	for _, m := range sv.from.runs {
		facts.Started[m.ID] = m.StartedAt
	}
	return sv.from.Snapshot, func(tickets []flake.Ticket, approved map[int64]bool) []flake.Ticket {
		facts.Approved = approved
		return action.Plan(facts, tickets)
	}, nil
}

// othersOnTickets judges the tests of open tickets that the survey lacks: they have
// been renamed, or their failures have left the window.
func (s *survey) othersOnTickets(ctx context.Context) (map[string]flake.Finding, error) {
	tickets, err := s.from.Tickets(ctx)
	others := map[string]flake.Finding{}
	for _, t := range keep(tickets, func(t flake.Ticket) bool { return !t.Recovered }) {
		for _, id := range keep(t.Tests, func(id string) bool { return s.failedIn[id] == nil }) {
			tests, unread := s.from.TestWithID(ctx, id)
			tests, unknown := s.from.Current(ctx, tests)
			findings, unjudged := s.from.judge(ctx, tests)
			if err = errors.Join(err, unread, unknown, unjudged); len(findings) > 0 {
				others[id] = findings[0]
			}
		}
	}
	return others, err
}

// PlanActions is a dry run: it says what the gate would do now under a policy, and changes nothing.
func (s *Service) PlanActions(ctx context.Context, ref flake.ProjectRef, policy flake.ActionPolicy) (flake.ActionPlan, error) {
	plan := flake.ActionPlan{Policy: policy, Steps: []flake.PlannedStep{}, Warnings: []string{}}
	o, err := s.outbox(ctx, ref)
	if err := errors.Join(err, policy.Check()); err != nil {
		return plan, err
	}
	for _, w := range policy.Allow {
		if lack := o.Lacks(w); lack != "" {
			plan.Warnings = append(plan.Warnings, fmt.Sprintf("no %s is written until the project has %s: see `inquest actions connect --help`", w, lack))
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
		for _, w := range keep(flake.TicketWrites(), policy.Allows) {
			permit := t.Permit(w)
			step := flake.PlannedStep{Write: w, Title: t.Title, State: permit.State, Why: permit.Why, Error: permit.Error}
			if w == flake.WriteIssue {
				step.URL = t.Filed.URL
			}
			if permit.State == flake.Done && t.Due(w) {
				step.State, step.Why = flake.Due, "Its tests have changed since it was written."
			}
			if step.State == flake.Due || step.State != "" && !t.Recovered {
				plan.Steps = append(plan.Steps, step)
			}
		}
	}
	stale, err := o.StaleComments(ctx, s.Now())
	for _, c := range stale {
		if policy.Allows(flake.WriteComment) {
			plan.Steps = append(plan.Steps, flake.PlannedStep{Write: flake.WriteComment, Title: "Pull request " + c.PullRequest, State: flake.Due, Why: "It has new results.", Error: c.Error})
		}
	}
	return plan, err
}

// DispatchActions is one round of the action gate: it plans each project's tickets, and starts a
// workflow for each write that is due. A comment waits until its pull request has been quiet.
// It is safe to repeat, also from several processes.
func (s *Service) DispatchActions(ctx context.Context, quiet time.Duration) error {
	refs, err := s.Store.ConnectedProjects(ctx)
	problems := []error{err}
	for _, ref := range refs {
		due, err := s.dueWrites(ctx, ref, quiet)
		for _, req := range due {
			if err == nil {
				err = s.startWrite(ctx, req)
			}
		}
		if err != nil {
			problems = append(problems, fmt.Errorf("act for %s/%s: %w", ref.Org, ref.Project, err))
		}
	}
	return errors.Join(problems...)
}

func (s *Service) dueWrites(ctx context.Context, ref flake.ProjectRef, quiet time.Duration) (due []flake.ActRequest, err error) {
	o, err := s.planTickets(ctx, ref)
	if err != nil {
		return nil, err
	}
	tickets, err := o.Tickets(ctx)
	if err != nil {
		return nil, err
	}
	add := func(w flake.Write, subject string) {
		if o.policy.Allows(w) {
			due = append(due, flake.ActRequest{Org: ref.Org, Project: ref.Project, Write: string(w), Subject: subject})
		}
	}
	for _, t := range tickets {
		for _, w := range keep(flake.TicketWrites(), t.Due) {
			add(w, strconv.FormatInt(t.ID, 10))
		}
	}
	stale, err := o.StaleComments(ctx, s.Now())
	for _, c := range stale {
		if s.Now().Sub(c.ChangedAt) >= quiet {
			add(flake.WriteComment, c.PullRequest)
		}
	}
	return due, err
}

// planTickets passes over a project to which nothing has happened since this process last
// planned it: a server may have more projects than it keeps surveys of.
func (s *Service) planTickets(ctx context.Context, ref flake.ProjectRef) (outbox, error) {
	project, err := s.Store.Project(ctx, ref)
	if err != nil {
		return outbox{}, err
	}
	mark, err := project.Mark(ctx)
	if err != nil {
		return outbox{}, err
	}
	o, err := s.outbox(ctx, ref) // after the mark, so that its policy is no older
	if last, _ := s.planned.Load(ref); err != nil || last == mark {
		return o, err
	}
	snapshot, planner, err := s.planner(ctx, o, o.policy)
	if err != nil {
		return o, err
	}
	if _, err = snapshot.PlanTickets(ctx, s.Now().UTC(), planner); err == nil {
		s.planned.Store(ref, mark)
	}
	return o, err
}

// startWrite names the workflow after the write, so that only one is ever at work on it.
func (s *Service) startWrite(ctx context.Context, req flake.ActRequest) error {
	return s.startWorkflow(ctx, client.StartWorkflowOptions{
		ID: fmt.Sprintf("act/%s/%s/%s/%.40s", req.Org, req.Project, req.Write, req.Subject), StaticSummary: "Make a write that the action gate has permitted: " + req.Write,
	}, flake.ActWorkflow, req)
}

// startWorkflow does nothing if its id is taken. By default it uses Inquest's own task queue.
func (s *Service) startWorkflow(ctx context.Context, options client.StartWorkflowOptions, name string, input any) error {
	t, err := s.Connect(ctx, Work{})
	if err != nil {
		return err
	}
	if options.TaskQueue == "" {
		options.TaskQueue = t.TaskQueue
	}
	return ask(ctx, func(ctx context.Context) error {
		_, err := t.Client.ExecuteWorkflow(ctx, options, name, input)
		return err
	})
}
