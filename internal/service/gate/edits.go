package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/audit"
	"github.com/inquest-ci/inquest/internal/wire/quote"
)

// decideJob is decide, with what only a job's own gate knows: the change's edits, and how tests did when repeated.
func (g loader) decideJob(ctx context.Context, tests []store.Test) (*flake.Window, error) {
	upload, err := findUpload(g.run, g.uploads, g.in.Upload)
	if err == nil {
		err = g.followRenames(ctx, upload)
	}
	if err != nil {
		return nil, err
	}
	for _, r := range g.in.Repeated {
		if r.Failures > 0 && !slices.ContainsFunc(tests, func(t store.Test) bool { return t.ID == r.Test }) {
			found, err := g.TestWithID(ctx, r.Test)
			if err != nil {
				return nil, err
			}
			tests = append(tests, found...)
		}
	}
	w, err := g.decide(ctx, tests)
	if err != nil || len(tests) == 0 {
		return w, err
	}
	passed := g.rosters.Passed(ctx, upload)
	g.in.FindNewFlakes(w, g.Policy, func(id string) bool {
		return slices.ContainsFunc(tests, func(t store.Test) bool { return t.ID == id && g.rosters.Has(passed, t) })
	})
	return w, g.rosters.Err()
}

// followRenames joins the histories of each test that has certainly been renamed or moved. For
// the others, it says how to.
func (g loader) followRenames(ctx context.Context, upload store.Upload) error {
	const mostAdvised = 10
	defaultBranch, err := g.DefaultBranch(ctx)
	note := audit.NewNote(g.now, "gate", "git shows the same test under a new name, in run "+flake.Clip(g.run.ID, 100))
	for _, edit := range g.in.Edits {
		if err != nil || edit.Was == "" || edit.Was == edit.Test {
			continue
		}
		old, unread := g.TestWithID(ctx, edit.Was)
		now, alsoUnread := g.TestWithID(ctx, edit.Test)
		if err = errors.Join(unread, alsoUnread); len(old) == 0 || len(now) == 0 {
			continue
		}
		if has := g.rosters.Roster(ctx, upload); g.rosters.Has(has, old[0]) || !g.rosters.Has(has, now[0]) {
			continue // they are joined already, or are two tests
		}
		if edit.Certain && !g.run.Dirty {
			err = g.Join(ctx, old[0], now[0], note)
		} else if len(g.in.Notes) < mostAdvised {
			command := quote.Command([]string{"inquest", "tests", "alias", old[0].ID, now[0].ID, "--project", g.Project.Project, "--reason", "renamed"})
			g.in.Notes = append(g.in.Notes, fmt.Sprintf("%s may be %s under a new name. If so, keep its history with: %s", now[0], old[0], command))
		}
	}
	if note.Why = "the default branch now runs it under the new name"; err == nil && g.run.Topic(defaultBranch) == "" && !g.run.Dirty {
		err = g.AdoptNames(ctx, upload, note)
	}
	return err
}
