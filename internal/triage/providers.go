package triage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/hypothesis"
	"github.com/inquest-ci/inquest/internal/provider"
	"github.com/inquest-ci/inquest/internal/ranking"
	"github.com/inquest-ci/inquest/internal/store"
)

// Providers are the outside services that advise. One that is nil is not configured.
// Each bounds its own time and retries, and fails with a *provider.Error.
type Providers struct {
	Searcher Searcher
	Browser  Browser
	Model    hypothesis.Model
	Ranker   ranking.Model
	Speaker  Speaker
	// Known lists every provider that there could be.
	Known []flake.ProviderState
}

// Searcher searches the web.
type Searcher interface {
	Search(ctx context.Context, query string) ([]flake.Source, error)
}

// Browser fetches a page.
type Browser interface {
	Name() string
	Fetch(ctx context.Context, address string) ([]byte, error)
}

// Speaker reads a text aloud, as an MP3.
type Speaker interface {
	Speak(ctx context.Context, text string) (io.ReadCloser, error)
}

// StagePatience bounds all of one stage's calls, well within an activity's time.
const StagePatience = 10 * time.Minute

// Advised returns an advisory stage that has already ended by itself. An activity
// that is repeated must not call its provider again.
func (s *Service) Advised(ctx context.Context, inv store.Investigation, name flake.StageName) (flake.Stage, bool, error) {
	stage, err := inv.Stage(ctx, name)
	return stage, stage.Provider != "", err
}

// save stores a stage. If that has called a provider, repeating the activity would
// pay again, so it is tried again here instead, and then given up on.
func (s *Service) save(ctx context.Context, inv store.Investigation, stage flake.Stage, out store.Output) (flake.Stage, error) {
	const tries = 6
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := inv.SaveStage(ctx, stage, out, s.Now())
		if stage.Provider == "" || flake.Permanent(err) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithMaxTries(tries))
	if err != nil && stage.Provider != "" && !flake.Permanent(err) && ctx.Err() == nil {
		s.Fault(flake.Fault{Cause: err, Activity: string(stage.Name)})
		err = flake.Errorf(flake.ErrConflict, "the answer of %s could not be stored, and is not asked for again: %w", stage.Provider, err)
	}
	return stage, err
}

// stillPermits fails as a provider would if the policy has changed since a stage began.
func (s *Service) stillPermits(ctx context.Context, org, name string, withText bool) error {
	policy, err := s.AIPolicy(ctx, org)
	if err == nil && (!policy.Allows(name) || withText && !policy.SharesText(name)) {
		err = &provider.Error{Provider: name, Reason: flake.PolicyOff, What: "was not called again, as the AI policy had changed"}
	}
	return err
}

// advising is what an advisory stage starts from.
type advising struct {
	flake.Investigation
	org store.Org
}

func (s *Service) advising(ctx context.Context, inv store.Investigation) (a advising, err error) {
	if a.org, err = s.Store.Org(ctx, inv.Snapshot.Org); err == nil {
		a.Investigation, err = inv.Read(ctx)
	}
	return a, err
}

// setback is why a stage did not get its provider's help. Its zero value is none.
type setback struct{ reason, why string }

// permit returns the setback, if any, in calling a provider that a variable configures.
func permit(policy flake.AIPolicy, name string, configured bool, variable string) setback {
	switch {
	case !configured:
		return setback{flake.NotConfigured, variable + " is not set"}
	case !policy.Enabled:
		return setback{flake.PolicyOff, "The org's AI policy is off (see `inquest admin ai-policy`)"}
	case !policy.Allows(name):
		return setback{flake.PolicyOff, "The org's AI policy does not allow " + name}
	default:
		return setback{}
	}
}

// setbackOf turns a provider's failure into a setback. Any other error is returned.
func setbackOf(err error) (setback, error) {
	if failure, ok := errors.AsType[*provider.Error](err); ok {
		return setback{failure.Reason, failure.Error()}, nil
	}
	return setback{}, err
}

// end gives a stage its status, and a summary that goes on from the setback's words.
func (b setback) end(stage flake.Stage, status flake.StageStatus, then string, args ...any) flake.Stage {
	stage.Status, stage.Reason, stage.Summary = status, b.reason, b.why+". "+fmt.Sprintf(then, args...)
	return stage
}

func done(stage flake.Stage, summary string, args ...any) flake.Stage {
	stage.Status, stage.Summary = flake.StageDone, fmt.Sprintf(summary, args...)
	return stage
}

func (s *Service) skip(ctx context.Context, inv store.Investigation, stage flake.Stage, b setback, then string) (flake.Stage, error) {
	return s.save(ctx, inv, b.end(stage, flake.StageSkipped, "%s", then), store.Output{})
}

// AIPolicy returns an org's AI policy.
func (s *Service) AIPolicy(ctx context.Context, name string) (flake.AIPolicy, error) {
	org, err := s.Store.Org(ctx, name)
	return org.AIPolicy, err
}

// ProviderStates says which providers an org's investigations would use.
func (s *Service) ProviderStates(ctx context.Context, org string) (flake.Page[flake.ProviderState], error) {
	policy, err := s.AIPolicy(ctx, org)
	states := append([]flake.ProviderState{}, s.Known...)
	for i, p := range states {
		states[i].On = p.Configured && (p.Policy == "" || policy.Allows(p.Policy))
	}
	return flake.Page[flake.ProviderState]{Items: states}, err
}

// ChangeAIPolicy edits an org's AI policy.
func (s *Service) ChangeAIPolicy(ctx context.Context, name string, edit func(*flake.AIPolicy) error, actor, reason string) (flake.AIPolicy, error) {
	act, err := s.act(actor, reason)
	if err != nil {
		return flake.AIPolicy{}, err
	}
	org, err := s.Store.Org(ctx, name)
	if err != nil {
		return flake.AIPolicy{}, err
	}
	return org.ChangeAIPolicy(ctx, func(policy *flake.AIPolicy) error { return errors.Join(edit(policy), policy.Check()) }, act)
}
