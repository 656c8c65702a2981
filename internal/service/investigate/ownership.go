package investigate

import (
	"context"
	"errors"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/service/launch"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

// Claim finds the investigation for a workflow that has just started. It returns one that the
// workflow now owns, or that another has completed or is at work on. For the last, the workflow
// waits and claims again with its id as awaited, and so takes over if the other closes unfinished.
func (s *Service) Claim(ctx context.Context, project store.Project, req investigation.InvestigationRequest, me store.Owner, awaited string) (inv store.Investigation, err error) {
	t, err := s.Connect(ctx, launch.Work{})
	if err != nil {
		return inv, err
	}
	startedBy, err := t.Identity(ctx, me)
	if err != nil {
		return inv, err
	}
	if awaited != "" {
		inv, err = project.Investigation(ctx, awaited)
	} else {
		inv, _, err = s.claim(ctx, project, store.Claim{Subject: req.Subject, Again: req.Again, Owner: me, StartedBy: startedBy})
	}
	for err == nil && inv.Owner() != me && inv.Status != investigation.StatusCompleted {
		if !inv.Status.Open() && inv.Owner() == (store.Owner{WorkflowID: me.WorkflowID}) {
			return inv, flake.Errorf(flake.ErrConflict, "investigation %s was %s before this workflow began", inv.ID, inv.Status)
		}
		if !inv.Status.Open() {
			inv, err = inv.TakeOver(ctx, me, startedBy)
			continue
		}
		var state launch.State
		switch state, err = t.Describe(ctx, inv.Owner()); {
		case err != nil || state.Status == investigation.StatusRunning:
			return inv, err
		case state.Missing && inv.Status == investigation.StatusQueued:
			inv, err = inv.TakeOver(ctx, me, startedBy)
		default:
			inv, err = s.endAs(ctx, inv, state)
		}
	}
	return inv, err
}

// Resume returns the investigation that a workflow is working on, before a
// stage, or before its end if stage is empty.
//
// Claimed is the investigation that its history says that it claimed, and claimedBy
// the run that did. If that is another run, the workflow has been reset, and
// carries on in a revision of its own.
func (s *Service) Resume(ctx context.Context, project store.Project, me store.Owner, claimed, claimedBy string, stage investigation.StageName) (store.Investigation, error) {
	if inv, ok, err := project.OwnedBy(ctx, me); ok || err != nil {
		return inv, err
	}
	if claimed == "" || claimedBy == me.RunID {
		return store.Investigation{}, flake.Errorf(flake.ErrNotFound, "this workflow owns no investigation: it claimed none, or another has taken it over")
	}
	original, err := project.Investigation(ctx, claimed)
	if err != nil {
		return store.Investigation{}, err
	}
	kept := investigation.StageNames()
	if i := slices.Index(kept, stage); i >= 0 {
		kept = kept[:i]
	}
	return original.Fork(ctx, me, "temporal:reset", kept, s.Now())
}

// End records how an investigation ended. Skipped are the advisory stages that
// failed, and so could not record themselves.
func (s *Service) End(ctx context.Context, inv store.Investigation, status investigation.Status, problem string, skipped []investigation.Stage) (investigation.Investigation, error) {
	for _, stage := range skipped {
		// A conflict means that an earlier try got as far as ending it.
		if err := inv.SaveStage(ctx, stage, store.Output{}, s.Now()); err != nil && !errors.Is(err, flake.ErrConflict) {
			return investigation.Investigation{}, err
		}
	}
	if status == investigation.StatusCancelled {
		problem = "cancelled by " + s.stopper(ctx, inv)
	}
	inv, err := inv.End(ctx, status, problem, s.Now())
	if err != nil {
		return investigation.Investigation{}, err
	}
	return Read(ctx, inv, s.Now())
}
