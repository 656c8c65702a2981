package repair

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/secret"
	"github.com/inquest-ci/inquest/internal/wire/repairs"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

// verification is the proof of one patch.
type verification struct {
	*Lab
	*CaseFile
	// patch is its commit, pin its proposal's, and shown its record.
	patch, pin string
	shown      *repairs.Patch
	// files are those that it changes, from the top of the repository, and product those
	// of them that are not test source.
	files, product []string
	limits         settings.EditLimits
	// doubts are what a person must look at, as comparing its source has found.
	doubts []string
	// sleeps has the lines of those that it removes, by file, and polls means that it adds a poll.
	sleeps map[string][]int
	polls  bool
	// budget bounds the runs that only tell an old flake from a new failure.
	budget time.Duration
}

// finding is what one check has found. Its outcome is empty if the patch has passed.
type finding struct {
	outcome      repairs.Proof
	says, output string
}

func passed(says string, args ...any) (finding, error) {
	return finding{says: fmt.Sprintf(says, args...)}, nil
}

func failed(outcome repairs.Proof, output, says string, args ...any) (finding, error) {
	return finding{outcome, fmt.Sprintf(says, args...), output}, nil
}

// Verify gives a file's patch its checks and its outcome. The cheap checks come
// first, and none runs a patch that skips or retries.
func (l *Lab) Verify(ctx context.Context, f *CaseFile, number int, limits settings.EditLimits, budget time.Duration) (err error) {
	patch, try := &f.Record.Patches[number-1], &f.Tries[number-1]
	if patch.Outcome != "" {
		return nil
	}
	v := &verification{Lab: l, CaseFile: f, patch: try.Commit, pin: try.Pin, shown: patch, limits: limits, sleeps: map[string][]int{}, budget: budget}
	if v.files, err = l.Workspace.Changed(ctx, l.Base, try.Commit); err != nil {
		return err
	}
	checks, last := []repairs.Check{}, finding{}
	for _, check := range []struct {
		name string
		make func(context.Context) (finding, error)
	}{
		{"fails_before", v.failsBefore},
		{"tests_kept", v.testsKept},
		{"builds", v.builds},
		{"passes", v.passes},
		{"suite", v.suiteHolds},
		{"assertions_reached", v.assertionsReached},
		{"within_limits", v.withinLimits},
	} {
		// A build or a linter that was stopped looks like one that failed.
		if last, err = check.make(ctx); ctx.Err() != nil {
			return ctx.Err()
		}
		if unchecked, ok := errors.AsType[Unchecked](err); ok {
			v.doubts = append(v.doubts, fmt.Sprintf("has not had the check %s, as %s", check.name, unchecked))
			checks = append(checks, repairs.Check{Name: check.name, Summary: fmt.Sprintf("Not checked: %s.", unchecked)})
			l.Say("    %s Not checked: %s.", Mark(false), unchecked)
			continue
		}
		if unrunnable, ok := errors.AsType[*Unrunnable](err); ok && l.current() == try.Commit {
			last, err = failed(repairs.Regressed, unrunnable.Output, "With the patch, the test is gone, or does not load.")
		}
		if err != nil {
			return err
		}
		checks = append(checks, repairs.Check{Name: check.name, Passed: last.outcome == "", Summary: last.says})
		if l.Say("    %s %s", Mark(last.outcome == ""), last.says); last.outcome != "" {
			break
		}
	}
	patch.Checks, patch.Outcome, patch.Why, try.Output = checks, last.outcome, last.says, last.output
	if last.outcome == "" {
		patch.Outcome, patch.Why = repairs.Verified, "It passed every check."
	}
	return nil
}

func (v *verification) failsBefore(ctx context.Context) (finding, error) {
	if v.FailsBefore == nil {
		check, err := v.reproduceAgain(ctx)
		if err != nil {
			return finding{}, err
		}
		v.FailsBefore = &check
	}
	if !v.FailsBefore.Passed {
		return failed(repairs.NotReproduced, "", "%s", v.FailsBefore.Summary)
	}
	return passed("%s", v.FailsBefore.Summary)
}

// reproduceAgain gives each reproducer as many runs to fail as a patch has to pass.
func (v *verification) reproduceAgain(ctx context.Context) (repairs.Check, error) {
	if err := v.use(ctx, v.Base); err != nil {
		return repairs.Check{}, err
	}
	var rates []string
	for _, r := range v.Reproducers {
		for run := 0; ; run++ {
			if run == r.proofRuns() {
				return repairs.Check{Summary: fmt.Sprintf("Without a patch, it no longer fails in %d runs%s.", run, r.setting(v.Test))}, nil
			}
			outcome, err := v.run(ctx, v.testRun(r, run))
			if err != nil {
				return repairs.Check{}, err
			}
			if outcome.failed(v.Test) {
				break
			}
		}
		rates = append(rates, fmt.Sprintf("%d of %d runs%s", r.Failures, r.Runs, r.setting(v.Test)))
	}
	return repairs.Check{Passed: true, Summary: "Without the patch it failed " + flake.Some(rates, 3) + ", and did so again."}, nil
}

