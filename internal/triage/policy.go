package triage

import (
	"context"
	"errors"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/secret"
	"github.com/inquest-ci/inquest/internal/store"
)

// PolicyChange is an edit of a project's policy.
type PolicyChange struct {
	Edit func(*flake.Policy) error
	// IfMatch, if set, is the ETag of the policy that the edit is meant for.
	IfMatch string
	// Force accepts a default branch that has no run.
	Force bool
}

func (c PolicyChange) apply(policy *flake.Policy) error {
	err := c.Edit(policy)
	for i, pattern := range policy.NeverExcuse { // as the tests' own names are
		policy.NeverExcuse[i] = secret.MaskPattern(pattern)
	}
	return errors.Join(err, policy.Check())
}

// ChangePolicy edits a project's policy, and creates the project if need be.
func (s *Service) ChangePolicy(ctx context.Context, ref flake.ProjectRef, change PolicyChange, actor, reason string) (flake.Policy, error) {
	// An edit that no policy could take must not create a project.
	act, err := s.act(actor, reason)
	tried := flake.DefaultPolicy()
	if err := errors.Join(err, change.apply(&tried)); err != nil {
		return flake.Policy{}, err
	}
	project, err := s.Store.EnsureProject(ctx, ref)
	if err == nil && !change.Force && tried.DefaultBranch != "" && tried.DefaultBranch != project.Policy.DefaultBranch {
		err = checkBranch(ctx, project, tried.DefaultBranch)
	}
	if err != nil {
		return flake.Policy{}, err
	}
	return project.ChangePolicy(ctx, func(policy *flake.Policy) error {
		return errors.Join(flake.CheckETag(*policy, change.IfMatch), change.apply(policy))
	}, act)
}

// checkBranch refuses a default branch that is likely mistyped: it has no run, while the present one has.
func checkBranch(ctx context.Context, project store.Project, branch string) error {
	snapshot, err := project.Snapshot(ctx)
	if err != nil {
		return err
	}
	present, err := snapshot.DefaultBranch(ctx)
	hasRuns, unread := snapshot.HasBranch(ctx, branch)
	presentHasRuns, alsoUnread := snapshot.HasBranch(ctx, present)
	if err := errors.Join(err, unread, alsoUnread); err != nil || hasRuns || !presentHasRuns || present == "" {
		return err
	}
	return flake.Errorf(flake.ErrInvalid, "no run is on the branch %q, so every verdict from %q would be lost: check its name, or confirm it with --force", branch, present)
}
