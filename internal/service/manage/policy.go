// Package manage holds the changes that people make to a project: its policies, quarantine,
// aliases, exclusions and reviews. Each goes in the audit log with its note.
package manage

import (
	"context"
	"errors"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/secret"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/audit"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

// PolicyChange is an edit of a project's policy.
type PolicyChange struct {
	Edit func(*settings.Policy) error
	// IfMatch, if set, is the ETag of the policy that the edit is meant for.
	IfMatch string
	// Force accepts a default branch that has no run.
	Force bool
}

func (c PolicyChange) apply(policy *settings.Policy) error {
	err := c.Edit(policy)
	for i, pattern := range policy.NeverExcuse { // as the tests' own names are
		policy.NeverExcuse[i] = secret.MaskPattern(pattern)
	}
	return errors.Join(err, policy.Check())
}

// ChangePolicy edits a project's policy, and creates the project if need be.
func ChangePolicy(ctx context.Context, db *store.Store, ref flake.ProjectRef, change PolicyChange, note audit.Note) (settings.Policy, error) {
	// An edit that no policy could take must not create a project.
	tried := settings.DefaultPolicy()
	if err := errors.Join(note.Check(), change.apply(&tried)); err != nil {
		return settings.Policy{}, err
	}
	project, err := db.EnsureProject(ctx, ref)
	if err == nil && !change.Force && tried.DefaultBranch != "" && tried.DefaultBranch != project.Policy.DefaultBranch {
		err = checkBranch(ctx, project, tried.DefaultBranch)
	}
	if err != nil {
		return settings.Policy{}, err
	}
	return project.ChangePolicy(ctx, func(policy *settings.Policy) error {
		return errors.Join(settings.CheckETag(*policy, change.IfMatch), change.apply(policy))
	}, note)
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

// ChangeAIPolicy edits an org's AI policy. IfMatch, if set, is the ETag of the one that the edit is meant for.
func ChangeAIPolicy(ctx context.Context, org store.Org, edit func(*settings.AIPolicy) error, ifMatch string, note audit.Note) (settings.AIPolicy, error) {
	return org.ChangeAIPolicy(ctx, func(policy *settings.AIPolicy) error {
		return errors.Join(note.Check(), settings.CheckETag(*policy, ifMatch), edit(policy), policy.Check())
	}, note)
}
