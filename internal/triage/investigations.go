package triage

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/rules"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/starter"
)

// Caller is who asks for an investigation.
type Caller struct {
	Name           string
	IdempotencyKey string
}

// Investigate returns the one investigation of a subject's current uploads,
// starting it if need be, and reports whether it is new. One that ended
// unfinished is taken up again. It does not wait for the stages.
func (s *Service) Investigate(ctx context.Context, ref flake.ProjectRef, req flake.InvestigationRequest, caller Caller) (flake.Investigation, bool, error) {
	if err := flake.CheckLabel("Idempotency-Key", caller.IdempotencyKey); err != nil {
		return flake.Investigation{}, false, err
	}
	inv, origin, err := s.claim(ctx, ref, store.Claim{
		Subject: req.Subject, Again: req.Again, StartedBy: caller.Name,
		Idempotency: store.Idempotency{Key: caller.IdempotencyKey, Request: hash(req.Run, req.Test, req.Again)},
	})
	if err == nil {
		inv, err = s.tend(ctx, inv)
	}
	if err == nil && origin != store.Repeated && !inv.Status.Open() {
		if inv, err = inv.TakeOver(ctx, store.Owner{}, caller.Name); err == nil {
			inv, err = s.tend(ctx, inv)
		}
	}
	if err != nil {
		return flake.Investigation{}, false, err
	}
	full, err := inv.Read(ctx)
	return full, origin == store.Created, err
}

// claim completes a claim with the subject's key, and makes it.
func (s *Service) claim(ctx context.Context, ref flake.ProjectRef, c store.Claim) (store.Investigation, store.Origin, error) {
	if err := c.Check(); err != nil {
		return store.Investigation{}, 0, err
	}
	snapshot, err := s.snapshot(ctx, ref)
	if err != nil {
		return store.Investigation{}, 0, err
	}
	var uploads int64
	if c.Subject, uploads, err = identify(ctx, snapshot, c.Subject); err != nil {
		return store.Investigation{}, 0, err
	}
	revision, err := snapshot.Revision(ctx, c.Run)
	if err != nil {
		return store.Investigation{}, 0, err
	}
	c.Key, c.Rules, c.Now = hash(uploads, rules.Version, revision), rules.Version, s.Now()
	return snapshot.Claim(ctx, c)
}

// identify returns a subject in its canonical form, and a number that changes
// whenever it gets another upload.
func identify(ctx context.Context, snapshot store.Snapshot, subject flake.Subject) (flake.Subject, int64, error) {
	if subject.Run != "" {
		run, err := snapshot.Run(ctx, subject.Run)
		return subject, run.LastUpload, err
	}
	test, err := findCurrentTest(ctx, snapshot, subject.Test)
	if err != nil {
		return subject, 0, err
	}
	newest, err := snapshot.Newest(ctx, endOfTime)
	if err != nil {
		return subject, 0, err
	}
	last, err := snapshot.LastUpload(ctx, test, newest)
	return flake.Subject{Test: test.ID}, last, err
}

func hash(parts ...any) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%#v", parts)))
}

// mostTurns bounds how often an investigation is taken up again with nobody asking.
const mostTurns = 5

