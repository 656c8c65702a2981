package triage

import (
	"context"
	"errors"
	"fmt"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/store"
)

// Archive takes completed investigations. Sending one again changes nothing.
type Archive interface {
	Send(ctx context.Context, all []flake.Archived) error
}

// eachProject goes on past one that fails.
func (s *Service) eachProject(ctx context.Context, fn func(store.Project) error) (projects string, err error) {
	const mostProblems = 10
	refs, err := s.Store.AllProjects(ctx)
	if err != nil {
		return "", err
	}
	var problems []error
	for _, ref := range refs {
		project, err := s.Store.Project(ctx, ref)
		if err == nil {
			err = fn(project)
		}
		if err != nil && len(problems) < mostProblems {
			problems = append(problems, fmt.Errorf("%s/%s: %w", ref.Org, ref.Project, err))
		}
		if ctx.Err() != nil || errors.Is(err, flake.ErrUnavailable) { // so would the rest
			break
		}
	}
	return flake.Plural(len(refs), "project"), errors.Join(problems...)
}

// SyncQuarantines syncs every project's quarantine, and says what changed.
func (s *Service) SyncQuarantines(ctx context.Context) (string, error) {
	changes := 0
	projects, err := s.eachProject(ctx, func(p store.Project) error {
		sync, err := s.SyncQuarantine(ctx, p.ProjectRef, false, "schedule")
		changes += len(sync.Changes)
		return err
	})
	return fmt.Sprintf("Made %s to the quarantines of %s. Their audit logs say why.", flake.Plural(changes, "change"), projects), err
}

// ApplyRetention deletes what each project's policy no longer keeps, and says how much.
func (s *Service) ApplyRetention(ctx context.Context) (string, error) {
	var reports, runs int
	projects, err := s.eachProject(ctx, func(p store.Project) error {
		pruned, err := p.Prune(ctx, s.Now())
		reports, runs = reports+pruned.Reports, runs+pruned.Runs
		return err
	})
	return fmt.Sprintf("Deleted the raw reports of %s, and %s, in %s.", flake.Plural(reports, "upload"), flake.Plural(runs, "whole run"), projects),
		errors.Join(err, s.Store.PruneExpired(ctx, s.Now()))
}

// ExportVerdicts sends the archive the completed investigations that it has not had,
// or again all of them, and says how many.
func (s *Service) ExportVerdicts(ctx context.Context, again bool) (string, error) {
	if s.Archive == nil {
		return "Skipped: INQUEST_MONGODB_URL is not set on this worker.", nil
	}
	sent := 0
	projects, err := s.eachProject(ctx, func(p store.Project) (err error) {
		if again {
			err = p.ForgetExports(ctx)
		}
		for n := 1; n > 0 && err == nil; sent += n {
			n, err = s.exportSome(ctx, p)
		}
		return err
	})
	return fmt.Sprintf("Exported %s of %s.", flake.Plural(sent, "investigation"), projects), err
}

func (s *Service) exportSome(ctx context.Context, p store.Project) (int, error) {
	due, err := p.Unexported(ctx)
	if err != nil || len(due) == 0 {
		return 0, err
	}
	var all []flake.Archived
	for _, inv := range due {
		full, err := inv.Read(ctx)
		if err != nil {
			return 0, err
		}
		all = append(all, full.Archived(p.ProjectRef, inv.EvidenceHash))
	}
	if err := s.Archive.Send(ctx, all); err != nil {
		return 0, err
	}
	return len(due), p.MarkExported(ctx, due)
}
