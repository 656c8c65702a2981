// Package investigate starts and ends investigations, and holds the stages that the rules decide.
package investigate

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/rules"
	"github.com/inquest-ci/inquest/internal/provider/github"
	"github.com/inquest-ci/inquest/internal/service/launch"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

// Service keeps investigations and their workflows in step.
type Service struct {
	Store   *store.Store
	Connect launch.Connector
	Now     func() time.Time
	// GitHub is nil without a token.
	GitHub *github.Client
}

// Caller is who asks for an investigation.
type Caller struct {
	Name           string
	IdempotencyKey string
}

// Investigate returns the one investigation of a subject's current uploads,
// starting it if need be, and reports whether it is new. One that ended
// unfinished is taken up again. It does not wait for the stages.
func (s *Service) Investigate(ctx context.Context, project store.Project, req investigation.InvestigationRequest, caller Caller) (investigation.Investigation, bool, error) {
	if err := flake.CheckLabel("Idempotency-Key", caller.IdempotencyKey); err != nil {
		return investigation.Investigation{}, false, err
	}
	inv, origin, err := s.claim(ctx, project, store.Claim{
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
		return investigation.Investigation{}, false, err
	}
	full, err := Read(ctx, inv, s.Now())
	return full, origin == store.Created, err
}

// claim completes a claim with the subject's key, and makes it.
func (s *Service) claim(ctx context.Context, project store.Project, c store.Claim) (store.Investigation, store.Origin, error) {
	if err := c.Check(); err != nil {
		return store.Investigation{}, 0, err
	}
	snapshot, err := project.Snapshot(ctx)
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
func identify(ctx context.Context, snapshot store.Snapshot, subject investigation.Subject) (investigation.Subject, int64, error) {
	if subject.Run != "" {
		run, err := snapshot.Run(ctx, subject.Run)
		return subject, run.LastUpload, err
	}
	test, err := snapshot.FindCurrentTest(ctx, subject.Test)
	if err != nil {
		return subject, 0, err
	}
	newest, err := snapshot.Newest(ctx, store.EndOfTime)
	if err != nil {
		return subject, 0, err
	}
	last, err := snapshot.LastUpload(ctx, test, newest)
	return investigation.Subject{Test: test.ID}, last, err
}

func hash(parts ...any) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%#v", parts)))
}
