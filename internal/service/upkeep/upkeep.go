// Package upkeep holds the scheduled jobs, each of which covers every project.
package upkeep

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/service/launch"
	"github.com/inquest-ci/inquest/internal/service/manage"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/audit"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

// Archive takes completed investigations. Sending one again changes nothing.
type Archive interface {
	Send(ctx context.Context, all []investigation.Archived) error
}

// Service runs the jobs.
type Service struct {
	Store *store.Store
	Now   func() time.Time
	// Archive, if set, is where investigations are exported to.
	Archive Archive
	// SendReviews sends a project's weekly reviews, and counts the messages.
	SendReviews func(context.Context, store.Project) (int, error)
}

// Progress is how far a job has got. A retry that is given it does only what is left.
type Progress struct {
	// Visited counts the projects that have been tried, oldest first. None is ever deleted.
	Visited int `json:"visited"`
	// Failed has the places of those among them that must be tried again.
	Failed []int `json:"failed,omitempty"`
	// What has been done so far.
	Changes  int `json:"changes,omitempty"`
	Reports  int `json:"reports,omitempty"`
	Runs     int `json:"runs,omitempty"`
	Exported int `json:"exported,omitempty"`
	Messages int `json:"messages,omitempty"`
}

// Run does what is left of a job, and says what all of it has done. It goes on past a
// project that fails, and tells save after each.
func (s *Service) Run(ctx context.Context, req launch.UpkeepRequest, p Progress, save func(Progress)) (string, error) {
	const mostProblems = 10
	if req.Job == launch.ExportVerdicts && s.Archive == nil {
		return "Skipped: INQUEST_MONGODB_URL is not set on this worker.", nil
	}
	refs, err := s.Store.AllProjects(ctx)
	if err != nil {
		return "", err
	}
	var problems []error
	for i, ref := range refs {
		if i < p.Visited && !slices.Contains(p.Failed, i) {
			continue
		}
		err := s.visit(ctx, ref, req, &p)
		p.Visited, p.Failed = max(p.Visited, i+1), slices.DeleteFunc(slices.Clone(p.Failed), func(place int) bool { return place == i })
		if err != nil {
			p.Failed, problems = append(p.Failed, i), append(problems, fmt.Errorf("%s/%s: %w", ref.Org, ref.Project, err))
		}
		if save(p); ctx.Err() != nil || errors.Is(err, flake.ErrUnavailable) { // so would the rest fail
			break
		}
	}
	problems = append(problems[:min(mostProblems, len(problems))], ctx.Err())
	if req.Job == launch.ApplyRetention {
		problems = append(problems, s.Store.PruneExpired(ctx, s.Now()))
	}
	return p.summary(req.Job), errors.Join(problems...)
}

func (s *Service) visit(ctx context.Context, ref flake.ProjectRef, req launch.UpkeepRequest, p *Progress) error {
	project, err := s.Store.Project(ctx, ref)
	if err != nil {
		return err
	}
	switch req.Job {
	case launch.SyncQuarantine:
		sync, err := manage.SyncQuarantine(ctx, project, false, audit.NewNote(s.Now(), "schedule", "sync"))
		if err == nil {
			p.Changes += len(sync.Changes)
		}
		return err
	case launch.ApplyRetention:
		pruned, err := project.Prune(ctx, s.Now())
		p.Reports, p.Runs = p.Reports+pruned.Reports, p.Runs+pruned.Runs
		return err
	case launch.SendReviews:
		sent, err := s.SendReviews(ctx, project)
		p.Messages += sent
		return err
	default:
		if req.Again {
			err = project.ForgetExports(ctx)
		}
		for n := 1; n > 0 && err == nil; p.Exported += n {
			n, err = s.exportSome(ctx, project)
		}
		return err
	}
}

func (p Progress) summary(job string) string {
	projects := flake.Plural(p.Visited, "project")
	switch job {
	case launch.SyncQuarantine:
		return fmt.Sprintf("Made %s to the quarantines of %s. Their audit logs say why.", flake.Plural(p.Changes, "change"), projects)
	case launch.ApplyRetention:
		return fmt.Sprintf("Deleted the raw reports of %s, and %s, in %s.", flake.Plural(p.Reports, "upload"), flake.Plural(p.Runs, "whole run"), projects)
	case launch.SendReviews:
		return fmt.Sprintf("Sent %s with weekly reviews, for those of %s that allow them.", flake.Plural(p.Messages, "message"), projects)
	default:
		return fmt.Sprintf("Exported %s of %s.", flake.Plural(p.Exported, "investigation"), projects)
	}
}

func (s *Service) exportSome(ctx context.Context, p store.Project) (int, error) {
	due, err := p.Unexported(ctx)
	if err != nil || len(due) == 0 {
		return 0, err
	}
	var all []investigation.Archived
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