// setting says, for a sentence, how a test is run in a test run.
func (t TestRun) setting(test Test) string {
	var words string
	if others := slices.DeleteFunc(slices.Clone(t.Units), func(u Unit) bool { return u == test.Unit }); len(others) > 0 {
		words += " after " + others[0].Name + strings.Repeat(" and others", min(1, len(others)-1))
	}
	for _, condition := range []struct {
		holds bool
		words string
	}{{t.Twice, " twice in one process"}, {t.Race, " with -race"}, {t.Load, " under load"}} {
		if condition.holds {
			words += condition.words
		}
	}
	return words
}

// relativeFiles returns those that the patch changes, as the runner names them.
func (v *verification) relativeFiles() (files []string) {
	for _, file := range v.files {
		files = append(files, v.relative(file))
	}
	return files
}

func (v *verification) builds(ctx context.Context) (finding, error) {
	lint := func(commit string) (Lint, error) {
		if err := v.use(ctx, commit); err != nil {
			return Lint{}, err
		}
		return v.Lint(ctx, v.relativeFiles())
	}
	after, err := lint(v.patch)
	if err != nil {
		return finding{}, err
	}
	if after.Broken != "" {
		return failed(repairs.Regressed, after.Broken, "The patch does not compile.")
	}
	if len(after.Findings) > 0 {
		before, err := lint(v.Base)
		if err != nil {
			return finding{}, err
		}
		if added := missing(after.Findings, before.Findings, func(s string) string { return s }); len(added) > 0 {
			return failed(repairs.Regressed, strings.Join(added, "\n"), "The patch has %s from %s: %s", flake.Plural(len(added), "new finding"), after.Tools, flake.Clip(secret.Mask(flake.Some(added, 3)), 500))
		}
	}
	if after.Tools == "" {
		return passed("It compiles. No linter is installed.")
	}
	return passed("It compiles, with nothing new from %s.", after.Tools)
}

// missing returns the items that others lack, counting each as often as it occurs.
func missing[T any, K comparable](items, others []T, key func(T) K) (lacking []T) {
	counts := map[K]int{}
	for _, other := range others {
		counts[key(other)]++
	}
	for _, item := range items {
		if counts[key(item)]--; counts[key(item)] < 0 {
			lacking = append(lacking, item)
		}
	}
	return lacking
}

func (v *verification) passes(ctx context.Context) (finding, error) {
	if err := v.use(ctx, v.patch); err != nil {
		return finding{}, err
	}
	var counts []string
	sure := true
	for _, r := range v.Reproducers {
		runs, said := r.proofRuns(), time.Now()
		for run := range runs {
			if found, err := v.passesOnce(ctx, v.testRun(r, run), fmt.Sprintf("run %d of %d", run+1, runs)); err != nil || found.outcome != "" {
				return found, err
			}
			if time.Since(said) > 10*time.Second {
				v.Say("      %d of %d runs have passed", run+1, runs)
				said = time.Now()
			}
		}
		counts, sure = append(counts, fmt.Sprintf("%d runs%s", runs, r.setting(v.Test))), sure && runs >= r.sureRuns()
	}
	for _, guard := range v.Guards {
		if found, err := v.passesOnce(ctx, guard, "a run"); err != nil || found.outcome != "" {
			return found, err
		}
	}
	if found, err := v.sleptTooLittle(ctx); err != nil || found.outcome != "" {
		return found, err
	}
	if !sure {
		v.doubts = append(v.doubts, "is of a test that fails too seldom for its runs to prove anything")
		return passed("With it, it passed %s.", flake.Some(counts, 3))
	}
	return passed("With it, it passed %s. Even at the lowest rate that fits its failures, chance would do so less than once in 100.", flake.Some(counts, 3))
}

func (v *verification) passesOnce(ctx context.Context, t TestRun, which string) (finding, error) {
	outcome, err := v.run(ctx, t)
	if err != nil {
		return finding{}, err
	}
	for _, r := range outcome.of(v.Test) {
		if r.Failed {
			return failed(repairs.StillFlaky, r.Output, "With the patch it failed %s%s.", which, t.setting(v.Test))
		}
	}
	tests := []Test{v.Test}
	for _, unit := range t.Units {
		tests = append(tests, Test{Unit: unit})
	}
	for _, test := range tests {
		if runs := len(outcome.of(test)); runs == 0 || t.Twice && runs == 1 {
			return failed(repairs.Regressed, "", "With the patch, %s is gone, skipped or not reached.", test.ID())
		}
	}
	return finding{}, nil
}
