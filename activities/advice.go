package activities

import (
	"context"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/starter"
)

// Research searches the web for the failures.
func (a *Investigation) Research(ctx context.Context, ref Ref) (starter.Stage, error) {
	return a.advise(ctx, ref, flake.StageResearch, a.Triage.Research)
}

// Browse captures sources as evidence.
func (a *Investigation) Browse(ctx context.Context, ref Ref) (starter.Stage, error) {
	return a.advise(ctx, ref, flake.StageBrowse, a.Triage.Browse)
}

// Hypothesize proposes causes.
func (a *Investigation) Hypothesize(ctx context.Context, ref Ref) (starter.Stage, error) {
	return a.advise(ctx, ref, flake.StageHypothesize, a.Triage.Hypothesize)
}

// Prioritize decides what to look at first.
func (a *Investigation) Prioritize(ctx context.Context, ref Ref) (starter.Stage, error) {
	return a.advise(ctx, ref, flake.StagePrioritize, a.Triage.Prioritize)
}

// Brief writes a short text for on-call.
func (a *Investigation) Brief(ctx context.Context, ref Ref) (starter.Stage, error) {
	return a.advise(ctx, ref, flake.StageBrief, a.Triage.Brief)
}
