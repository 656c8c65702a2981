package repair

import (
	"context"
	"errors"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/secret"
	"github.com/inquest-ci/inquest/internal/wire/repairs"
)

// byUser is the source of a patch that neither rules nor a model made.
const byUser = "user"

// Adopt makes the user's own patch the only one in a file.
func (l *Lab) Adopt(ctx context.Context, f *CaseFile, diff []byte) error {
	if len(f.Tries) > 0 {
		return nil
	}
	commit, err := l.apply(ctx, diff)
	if err != nil {
		return err
	}
	return l.add(ctx, f, repairs.Patch{Source: byUser, Summary: "Your own patch"}, Try{Commit: commit})
}

// NextPatch adds a patch to a file, unless there is none left to try: first those of
// rules, and then those of a model, which may be nil.
func (l *Lab) NextPatch(ctx context.Context, f *CaseFile, model Model) error {
	const mostByRules, mostAsked = 6, 3
	tries := len(f.Tries)
	if f.Asked == 0 && tries < mostByRules {
		// A version that passed its few runs by luck leaves the others to be tried.
		if tries > 0 && f.Tries[tries-1].Screened && f.Record.Patches[tries-1].Outcome == repairs.StillFlaky {
			f.Proposed--
		}
		proposals, err := l.proposals(ctx, f)
		for ; err == nil && len(f.Tries) == tries && f.Proposed < len(proposals); f.Proposed++ {
			err = l.pick(ctx, f, proposals[f.Proposed])
		}
		if err != nil || len(f.Tries) > tries {
			return err
		}
	}
	// What a model gets to work will need review again if it did once.
	works := slices.ContainsFunc(f.Record.Patches, func(p repairs.Patch) bool { return p.Source != ByRules && p.Outcome.Works() })
	if model == nil || works || f.Asked == mostAsked || f.Unasked != "" {
		return nil
	}
	return l.askForPatch(ctx, f, model)
}

func (l *Lab) proposals(ctx context.Context, f *CaseFile) ([]Proposal, error) {
	c := Case{Unit: f.Test.Unit, Causes: f.causes()}
	culprits := f.Culprits
	if f.Flake.Kind == Brittle {
		c.Needs, culprits = culprits, nil
	}
	if f.Flake.SecondRun {
		culprits = append(slices.Clone(culprits), f.Test.Unit)
	}
	if f.Flake.Kind != FailsAlone { // what the source does not show, a run may
		for _, cause := range []string{SharedState, Ambient} {
			if !slices.Contains(c.Causes, cause) {
				c.Causes = append(c.Causes, cause)
			}
		}
	}
	if err := l.use(ctx, l.Base); err != nil {
		return nil, err
	}
	for _, unit := range culprits {
		culprit, err := l.watch(ctx, unit, f.FirstSeed)
		if err != nil {
			return nil, err
		}
		c.Culprits = append(c.Culprits, culprit)
	}
	if err := l.use(ctx, l.Base); err != nil {
		return nil, err
	}
	bounded, cancel := context.WithTimeout(ctx, l.timeout) // it may run the culprits again
	defer cancel()
	return l.Propose(bounded, c)
}

// watch runs a unit, and sees which files it leaves.
func (l *Lab) watch(ctx context.Context, unit Unit, seed int64) (Culprit, error) {
	c := Culprit{Unit: unit}
	if _, err := l.run(ctx, TestRun{Units: []Unit{unit}, Seed: seed}); err != nil {
		return c, err
	}
	made, err := l.Workspace.Untracked(ctx)
	if err != nil {
		return c, err
	}
	for _, file := range made {
		if name, ok := strings.CutPrefix(file, l.Checkout.Folder); ok && !strings.HasPrefix(path.Base(name), ".hypothesis") {
			c.Files = append(c.Files, name)
		}
	}
	entries, err := os.ReadDir(l.Workspace.Path("tmp"))
	for _, entry := range entries {
		if name := entry.Name(); !entry.IsDir() {
			c.TemporaryFiles = append(c.TemporaryFiles, name)
		} else if !strings.HasPrefix(name, "pytest-of-") {
			c.TemporaryFiles = append(c.TemporaryFiles, name+"/")
		}
	}
	return c, err
}

// pick adds the first version of a proposal to pass a few runs. If none does, it adds
// the first of all, so that verifying it says why.
func (l *Lab) pick(ctx context.Context, f *CaseFile, p Proposal) error {
	chosen, screened := "", false
	again := slices.ContainsFunc(f.Record.Patches, func(old repairs.Patch) bool { return old.Cause == p.Cause && old.Summary == p.Summary })
	for _, files := range p.Versions {
		commit, err := l.commit(ctx, l.Base, files)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(f.Tries, func(t Try) bool { return t.Commit == commit }) {
			continue
		}
		promising, hopeless := len(p.Versions) == 1, false
		if !promising {
			if promising, hopeless, err = l.screen(ctx, f, commit); err != nil {
				return err
			}
		}
		if promising || chosen == "" && !again {
			chosen, screened = commit, promising && len(p.Versions) > 1
		}
		if promising || hopeless {
			break
		}
	}
	if chosen == "" {
		return nil
	}
	return l.add(ctx, f, repairs.Patch{Source: ByRules, Cause: p.Cause, Summary: p.Summary}, Try{Commit: chosen, Screened: screened})
}

// screen gives a patch a few runs. One that hangs makes its like hopeless.
func (l *Lab) screen(ctx context.Context, f *CaseFile, commit string) (promising, hopeless bool, err error) {
	const runs = 2
	if err := l.use(ctx, commit); err != nil {
		return false, false, err
	}
	for _, r := range f.Reproducers {
		for run := range runs {
			outcome, err := l.run(ctx, f.testRun(r, run))
			if _, unrunnable := errors.AsType[*Unrunnable](err); err != nil && !unrunnable {
				return false, false, err
			}
			if !outcome.passed(f.Test) {
				return false, outcome.TimedOut, nil
			}
		}
	}
	return true, false, nil
}

// add puts a patch in a file. Its commit is empty if it could not be made.
func (l *Lab) add(ctx context.Context, f *CaseFile, p repairs.Patch, try Try) error {
	const longestDiff = 256 << 10
	if try.Commit != "" {
		diff, err := l.Workspace.Diff(ctx, l.Base, try.Commit)
		if err != nil {
			return err
		}
		p.Diff = flake.Clip(secret.MaskCredentials(strings.ToValidUTF8(string(diff), "\uFFFD")), longestDiff)
	}
	p.Checks = []repairs.Check{}
	f.Record.Patches, f.Tries = append(f.Record.Patches, p), append(f.Tries, try)
	l.Say("  patch %d, by %s: %s", len(f.Tries), p.Source, p.Summary)
	return nil
}
