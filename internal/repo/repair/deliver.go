package repair

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
	"github.com/inquest-ci/inquest/internal/wire/repairs"
)

// Conclude gives a file's record the outcome of its best patch. If that works and is
// not the user's own, it goes on a new branch of the checkout.
func (l *Lab) Conclude(ctx context.Context, f *CaseFile, budget time.Duration) (err error) {
	r := &f.Record
	if r.Outcome != "" {
		return nil
	}
	chosen := -1
	for _, outcome := range slices.Backward(repairs.Proofs()) {
		if i := slices.IndexFunc(r.Patches, func(p repairs.Patch) bool { return p.Outcome == outcome }); i >= 0 {
			chosen = i
		}
	}
	outcome, why := repairs.NoPatch, "No rule has a patch for it."
	if len(f.Reproducers) == 0 {
		outcome, why = repairs.NotReproduced, f.Flake.Why
	}
	if chosen >= 0 {
		patch := r.Patches[chosen]
		if r.Chosen, outcome, why = chosen+1, patch.Outcome, patch.Why; outcome.Works() && patch.Cause != "" {
			f.blame(patch.Cause)
		}
		if !outcome.Works() && outcome != repairs.NotReproduced && patch.Source != byUser {
			why = fmt.Sprintf("It needs a person: no patch was proved to work, of %d tried.", len(r.Patches))
		}
	}
	if !outcome.Works() && outcome != repairs.NotReproduced && f.Unasked != "" {
		why += " " + f.Unasked
	}
	if outcome != repairs.Verified && outcome != repairs.NotReproduced {
		r.ProductBug = l.productBug(ctx, f, budget)
	}
	if r.ProductBug != nil {
		lead := mayBeABug(*f.ProductChance) + " "
		if why = strings.TrimPrefix(why, lead); r.ProductBug.FailsWith != "" {
			lead += "It fails every time with " + r.ProductBug.FailsWith + ". "
		}
		why = lead + why
	}
	if outcome.Works() && r.Patches[chosen].Source != byUser {
		r.Why = why
		if r.Branch, err = l.branch(ctx, f, f.Tries[chosen].Commit); err != nil {
			return fmt.Errorf("put the patch on a branch: %w", err)
		}
	}
	r.Outcome, r.Why = outcome, why
	return nil
}

// GiveUp ends a repair that has not ended as unproven.
func (f *CaseFile) GiveUp(why string) {
	if f.Record.Outcome == "" {
		f.Record.GiveUp(why)
	}
}

// Salvage concludes a repair that was cut short, if an earlier patch of it works.
func (l *Lab) Salvage(ctx context.Context, f *CaseFile, problem string) error {
	if f.Record.Outcome != "" || !slices.ContainsFunc(f.Record.Patches, func(p repairs.Patch) bool { return p.Outcome.Works() }) {
		return nil
	}
	f.Record.EndChecks()
	err := l.Conclude(ctx, f, 0)
	f.Record.Why += " " + problem
	return err
}

var notInBranch = lazy.Compile(`[^A-Za-z0-9_]+`)

func (l *Lab) branch(ctx context.Context, f *CaseFile, patch string) (string, error) {
	name := "fix-" + strings.Trim(flake.Clip(notInBranch.ReplaceAllString(f.Flake.Name, "-"), 60), "-…")
	return l.Checkout.AddBranch(ctx, l.Workspace, l.Base, patch, name, Subject(f.Record)+"\n\n"+Evidence(f.Record))
}
