package triage

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/store"
)

// Claim finds the investigation for a workflow that has just started. It returns
// one that the workflow now owns, or one that another has completed. While another
// is at work it waits, and takes over if that one closes unfinished.
func (s *Service) Claim(ctx context.Context, ref flake.ProjectRef, req flake.InvestigationRequest, me store.Owner) (store.Investigation, error) {
	t, err := s.Connect(ctx, Work{})
	if err != nil {
		return store.Investigation{}, err
	}
	startedBy, err := t.identity(ctx, me)
	if err != nil {
		return store.Investigation{}, err
	}
	inv, _, err := s.claim(ctx, ref, store.Claim{Subject: req.Subject, Again: req.Again, Owner: me, StartedBy: startedBy})
	for err == nil && inv.Owner() != me && inv.Status != flake.StatusCompleted {
		inv, err = s.follow(ctx, t, inv, me, startedBy)
	}
	return inv, err
}

// follow takes one step with an unfinished investigation that is another's.
func (s *Service) follow(ctx context.Context, t Temporal, inv store.Investigation, me store.Owner, startedBy string) (store.Investigation, error) {
	if !inv.Status.Open() && inv.Owner() == (store.Owner{WorkflowID: me.WorkflowID}) {
		return inv, flake.Errorf(flake.ErrConflict, "investigation %s was %s before this workflow began", inv.ID, inv.Status)
	}
	if !inv.Status.Open() {
		return inv.TakeOver(ctx, me, startedBy)
	}
	state, err := t.describe(ctx, inv.Owner())
	switch {
	case err != nil:
		return inv, err
	case state.missing && inv.Status == flake.StatusQueued:
		return inv.TakeOver(ctx, me, startedBy)
	case state.status != flake.StatusRunning:
		return s.endAs(ctx, inv, state)
	}
	const poll = 250 * time.Millisecond
	if err := flake.Pause(ctx, poll); err != nil {
		return inv, err
	}
	return inv.Snapshot.Investigation(ctx, inv.ID)
}

// Resume returns the investigation that a workflow is working on, before a
// stage, or before its end if stage is empty.
//
// Claimed is the investigation that its history says that it claimed, and claimedBy
// the run that did. If that is another run, the workflow has been reset, and
// carries on in a revision of its own.
func (s *Service) Resume(ctx context.Context, ref flake.ProjectRef, me store.Owner, claimed, claimedBy string, stage flake.StageName) (store.Investigation, error) {
	project, err := s.Store.Project(ctx, ref)
	if err != nil {
		return store.Investigation{}, err
	}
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
	kept := flake.StageNames()
	if i := slices.Index(kept, stage); i >= 0 {
		kept = kept[:i]
	}
	return original.Fork(ctx, me, "temporal:reset", kept, s.Now())
}

// End records how an investigation ended. Skipped are the advisory stages that
// failed, and so could not record themselves.
func (s *Service) End(ctx context.Context, inv store.Investigation, status flake.Status, problem string, skipped []flake.Stage) (flake.Investigation, error) {
	for _, stage := range skipped {
		// A conflict means that an earlier try got as far as ending it.
		if err := inv.SaveStage(ctx, stage, store.Output{}, s.Now()); err != nil && !errors.Is(err, flake.ErrConflict) {
			return flake.Investigation{}, err
		}
	}
	inv, err := inv.End(ctx, status, problem, s.Now())
	if err != nil {
		return flake.Investigation{}, err
	}
	return inv.Read(ctx)
}
