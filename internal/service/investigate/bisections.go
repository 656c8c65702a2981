package investigate

import (
	"context"
	"fmt"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/brief"
	"github.com/inquest-ci/inquest/internal/service/launch"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/settings"
	"github.com/inquest-ci/inquest/starter"
)

// Bisection is one that an investigation's workflow is to start.
type Bisection struct {
	WorkflowID string                `json:"workflow_id"`
	TaskQueue  string                `json:"task_queue"`
	Request    starter.BisectRequest `json:"request"`
}

// planBisections chooses some for the first few regressions, if the policy allows that and a repair
// worker is there. Only the default branch's commits are run: anyone can push a pull request's.
func (s *Service) planBisections(ctx context.Context, project store.Project, run flake.Run, topic string, incidents []investigation.IncidentEntry) (planned []Bisection, err error) {
	const most = 3
	if !project.Policy.Actions.Allows(settings.WriteBisect) || topic != "" || run.PullRequest != "" {
		return nil, nil
	}
	d, err := project.Destinations(ctx)
	if err != nil || d.RepairQueue == nil || !s.isPolled(ctx, *d.RepairQueue) {
		return nil, err
	}
	for i, in := range incidents {
		good, bad := in.Range()
		if len(planned) == most || in.Verdict != flake.Regression || in.Example.RunError || in.Commits == 1 || !flake.IsCommitID(good) || !flake.IsCommitID(bad) {
			continue
		}
		if b, answered, err := bisectionOf(ctx, project, in); err != nil {
			return nil, err
		} else if answered && b.Outcome != flake.CannotRun { // which may have been one machine's trouble
			continue
		}
		id := fmt.Sprintf("bisect/%s/%s/%s..%s/%s", project.Org, project.Project, good, bad, in.Example.ID)
		planned = append(planned, Bisection{id, *d.RepairQueue, starter.BisectRequest{Test: in.Example.ID, Good: good, Bad: bad, OnlyMerged: true}})
		incidents[i].Bisection = &flake.Bisection{Test: in.Example.ID, Bad: bad, WorkflowID: id, Summary: "It has no answer yet. Its workflow is " + id + "."}
	}
	return planned, nil
}

// isPolled takes doubt for no, as a bisection only advises.
func (s *Service) isPolled(ctx context.Context, queue string) bool {
	t, err := s.Connect(ctx, launch.Work{})
	if err != nil {
		return false
	}
	polled, _ := t.IsPolled(ctx, queue)
	return polled
}

// bisectionOf finds an answer for an incident's range, on its example or one of its first tests.
func bisectionOf(ctx context.Context, project store.Project, in investigation.IncidentEntry) (b flake.Bisection, ok bool, err error) {
	if in.Onset == nil || in.Onset.LastSuspect == "" {
		return b, false, nil
	}
	for _, test := range append([]string{in.Example.ID}, in.Tests[:min(lookedInto, len(in.Tests))]...) {
		if b, ok, err = project.Bisection(ctx, test, flake.ShortCommit(in.Onset.LastSuspect)); ok || err != nil {
			break
		}
	}
	return b, ok, err
}

func addBisections(ctx context.Context, project store.Project, incidents []investigation.IncidentEntry) error {
	for i, in := range incidents[:min(lookedInto, len(incidents))] {
		b, ok, err := bisectionOf(ctx, project, in)
		if err != nil {
			return err
		} else if ok {
			brief.AddBisection(&incidents[i], b)
		}
	}
	return nil
}
