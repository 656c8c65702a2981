// Package advise holds the stages that follow a verdict. They ask outside services, as far
// as an org's AI policy allows, and never alter a verdict.
package advise

import (
	"context"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/brief"
	"github.com/inquest-ci/inquest/internal/provider"
	"github.com/inquest-ci/inquest/internal/service/investigate"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

// Service runs the advisory stages.
type Service struct {
	Providers
	Store *store.Store
	Now   func() time.Time
	// OnFault is told of an answer that was paid for and lost.
	OnFault func(flake.Fault)
}

// StageTimeout bounds all of one stage's calls, well within an activity's time.
const StageTimeout = 10 * time.Minute

// save stores a stage. If that has called a provider, repeating the activity would
// pay again, so it is tried again here instead, and then given up on.
func (s *Service) save(ctx context.Context, inv store.Investigation, stage investigation.Stage, out store.Output) (investigation.Stage, error) {
	const tries = 6
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := inv.SaveStage(ctx, stage, out, s.Now())
		if stage.Provider == "" || flake.Permanent(err) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithMaxTries(tries))
	if err != nil && stage.Provider != "" && !flake.Permanent(err) && ctx.Err() == nil {
		s.OnFault(flake.Fault{Cause: err, Activity: string(stage.Name)})
		err = flake.Errorf(flake.ErrConflict, "the answer of %s could not be stored, and is not asked for again: %w", stage.Provider, err)
	}
	return stage, err
}

func (s *Service) policy(ctx context.Context, name string) (settings.AIPolicy, error) {
	org, err := s.Store.Org(ctx, name)
	return org.AIPolicy, err
}

// stillPermits fails as a provider would if the policy has changed since a stage began.
func (s *Service) stillPermits(ctx context.Context, org, name string, withText bool) error {
	policy, err := s.policy(ctx, org)
	if err == nil && (!policy.Allows(name) || withText && !policy.SharesText(name)) {
		err = &provider.Error{Provider: name, Reason: investigation.PolicyOff, What: "was not called again, as the AI policy had changed"}
	}
	return err
}

// advising is what an advisory stage starts from.
type advising struct {
	investigation.Investigation
	org store.Org
}

func (s *Service) advising(ctx context.Context, inv store.Investigation) (a advising, err error) {
	if a.org, err = s.Store.Org(ctx, inv.Snapshot.Org); err == nil {
		a.Investigation, err = inv.Read(ctx)
	}
	return a, err
}

// Brief writes a short text for on-call, from whatever the earlier stages left.
func (s *Service) Brief(ctx context.Context, inv store.Investigation) (investigation.Stage, error) {
	full, err := investigate.Read(ctx, inv, s.Now())
	if err != nil {
		return investigation.Stage{}, err
	}
	stage := done(investigation.Stage{Name: investigation.StageBrief}, "Wrote the brief. Read it with: inquest investigations show %s", inv.ID)
	return s.save(ctx, inv, stage, store.Output{Brief: brief.Write(full)})
}
