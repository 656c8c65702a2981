package evidence

import (
	"context"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/rules"
)

// How many onsets, and how many commits of each, are looked into.
const mostOnsets, mostCommits = 20, 200

// AddChanges gives a window the commits and packages that changed where its tests began to fail, as seen from a branch.
func (r *Repository) AddChanges(ctx context.Context, w *flake.Window, topic string) error {
	w.Changes = map[string]flake.Changes{}
	for _, f := range rules.Judge(w, topic) {
		if f.Onset == nil || len(w.Changes) == mostOnsets {
			continue
		}
		if _, ok := w.Changes[f.Onset.Key()]; ok {
			continue
		}
		changes, err := r.commitsAt(ctx, *f.Onset)
		if err == nil {
			changes.Packages, err = r.packagesAt(ctx, *f.Onset)
		}
		if err != nil {
			return err
		}
		w.Changes[f.Onset.Key()] = changes
	}
	return nil
}

// commitsAt follows first parents from the last suspect to the last good commit. If
// that is not among them, as after a rebase, only the suspect is sure to be of the change.
func (r *Repository) commitsAt(ctx context.Context, onset flake.Onset) (changes flake.Changes, err error) {
	for id := onset.LastSuspect; id != "" && len(changes.Commits) < mostCommits; {
		if changes.Whole = flake.SameCommit(id, onset.LastGood.Commit); changes.Whole {
			return changes, nil
		}
		commit, ok, err := r.commit(ctx, id)
		if err != nil {
			return changes, err
		} else if !ok {
			break
		}
		changes.Commits, id = append(changes.Commits, commit), commit.Parent
	}
	changes.Commits = changes.Commits[:min(1, len(changes.Commits))]
	return changes, nil
}

func (r *Repository) packagesAt(ctx context.Context, onset flake.Onset) ([]flake.Difference, error) {
	for _, tag := range onset.Tags {
		if tag.Name != flake.PackagesTag {
			continue
		}
		good, err := r.project.Packages(ctx, tag.From)
		if good == nil {
			return nil, err
		}
		bad, err := r.project.Packages(ctx, tag.To)
		if bad == nil {
			return nil, err
		}
		return bad.Since(good), nil
	}
	return nil, nil
}
