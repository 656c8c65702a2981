package gate

import (
	"context"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/secret"
	"github.com/inquest-ci/inquest/internal/store"
)

// SaveSources stores what a job or a checkout knows of the code and packages under test.
func SaveSources(ctx context.Context, db *store.Store, ref flake.ProjectRef, s flake.Sources, now time.Time) (receipt flake.SourcesReceipt, err error) {
	for i, c := range s.Commits {
		s.Commits[i].Subject = secret.MaskCredentials(c.Subject)
	}
	for name, version := range s.Packages {
		s.Packages[name] = secret.MaskCredentials(version)
	}
	if b := s.Bisection; b != nil {
		if b.Summary = secret.MaskCredentials(b.Summary); b.Culprit != nil {
			b.Culprit.Subject = secret.MaskCredentials(b.Culprit.Subject)
		}
	}
	if len(s.Packages) > 0 {
		receipt.Tag = flake.PackagesTag + "=" + s.Packages.Digest()
	}
	project, err := db.EnsureProject(ctx, ref)
	if err != nil {
		return receipt, err
	}
	if s.Ownership != nil {
		if stands, err := ownershipStands(ctx, project, s.Ownership.Branch); err != nil {
			return receipt, err
		} else if stands {
			s.Ownership = nil
		}
	}
	return receipt, project.SaveSources(ctx, s, now)
}

// ownershipStands reports whether the project has code owners that those of a branch may not replace.
func ownershipStands(ctx context.Context, project store.Project, branch string) (bool, error) {
	sentAt, err := project.OwnershipSentAt(ctx)
	if err != nil || sentAt.IsZero() || branch == "" {
		return false, err
	}
	defaultBranch, err := project.DefaultBranch(ctx)
	return defaultBranch != "" && branch != defaultBranch, err
}
