package repair

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/repairs"
)

// suspicious lists the facts that a patch may not gain, or lose, and what comes of it.
var suspicious = []struct {
	kind    FactKind
	lost    bool
	outcome repairs.Proof
	what    string
}{
	{Skip, false, repairs.Regressed, "skips a test, or expects it to fail"},
	{Retry, false, repairs.CouldNotVerify, "retries until a test passes"},
	{Assertion, true, repairs.NeedsReview, "changes or removes an assertion"},
	{Rebinding, false, repairs.NeedsReview, "sets a value that an assertion reads"},
	{Input, true, repairs.NeedsReview, "changes or removes a value or a call"},
	{Exit, false, repairs.NeedsReview, "adds a way around an assertion"},
	{Stub, false, repairs.NeedsReview, "replaces code that may be under test"},
	{Hook, false, repairs.NeedsReview, "changes how tests are run"},
	{Sleep, false, repairs.NeedsReview, "adds or changes a fixed sleep"},
	{Poll, false, repairs.NeedsReview, "waits for a test to pass"},
}

// testsKept compares the test source that the patch changes.
func (v *verification) testsKept(ctx context.Context) (finding, error) {
	// Without the patch, which could otherwise make the product look like tests.
	if err := v.use(ctx, v.Base); err != nil {
		return finding{}, err
	}
	tests, err := v.TestSource(ctx, v.relativeFiles())
	if err != nil {
		return finding{}, err
	}
	for _, file := range v.files {
		if !slices.Contains(tests, v.relative(file)) {
			v.product = append(v.product, file)
			continue
		}
		before, err := v.Inspect(ctx, v.Workspace.Source(ctx, v.Base, file))
		if err != nil {
			return finding{}, err
		}
		after, err := v.Inspect(ctx, v.Workspace.Source(ctx, v.patch, file))
		if err != nil {
			return finding{}, err
		}
		v.noteSleeps(file, before, after)
		for _, s := range suspicious {
			facts := difference(before, after, s.kind, s.lost)
			if len(facts) == 0 {
				continue
			}
			words := fmt.Sprintf("%s (%s:%d)", s.what, file, facts[0].Line)
			if s.outcome != repairs.NeedsReview {
				return failed(s.outcome, "", "The patch %s.", words)
			}
			v.doubts = append(v.doubts, words)
		}
	}
	return passed("It adds no skip and no retry.")
}

// difference returns the facts of a kind that a patch loses, or else gains. A sleep
// may become a poll, which waits for the same thing and no longer.
func difference(before, after []Fact, kind FactKind, lost bool) []Fact {
	key := func(f Fact) Fact { return Fact{Kind: f.Kind, Text: f.Text} }
	only := func(kind FactKind, facts []Fact) []Fact {
		return slices.DeleteFunc(facts, func(f Fact) bool { return f.Kind != kind || f.Harmless })
	}
	if lost {
		return only(kind, missing(before, after, key))
	}
	gained := only(kind, missing(after, before, key))
	if kind == Poll {
		return gained[min(len(gained), len(only(Sleep, missing(before, after, key)))):]
	}
	return gained
}

// withinLimits is the last check, since a patch that fails it may still be right.
func (v *verification) withinLimits(ctx context.Context) (finding, error) {
	doubts := v.doubts
	if len(v.product) > 0 {
		doubts = append([]string{"changes more than test source (" + flake.Some(v.product, 3) + ")"}, doubts...)
	}
	if v.Undone { // a seed or a stopped clock would hide that too
		doubts = append(doubts, "may hide a bug, since what the test checks holds at first and not always later")
	}
	for _, file := range v.files {
		if pattern, ok := v.limits.Protecting(file); ok {
			doubts = append(doubts, fmt.Sprintf("touches %s, which the project protects as %q", file, pattern))
		}
	}
	diff, err := v.Workspace.Diff(ctx, v.Base, v.patch, "--text", "--output-indicator-new=>", "--output-indicator-old=<")
	if err != nil {
		return finding{}, err
	}
	changed := slices.DeleteFunc(strings.Split(strings.TrimRight(string(diff), "\r\n"), "\n"), func(line string) bool { return strings.IndexAny(line, "<>") != 0 })
	if len(changed) > v.limits.MaxPatchLines {
		doubts = append(doubts, fmt.Sprintf("changes %d lines, and the project allows %d", len(changed), v.limits.MaxPatchLines))
	}
	for _, pattern := range v.limits.ForbiddenPatterns {
		forbidden, err := regexp.Compile(pattern)
		if err != nil || slices.ContainsFunc(changed, func(line string) bool {
			return line[0] == '>' && forbidden.MatchString(strings.TrimSuffix(line[1:], "\r"))
		}) {
			doubts = append(doubts, fmt.Sprintf("adds a line that the project forbids as %q", pattern))
		}
	}
	lead := ""
	if site, hides, err := v.takesChanceOut(ctx, changed); err != nil {
		return finding{}, err
	} else if site != nil {
		v.ProductChance, lead = site, mayBeABug(*site)+" "
		doubts = slices.Insert(doubts, 0, "would hide that")
	} else if hides {
		doubts = append(doubts, "may take chance out of the product too, and so hide a bug there")
	}
	if len(doubts) > 0 {
		const most = 5
		return failed(repairs.NeedsReview, "", "%s%s it %s.", lead, repairs.AsksForReview, strings.Join(doubts[:min(most, len(doubts))], "; it "))
	}
	return passed("It changes %s, all of test source, and no assertion.", flake.Plural(len(changed), "line"))
}
