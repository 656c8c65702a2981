package gate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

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
	if err == nil {
		g.in.StandingFlakes, err = g.standingFlakes(ctx, upload.Job)
	}
	if err != nil {
		return nil, err
	}
	others := slices.Sorted(maps.Keys(g.in.StandingFlakes))
	for _, r := range g.in.Repeated {
		if r.Failures > 0 {
			others = append(others, r.Test)
		}
	}
	for _, id := range others {
		if !slices.ContainsFunc(tests, func(t store.Test) bool { return t.ID == id }) {
			found, err := g.TestWithID(ctx, id)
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

// standingFlakes returns the new flakes that have blocked a job in this run, or on the same files
// in the branch's run before. Luck on a second try does not clear them.
func (g loader) standingFlakes(ctx context.Context, job flake.Job) (map[string]string, error) {
	const again = " That was an earlier try, and nothing has changed since."
	if job.Attempt == 1 && (g.in.Tree == "" || g.run.Branch == "" || !g.in.Branched) {
		return nil, nil
	}
	answers, err := g.AnswersOnBranch(ctx, g.run)
	standing := map[string]string{}
	for _, a := range answers {
		if a.Job == nil || a.Job.AnyAttempt() != job.AnyAttempt() || a.Run != g.run.ID && (a.Tree == "" || a.Tree != g.in.Tree) {
			continue
		}
		for _, f := range a.Failures {
			if f.Reason == flake.ReasonNewFlake {
				standing[f.ID] = strings.TrimSuffix(f.Why, again) + again
			}
		}
	}
	return standing, err
}

// followRenames joins the histories of each test that has certainly been renamed or moved. For
// the others, it says how to.
func (g loader) followRenames(ctx context.Context, upload store.Upload) error {
	const mostAdvised = 10
	defaultBranch, err := g.DefaultBranch(ctx)
	var certain [][2]store.Test
	for i := 0; err == nil && i < len(g.in.Edits); i++ {
		var tests []store.Test
		switch tests, err = g.renamed(ctx, upload, g.in.Edits[i]); {
		case tests == nil:
		case g.in.Edits[i].Certain && !g.run.Dirty:
			certain = append(certain, [2]store.Test(tests))
		case len(g.in.Notes) < mostAdvised:
			command := quote.Command([]string{"inquest", "tests", "alias", tests[0].ID, tests[1].ID, "--project", g.Project.Project, "--reason", "renamed"})
			g.in.Notes = append(g.in.Notes, fmt.Sprintf("%s may be %s under a new name. If so, keep its history with: %s", tests[1], tests[0], command))
		}
	}
	note := audit.NewNote(g.now, "gate", "git shows the same test under a new name, in run "+flake.Clip(g.run.ID, 100))
	if err == nil && len(certain) > 0 {
		var joined int
		if joined, err = g.Join(ctx, certain, note); joined > 0 {
			g.in.Notes = append(g.in.Notes, fmt.Sprintf("kept the history of %s, such as %s, now %s: `inquest audit` lists them",
				flake.Plural(joined, "renamed test"), certain[0][0], certain[0][1]))
		}
	}
	if note.Why = "the default branch now runs it under the new name"; err == nil && g.run.Topic(defaultBranch) == "" && !g.run.Dirty {
		err = g.AdoptNames(ctx, upload, note)
	}
	return err
}

// renamed returns a test's old and new name, unless they are joined already or cannot be one test.
func (g loader) renamed(ctx context.Context, upload store.Upload, edit flake.TestEdit) ([]store.Test, error) {
	if edit.Was == "" {
		return nil, nil
	}
	old, err := g.TestWithID(ctx, edit.Was)
	now, unread := g.TestWithID(ctx, edit.Test)
	if err := errors.Join(err, unread); err != nil || len(old) == 0 || len(now) == 0 || old[0].RunError || now[0].RunError {
		return nil, err
	}
	if has := g.rosters.Roster(ctx, upload); g.rosters.Has(has, old[0]) || !g.rosters.Has(has, now[0]) {
		return nil, nil
	}
	if run, err := g.RanTogether(ctx, old[0], now[0]); run != "" || err != nil {
		return nil, err
	}
	return append(old, now...), nil
}
