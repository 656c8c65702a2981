package report

import (
	"context"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/owners"
	"github.com/inquest-ci/inquest/internal/provider/github"
	"github.com/inquest-ci/inquest/internal/service/evidence"
	"github.com/inquest-ci/inquest/internal/store"
)

// Books keeps the code owners of a few projects at hand.
type Books struct {
	// GitHub, if set, is asked for those of a project that is connected to it.
	GitHub *github.Client
	cache  *lru.Cache[flake.ProjectRef, cachedBook]
}

type cachedBook struct {
	*owners.Book
	repository     string
	sentAt, readAt time.Time
	fromGitHub     bool
}

// Of returns a project's. GitHub tells of no change, so it is asked again after a while.
func (b *Books) Of(ctx context.Context, project store.Project, now time.Time) (*owners.Book, error) {
	const trusted = 15 * time.Minute
	repository, err := evidence.RepositoryOf(ctx, project, b.GitHub, now)
	if err != nil {
		return nil, err
	}
	sentAt, err := project.OwnershipSentAt(ctx)
	held, ok := b.cache.Get(project.ProjectRef)
	if err != nil || ok && (held.fromGitHub || held.sentAt.Equal(sentAt)) && held.repository == repository.Name() && now.Sub(held.readAt) < trusted {
		return held.Book, err
	}
	ownership, err := repository.Ownership(ctx)
	if err != nil {
		return nil, err
	}
	held = cachedBook{owners.Read(ownership), repository.Name(), sentAt, now, b.GitHub != nil && repository.Name() != "" && repository.Problem == nil}
	b.cache.Add(project.ProjectRef, held)
	return held.Book, nil
}
