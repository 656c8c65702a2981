package repair

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Conclude gives a file's record the outcome of its best patch. If that works and is
// not the user's own, it goes on a new branch of the checkout.
func (l *Lab) Conclude(ctx context.Context, f *CaseFile) (err error) {
	r := &f.Record
	if r.Outcome != "" {
		return nil
	}
	chosen := -1
	for _, outcome := range slices.Backward(flake.Proofs()) {
		if i := slices.IndexFunc(r.Patches, func(p flake.Patch) bool { return p.Outcome == outcome }); i >= 0 {
			chosen = i
		}
	}
	outcome, why := flake.NoPatch, "No rule has a patch for it."
	if len(f.Reproducers) == 0 {
		outcome, why = flake.NotReproduced, f.Flake.Why
	}
	if chosen >= 0 {
		patch := r.Patches[chosen]
		if r.Chosen, outcome, why = chosen+1, patch.Outcome, patch.Why; outcome.Works() && patch.Cause != "" {
			f.blame(patch.Cause)
		}
		if !outcome.Works() && outcome != flake.NotReproduced && patch.Source != byUser {
			why = fmt.Sprintf("It needs a person: no patch was proved to work, of %d tried.", len(r.Patches))
		}
	}
	if !outcome.Works() && outcome != flake.NotReproduced && f.Unasked != "" {
		why += " " + f.Unasked
	}
	if outcome.Works() && r.Patches[chosen].Source != byUser {
		if r.Branch, err = l.branch(ctx, f, f.Tries[chosen].Commit); err != nil {
			return fmt.Errorf("put the patch on a branch: %w", err)
		}
	}
	r.Outcome, r.Why = outcome, why
	return nil
}

// GiveUp ends a repair that has not ended, and any patch that is not yet checked, as unproven.
func (f *CaseFile) GiveUp(why string) {
	r := &f.Record
	if r.Outcome != "" {
		return
	}
	r.Outcome, r.Why = flake.CouldNotVerify, why
	for i, patch := range r.Patches {
		if patch.Outcome == "" {
			r.Patches[i].Outcome, r.Patches[i].Why = flake.CouldNotVerify, "Its checks did not end."
		}
	}
}

var notInBranch = regexp.MustCompile(`[^A-Za-z0-9_]+`)

// branch commits a patch as the user, and fetches that into the checkout. It moves no
// branch that exists, and takes one that already has this very change.
func (l *Lab) branch(ctx context.Context, f *CaseFile, patch string) (string, error) {
	ours, theirs := l.Workspace.git(), l.Checkout.git()
	change, err := ours.run(ctx, "rev-parse", patch+"^{tree}", patch+"^")
	if err != nil {
		return "", err
	}
	prefix := "inquest/fix-"
	if _, err := l.Checkout.Resolve(ctx, "refs/heads/inquest"); err == nil { // git can have no branch below another
		prefix = "inquest-fix-"
	}
	stem := prefix + strings.Trim(flake.Clip(notInBranch.ReplaceAllString(f.Flake.Name, "-"), 60), "-…")
	name := stem
	for n := 2; ; n++ {
		has, err := theirs.run(ctx, "rev-parse", "refs/heads/"+name+"^{tree}", "refs/heads/"+name+"^")
		if has == change {
			return name, nil
		} else if _, absent := l.Checkout.Resolve(ctx, "refs/heads/"+name); err != nil && absent != nil {
			break
		}
		name = fmt.Sprintf("%s-%d", stem, n)
	}

	ours.env, ours.input = l.Checkout.author(ctx), []byte(Subject(f.Record)+"\n\n"+Evidence(f.Record))
	commit, err := ours.run(ctx, "commit-tree", "--no-gpg-sign", "-p", l.Base, patch+"^{tree}")
	if err == nil {
		_, err = ours.run(ctx, "update-ref", "refs/heads/delivery", commit)
	}
	if err == nil {
		_, err = theirs.run(ctx, "-c", "protocol.file.allow=always", "-c", "fetch.writeCommitGraph=false", "fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head",
			"--no-auto-gc", "--no-recurse-submodules", "--", l.Workspace.Path("git"), "refs/heads/delivery:refs/heads/"+name)
	}
	return name, err
}

// author has a commit be the user's, if git knows who that is.
func (c Checkout) author(ctx context.Context) []string {
	identity, _ := c.git().run(ctx, "-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT")
	name, rest, _ := strings.Cut(identity, " <")
	if email, _, ok := strings.Cut(rest, ">"); ok {
		return signature(name, email)
	}
	return signature("Inquest", "inquest@localhost")
}
