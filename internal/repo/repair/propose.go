package repair

import (
	"cmp"
	"context"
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
		if err := l.addByRules(ctx, f); err != nil || len(f.Tries) > tries {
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
	c := newCase(f.Test.Unit, f.causes(), 0)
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
	proposals, err := l.propose(ctx, c)
	if f.Flake.Kind != FailsAlone { // where all undo the same thing
		l.smallestFirst(ctx, proposals)
	}
	return proposals, err
}

func (l *Lab) propose(ctx context.Context, c Case) ([]Proposal, error) {
	if err := l.use(ctx, l.Base); err != nil {
		return nil, err
	}
	bounded, cancel := context.WithTimeout(ctx, 3*l.timeout) // it may run the culprits again
	defer cancel()
	return l.Propose(bounded, c)
}

// smallestFirst orders proposals by the files, and then the lines, that they change.
func (l *Lab) smallestFirst(ctx context.Context, proposals []Proposal) {
	sources := map[string][]string{}
	lines := func(p Proposal) (changed int) {
		for name, text := range p.Files {
			if sources[name] == nil {
				sources[name] = strings.Split(string(l.Workspace.Source(ctx, l.Base, path.Join(l.Checkout.Folder, name))), "\n")
			}
			changed += len(missing(strings.Split(string(text), "\n"), sources[name], strings.TrimSpace))
		}
		return changed
	}
	slices.SortStableFunc(proposals, func(a, b Proposal) int { return cmp.Or(len(a.Files)-len(b.Files), lines(a)-lines(b)) })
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

// addByRules adds the next proposal to pass a few runs. If none ever does, it adds
// the first of all, so that verifying it says why.
func (l *Lab) addByRules(ctx context.Context, f *CaseFile) error {
	proposals, err := l.proposals(ctx, f)
	if err != nil {
		return err
	}
	add := func(p Proposal, commit string) error {
		return l.add(ctx, f, repairs.Patch{Source: ByRules, Cause: p.Cause, Summary: p.Summary}, Try{Commit: commit, Pin: p.Pin})
	}
	hopeless := map[string]bool{}
	for f.Proposed < len(proposals) {
		p := proposals[f.Proposed]
		if f.Proposed++; hopeless[p.Summary] || f.hasHadEnoughOf(p.Summary) {
			continue
		}
		commit, err := l.commit(ctx, l.Base, p.Files)
		if err != nil {
			return err
		} else if slices.ContainsFunc(f.Tries, func(t Try) bool { return t.Commit == commit }) {
			continue
		}
		var promising bool
		if promising, hopeless[p.Summary], err = l.screen(ctx, f, commit); err != nil {
			return err
		} else if promising {
			return add(p, commit)
		}
	}
	if len(f.Tries) > 0 || len(proposals) == 0 {
		return nil
	}
	commit, err := l.commit(ctx, l.Base, proposals[0].Files)
	if err != nil {
		return err
	}
	return add(proposals[0], commit)
}

// hasHadEnoughOf reports whether more patches of a kind would only end as the earlier ones have.
// One that was still flaky had passed its few runs by luck, and one regression may be that patch's own.
func (f *CaseFile) hasHadEnoughOf(summary string) bool {
	alike := slices.DeleteFunc(slices.Clone(f.Record.Patches), func(p repairs.Patch) bool { return p.Summary != summary || p.Outcome == repairs.StillFlaky })
	return len(alike) > 1 || len(alike) == 1 && alike[0].Outcome != repairs.Regressed
}

// screen gives a patch a few runs. One that hangs makes its like hopeless.
func (l *Lab) screen(ctx context.Context, f *CaseFile, commit string) (promising, hopeless bool, err error) {
	const runs = 2
	if err := l.use(ctx, commit); err != nil {
		return false, false, err
	}
	for _, r := range f.Reproducers {
		for run := range runs {
			if outcome, err := l.attempt(ctx, f.testRun(r, run)); err != nil || !outcome.passed(f.Test) {
				return false, outcome.TimedOut, err
			}
		}
	}
	return true, false, nil
}

// add puts a patch in a file. Its commit is empty if it could not be made.
func (l *Lab) add(ctx context.Context, f *CaseFile, p repairs.Patch, try Try) (err error) {
	if try.Commit != "" {
		if p.Diff, err = l.shownDiff(ctx, try.Commit); err != nil {
			return err
		}
	}
	p.Checks = []repairs.Check{}
	f.Record.Patches, f.Tries = append(f.Record.Patches, p), append(f.Tries, try)
	l.Say("  patch %d, by %s: %s", len(f.Tries), p.Source, p.Summary)
	return nil
}

// shownDiff returns a commit's diff as it may be stored.
func (l *Lab) shownDiff(ctx context.Context, commit string) (string, error) {
	const longest = 256 << 10
	diff, err := l.Workspace.Diff(ctx, l.Base, commit)
	return flake.Clip(secret.MaskCredentials(strings.ToValidUTF8(string(diff), "\uFFFD")), longest), err
}
