package rules

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

const (
	// longClean is how many passes, with no failure, make a test's first flake worth more runs.
	longClean = 20
	// unexplained is the chance below which a test's past cannot explain its failures.
	unexplained = 0.05
)

// NewFlake is a flake that the change under test has brought.
type NewFlake struct {
	flake.Failure
	// Blocks is false where it only warns.
	Blocks bool
}

// FindNewFlakes looks among a job's excused failures and its repeated tests, all of which the
// window must have. Retried reports whether the runner's own retry made a test pass.
func (c *GateInput) FindNewFlakes(w *flake.Window, policy settings.Policy, retried func(testID string) bool) {
	index := indexOf(w, c.Run)
	if index < 0 {
		return
	}
	run, edits, repeats := newRunContext(w, index), map[string]flake.EditKind{}, map[string]flake.Repeated{}
	for _, edit := range c.Edits {
		edits[edit.Test] = edit.Kind
	}
	for _, r := range c.Repeated {
		repeats[r.Test] = r
	}
	for _, h := range w.Histories {
		at := slices.IndexFunc(c.Failures, func(f flake.Failure) bool { return f.ID == h.Test.ID })
		f, more := flake.Failure{Test: h.Test, Env: c.Job.Env, Evidence: []flake.Evidence{}}, repeats[h.Test.ID]
		if at >= 0 {
			f = c.Failures[at]
		}
		earlier, stands := c.StandingFlakes[h.Test.ID]
		if h.Override != nil || h.Test.RunError || at >= 0 && f.Decision != flake.Excused || at < 0 && more.Failures == 0 && !stands {
			continue
		}
		if more.Failures <= 1 && !stands && run.hasFailedOnTrunk(&h) {
			continue // it is an old flake, however often it has passed
		}
		t := testContext{runContext: run, past: run.timelineOf(&h)}
		// In a new project, the first branch to be seen counts as the default one.
		isChange := !t.isOnTarget() || c.Branched && policy.DefaultBranch == "" && w.DefaultBranch != "main" && w.DefaultBranch != "master"
		past := t.past.beforeChange()
		byRunner := at >= 0 && more.Failures == 0 && retried(f.ID)
		if at >= 0 && !byRunner && isChange {
			c.Failures[at].LongClean = past.Runs >= longClean && past.Failures == 0
		}
		if f.Why = c.whyNew(edits[f.ID], past, more); stands {
			f.Why, byRunner = earlier, false
		}
		if f.Why != "" {
			f.Decision, f.Reason, f.Checks = flake.Blocking, flake.ReasonNewFlake, 0
			blocks := isChange && policy.NewFlakes != flake.WarnOfNewFlakes && (!byRunner || policy.NewFlakes == flake.BlockRetriedFlakes)
			c.NewFlakes = append(c.NewFlakes, NewFlake{f, blocks})
		}
	}
}

// hasFailedOnTrunk is a quick test, which implies that beforeChange counts a failure.
func (c *runContext) hasFailedOnTrunk(h *flake.History) bool {
	for chain := range c.window.EachChain(h) {
		p := point{chain, &c.window.Runs[chain.Run]}
		if p.Run < c.index && p.hasFailure() && p.counts() && !p.isOfHunt() && p.run.Topic(c.window.DefaultBranch) == "" {
			return true
		}
	}
	return false
}

// beforeChange counts a test's results on the branches that a change is for.
func (t timeline) beforeChange() flake.Repeated {
	before := t.trunk
	if t.target != "" {
		before = slices.Concat(before, t.onTarget())
	}
	return flake.Repeated{Runs: len(before), Failures: countOf(before, point.hasFailure)}
}

// whyNew says why a test that flakes does so because of the change, or nothing. Past is its
// record on the branch that the change is for, and more how it did when it was repeated.
func (c *GateInput) whyNew(edit flake.EditKind, past, more flake.Repeated) string {
	how := "it failed and then passed"
	if more.Failures > 0 {
		how = fmt.Sprintf("it failed in %d of %s", more.Failures, flake.Plural(more.Runs, "more run"))
	}
	switch {
	case past.Runs == 0 && c.adds(edit):
		return "This change adds the test, and " + how + ". Make it steady before it is merged."
	case past.Failures == 0 && more.Failures > 0 && edit == flake.TestEdited:
		return "This change edits the test, which is not known to flake, and " + how + "."
	case more.Failures > 1 && chanceOfSoMany(past, more) < unexplained:
		return fmt.Sprintf("Before this change it failed in %d of %s. Now %s, which that cannot explain.", past.Failures, flake.Plural(past.Runs, "run"), how)
	default:
		return ""
	}
}

// adds reports whether the change adds a test that its target has never run. Where its source
// does not tell, the job's history does, unless a test has gone that may be the same one.
func (c *GateInput) adds(edit flake.EditKind) bool {
	known := len(c.Completeness) > 0 && c.Completeness[0].HasBase
	switch edit {
	case flake.TestAdded:
		return true
	case flake.TestEdited: // it is a new case of an old test
		return known
	case "":
		return known && len(c.Completeness[0].Missing) == 0 && (len(c.ChangedFiles) == 0 || slices.ContainsFunc(c.ChangedFiles, testFile.MatchString))
	default:
		return false
	}
}

// chanceOfSoMany is Fisher's exact test: the chance that the later runs would have as many of
// all the failures, or more, if the rate had not changed.
func chanceOfSoMany(past, later flake.Repeated) (chance float64) {
	ways := func(n, k int) float64 { return combin.LogGeneralizedBinomial(float64(n), float64(k)) }
	failures := past.Failures + later.Failures
	for k := later.Failures; k <= min(failures, later.Runs); k++ {
		chance += math.Exp(ways(later.Runs, k) + ways(past.Runs, failures-k) - ways(past.Runs+later.Runs, failures))
	}
	return chance
}

// applyNewFlake puts one in the place of its test's excuse, or beside it if the test passed.
func (g *gate) applyNewFlake(n NewFlake) {
	at := slices.IndexFunc(g.answer.Failures, func(f flake.Failure) bool { return f.ID == n.ID && f.Env == n.Env })
	if n.Blocks {
		g.answer.Tree = g.Tree
	}
	switch {
	case !n.Blocks:
		g.answer.Warnings = append(g.answer.Warnings, fmt.Sprintf("%s: %s. %s", flake.ReasonNewFlake, n.Test, n.Why))
	case at < 0:
		g.answer.Failures = append(g.answer.Failures, n.Failure)
	case g.answer.Failures[at].Decision == flake.Excused:
		g.answer.Failures[at] = n.Failure
	}
}
