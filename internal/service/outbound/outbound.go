// Package outbound plans and makes Inquest's writes outside itself: comments, issues, fixes and alerts.
package outbound

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/action"
	"github.com/inquest-ci/inquest/internal/provider/github"
	"github.com/inquest-ci/inquest/internal/service/launch"
	"github.com/inquest-ci/inquest/internal/service/report"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

// Service plans writes, and makes them.
type Service struct {
	Store   *store.Store
	Surveys report.Surveys
	Connect launch.Connector
	Now     func() time.Time
	// GitHub is nil without a token.
	GitHub *github.Client
	// PublicURL is where users reach the API, if that is known.
	PublicURL string

	planned sync.Map // the store.Mark at which each flake.ProjectRef was last planned
}

// outbox is a project with its destinations.
type outbox struct {
	store.Project
	settings.Destinations
	// policy allows nothing that has no destination.
	policy settings.ActionPolicy
}

func outboxOf(ctx context.Context, project store.Project) (o outbox, err error) {
	o.Project, o.policy = project, project.Policy.Actions
	o.Destinations, err = project.Destinations(ctx)
	o.policy.Allow = slices.DeleteFunc(slices.Clone(o.policy.Allow), func(w settings.Write) bool { return o.Lacks(w) != "" })
	return o, err
}

// Dispatch is one round of the planner: it plans each project's tickets, and starts a
// workflow for each write that is due. A comment waits until its pull request has been quiet.
// It is safe to repeat, also from several processes.
func (s *Service) Dispatch(ctx context.Context, quiet time.Duration) error {
	refs, err := s.Store.ConnectedProjects(ctx)
	problems := []error{err}
	for _, ref := range refs {
		due, err := s.DueWrites(ctx, ref, quiet)
		var temporal launch.Connection
		if err == nil && len(due) > 0 {
			temporal, err = s.Connect(ctx, launch.Work{})
		}
		for i := 0; err == nil && i < len(due); i++ {
			err = temporal.StartWrite(ctx, due[i])
		}
		if err != nil {
			problems = append(problems, fmt.Errorf("act for %s/%s: %w", ref.Org, ref.Project, err))
		}
	}
	return errors.Join(problems...)
}

// DueWrites plans one project's tickets, and returns the writes that are due.
func (s *Service) DueWrites(ctx context.Context, ref flake.ProjectRef, quiet time.Duration) (due []launch.WriteRequest, err error) {
	o, err := s.planTickets(ctx, ref)
	if err != nil {
		return nil, err
	}
	tickets, err := o.Tickets(ctx)
	if err != nil {
		return nil, err
	}
	add := func(w settings.Write, subject string) {
		if o.policy.Allows(w) {
			due = append(due, launch.WriteRequest{Org: ref.Org, Project: ref.Project, Write: string(w), Subject: subject})
		}
	}
	for _, t := range tickets {
		for _, w := range action.TicketWrites() {
			if t.Due(w) {
				add(w, strconv.FormatInt(t.ID, 10))
			}
		}
	}
	ended, err := o.Unannounced(ctx)
	if err != nil {
		return nil, err
	}
	for _, inv := range ended {
		add(settings.WriteEnding, inv.ID)
	}
	stale, err := o.StaleComments(ctx, s.Now())
	for _, c := range stale {
		if s.Now().Sub(c.ChangedAt) >= quiet {
			add(settings.WriteComment, c.PullRequest)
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
	if project, err = project.Reload(ctx); err != nil { // after the mark, so that its policy is no older
		return outbox{}, err
	}
	o, err := outboxOf(ctx, project)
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