// tend brings an open investigation in line with its workflow: it starts one that
// is due, replaces one that is stranded, and records the end of one that closed
// without doing so itself.
func (s *Service) tend(ctx context.Context, inv store.Investigation) (store.Investigation, error) {
	if !inv.Status.Open() {
		return inv, nil
	}
	t, err := s.Connect(ctx, workOf(inv))
	if err != nil {
		return inv, err
	}
	state, err := t.describe(ctx, inv.Owner())
	switch {
	case err != nil:
		return inv, err
	case state.stranded:
		const reason = "the process that ran it has gone, so another takes over"
		if err := t.terminate(ctx, inv.Owner(), reason); err != nil {
			return inv, err
		}
		turn := inv.Turn
		if inv, err = inv.End(ctx, flake.StatusTerminated, reason, s.Now()); err != nil || inv.Turn != turn {
			return inv, err
		}
		if inv, err = inv.TakeOver(ctx, store.Owner{}, inv.StartedBy); err != nil {
			return inv, err
		}
		return s.tend(ctx, inv)
	case state.status == flake.StatusRunning:
		return inv, nil
	case state.missing && inv.Status == flake.StatusQueued:
		return inv, t.start(ctx, inv)
	case (state.missing || state.status == flake.StatusFailed) && inv.Turn < mostTurns:
		// It could not even record its end: the database was down for long, or Temporal has lost it.
		return inv.TakeOver(ctx, store.Owner{}, inv.StartedBy)
	default:
		return s.endAs(ctx, inv, state)
	}
}

// endAs records the end of an investigation whose workflow is no longer open.
func (s *Service) endAs(ctx context.Context, inv store.Investigation, state ownerState) (store.Investigation, error) {
	if state.missing {
		return inv.End(ctx, flake.StatusTerminated, "Temporal no longer has its workflow", s.Now())
	}
	return inv.End(ctx, state.status, fmt.Sprintf("its workflow was closed in Temporal, as %s", state.status), s.Now())
}

// Cancel stops an investigation. A running one records that itself, shortly
// after. One that has ended is left as it is.
func (s *Service) Cancel(ctx context.Context, ref flake.ProjectRef, id string) (flake.Investigation, error) {
	inv, err := s.find(ctx, ref, id)
	if err == nil && inv.Status.Open() {
		inv, err = s.cancel(ctx, inv)
	}
	if err != nil {
		return flake.Investigation{}, err
	}
	return inv.Read(ctx)
}

func (s *Service) cancel(ctx context.Context, inv store.Investigation) (store.Investigation, error) {
	t, err := s.Connect(ctx, Work{})
	if err != nil {
		return inv, err
	}
	state, err := t.describe(ctx, inv.Owner())
	if err != nil {
		return inv, err
	}
	if state.status == flake.StatusRunning && !state.stranded {
		return inv, ask(ctx, func(ctx context.Context) error { return ignoreClosed(starter.Cancel(ctx, t.Client, inv.WorkflowID)) })
	}
	if state.stranded {
		if err := t.terminate(ctx, inv.Owner(), "cancelled while no worker was running it"); err != nil {
			return inv, err
		}
	}
	return inv.End(ctx, flake.StatusCancelled, "", s.Now())
}

func (s *Service) find(ctx context.Context, ref flake.ProjectRef, id string) (store.Investigation, error) {
	project, err := s.Store.Project(ctx, ref)
	if err != nil {
		return store.Investigation{}, err
	}
	return project.Investigation(ctx, id)
}

// Investigation returns an investigation with all that it has produced so far.
func (s *Service) Investigation(ctx context.Context, ref flake.ProjectRef, id string) (flake.Investigation, error) {
	inv, err := s.find(ctx, ref, id)
	if err != nil {
		return flake.Investigation{}, err
	}
	return inv.Read(ctx)
}

// Investigations lists a project's investigations, newest first.
func (s *Service) Investigations(ctx context.Context, ref flake.ProjectRef, cursor string, limit int) (flake.Page[flake.InvestigationSummary], error) {
	project, err := s.Store.Project(ctx, ref)
	if err != nil {
		return flake.Page[flake.InvestigationSummary]{}, err
	}
	all, err := project.Investigations(ctx, cursor, limit+1)
	var summaries []flake.InvestigationSummary
	for _, inv := range all {
		if tests, _ := inv.Snapshot.TestWithID(ctx, inv.Test); len(tests) > 0 { // its id will do otherwise
			inv.TestName = tests[0].String()
		}
		summaries = append(summaries, inv.InvestigationSummary)
	}
	return flake.PageOf(summaries, limit, func(inv flake.InvestigationSummary) string { return inv.ID }), err
}
