package evidence

import (
	"context"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/provider/github"
	"github.com/inquest-ci/inquest/internal/store"
)

// Repository is what is known of a project's code: what checkouts have sent, and what GitHub says if
// the project is connected to it. That only advises, so it is asked a limited number of times, and not after an error.
type Repository struct {
	project store.Project
	gitHub  *github.Client
	name    string
	now     time.Time
	calls   int
	// Problem is the error, if any, after which GitHub was left alone.
	Problem error
}

// RepositoryOf returns a project's. The client may be nil.
func RepositoryOf(ctx context.Context, project store.Project, gitHub *github.Client, now time.Time) (*Repository, error) {
	r := &Repository{project: project, now: now}
	d, err := project.Destinations(ctx)
	if d.Repository != nil {
		r.gitHub, r.name = gitHub, *d.Repository
	}
	return r, err
}

// ask reports whether GitHub was asked, and has answered.
func (r *Repository) ask(ctx context.Context, call func(context.Context) error) bool {
	const mostCalls, longest = 100, 20 * time.Second
	if r.calls++; r.gitHub == nil || r.Problem != nil || r.calls > mostCalls {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, longest)
	defer cancel()
	r.Problem = call(ctx)
	return r.Problem == nil
}

// commit finds one by its id, and keeps what GitHub says of it.
func (r *Repository) commit(ctx context.Context, id string) (flake.Commit, bool, error) {
	commit, ok, err := r.project.Commit(ctx, id)
	if ok && commit.Parent != "" || err != nil || !flake.IsCommitID(id) {
		return commit, ok, err
	}
	var told flake.Commit
	if !r.ask(ctx, func(ctx context.Context) (err error) { told, err = r.gitHub.Commit(ctx, r.name, id); return err }) {
		return commit, ok, nil
	}
	return told, true, r.project.SaveSources(ctx, flake.Sources{Commits: []flake.Commit{told}}, r.now)
}

// Ownership is GitHub's, which it keeps for those who cannot ask, or else the latest that is stored.
func (r *Repository) Ownership(ctx context.Context) (o flake.Ownership, err error) {
	if r.ask(ctx, func(ctx context.Context) (err error) { o, err = r.gitHub.Ownership(ctx, r.name); return err }) {
		return o, r.project.SaveSources(ctx, flake.Sources{Ownership: &o}, r.now)
	}
	return r.project.Ownership(ctx)
}

// Name is OWNER/REPO, or empty if the project is connected to none.
func (r *Repository) Name() string { return r.name }
