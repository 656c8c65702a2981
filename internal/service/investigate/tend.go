package investigate

import (
	"context"
	"fmt"

	"github.com/inquest-ci/inquest/internal/service/launch"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

// mostTurns bounds how often an investigation is taken up again with nobody asking.
const mostTurns = 5

// tend brings an open investigation in line with its workflow: it starts one that
// is due, replaces one that is stranded, and records the end of one that closed
// without doing so itself.
func (s *Service) tend(ctx context.Context, inv store.Investigation) (store.Investigation, error) {
	if !inv.Status.Open() {
		return inv, nil
	}
	t, err := s.Connect(ctx, launch.Work{Subject: fmt.Sprintf("%s/%s/%s", inv.Snapshot.Org, inv.Project, inv.Subject), WorkflowID: inv.WorkflowID})
	if err != nil {
		return inv, err
	}
	state, err := t.Describe(ctx, inv.Owner())
	switch {
	case err != nil:
		return inv, err
	case state.Stranded:
		const reason = "the process that ran it has gone, so another takes over"
		if err := t.Terminate(ctx, inv.Owner(), reason); err != nil {
			return inv, err
		}
		turn := inv.Turn
		if inv, err = inv.End(ctx, investigation.StatusTerminated, reason, s.Now()); err != nil || inv.Turn != turn {
			return inv, err
		}
		if inv, err = inv.TakeOver(ctx, store.Owner{}, inv.StartedBy); err != nil {
			return inv, err
		}
		return s.tend(ctx, inv)
	case state.Status == investigation.StatusRunning:
		return inv, nil
	case state.Missing && inv.Status == investigation.StatusQueued:
		return inv, t.StartInvestigation(ctx, inv)
	case (state.Missing || state.Status == investigation.StatusFailed) && inv.Turn < mostTurns:
		// It could not even record its end: the database was down for long, or Temporal has lost it.
		return inv.TakeOver(ctx, store.Owner{}, inv.StartedBy)
	default:
		return s.endAs(ctx, inv, state)
	}
}

// endAs records the end of an investigation whose workflow is no longer open.
func (s *Service) endAs(ctx context.Context, inv store.Investigation, state launch.State) (store.Investigation, error) {
	if state.Missing {
		return inv.End(ctx, investigation.StatusTerminated, "Temporal no longer has its workflow", s.Now())
	}
	problem := fmt.Sprintf("its workflow was closed in Temporal, as %s", state.Status)
	if state.Status != investigation.StatusFailed {
		problem += " by " + s.stopper(ctx, inv)
	}
	return inv.End(ctx, state.Status, problem, s.Now())
}

// stopper names whoever cancelled or terminated an investigation's workflow. Its end is recorded even if Temporal cannot say.
func (s *Service) stopper(ctx context.Context, inv store.Investigation) string {
	t, err := s.Connect(ctx, launch.Work{})
	if err == nil {
		if name, err := t.Stopper(ctx, inv.Owner()); err == nil {
			return name
		}
	}
	return "someone whom its history names"
}

// Cancel stops an investigation. A running one records that itself, shortly
// after. One that has ended is left as it is.
func (s *Service) Cancel(ctx context.Context, project store.Project, id, caller string) (investigation.Investigation, error) {
	inv, err := project.Investigation(ctx, id)
	if err == nil && inv.Status.Open() {
		inv, err = s.cancel(ctx, inv, caller)
	}
	if err != nil {
		return investigation.Investigation{}, err
	}
	return Read(ctx, inv, s.Now())
}

func (s *Service) cancel(ctx context.Context, inv store.Investigation, caller string) (store.Investigation, error) {
	t, err := s.Connect(ctx, launch.Work{})
	if err != nil {
		return inv, err
	}
	state, err := t.Describe(ctx, inv.Owner())
	if err != nil {
		return inv, err
	}
	if state.Status == investigation.StatusRunning && !state.Stranded {
		return inv, t.Cancel(ctx, inv.WorkflowID, caller)
	}
	if state.Stranded {
		if err := t.Terminate(ctx, inv.Owner(), "cancelled by "+caller+" while no worker was running it"); err != nil {
			return inv, err
		}
	}
	return inv.End(ctx, investigation.StatusCancelled, "cancelled by "+caller, s.Now())
}
