package rules

import (
	"math"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/signature"
)

// ruledOn returns a test of whether a ruling is about a failure. To block, it is enough that any attempt
// resembles an error that was ruled on. To let a failure pass, it must have only those very errors.
func ruledOn(r flake.RuledErrors) func(point) bool {
	var known signature.Known
	for _, e := range r.Errors {
		known.Add(e.Link())
	}
	return func(p point) bool {
		if r.Kind != flake.RuledReal {
			_, differs := firstUnknown(&known, p)
			return p.hasFailure() && !differs
		}
		return slices.ContainsFunc(p.failures(), func(l flake.Link) bool {
			return known.Has(l) || slices.ContainsFunc(r.Errors, func(e flake.Signature) bool { return signature.Resemble(e.Text, l.Signature) })
		})
	}
}

// mendedAt returns the run by which an error that was ruled real had gone: the test had passed too
// often in a row for that error's rate, and on other code. One pass mends no bug that only shows at
// times, and a failure on any branch starts the count again.
func (t timeline) mendedAt(r flake.RuledErrors) (run int, ok bool) {
	isRuled, line := ruledOn(r), t.line()
	elsewhere := filter(t.all, func(p point) bool { return isRuled(p) && !p.run.Dirty && !slices.Contains(line, p) })
	line = slices.SortedStableFunc(slices.Values(slices.Concat(line, elsewhere)), byRun)
	if envs := distinct(filter(line, isRuled), envOf); len(envs) > 0 {
		line = filter(line, func(p point) bool { return slices.Contains(envs, p.Env) })
	}
	failures, first, newest := 0, 0, 0
	var clean []point
	for i, p := range line {
		switch {
		case isRuled(p):
			if failures++; failures == 1 {
				first = i
			}
			newest, clean = i, nil
		case p.Outcome == flake.Passed && p.run.StartedAt.After(r.AsOf):
			clean = append(clean, p)
			const rarest = 0.01                                                             // a window has room for the passes that rule this out
			rate := max(rarest, float64(failures-1)/float64(newest-first+1+imaginedPasses)) // the first failure only starts the count
			changed := failures == 0 || !flake.SameCommit(p.run.Commit, line[newest].run.Commit)
			if changed && math.Pow(1-rate, float64(len(clean))) < patternChance && len(distinct(clean, runOf)) >= minCleanResults {
				return p.Run, true
			}
		}
	}
	return 0, false
}

// applyRulings returns the rulings that are still in force. The failures of a bug that has been
// mended leave the timeline, or they would pass for flakes, and excuse the bug if it came back.
func (t *timeline) applyRulings(all []flake.RuledErrors) (inForce []flake.RuledErrors) {
	for _, r := range all {
		run, mended := 0, false
		if r.Kind == flake.RuledReal {
			run, mended = t.mendedAt(r)
		}
		if !mended {
			inForce = append(inForce, r)
			continue
		}
		inForce = slices.DeleteFunc(inForce, func(earlier flake.RuledErrors) bool { return earlier.ExpiresAt != nil }) // none that it replaced may return
		isRuled := ruledOn(r)
		ofBug := func(p point) bool { return p.Run < run && isRuled(p) }
		t.trunk = without(t.trunk, ofBug)
		for topic, points := range t.topics {
			t.topics[topic] = slices.DeleteFunc(points, ofBug)
		}
	}
	return inForce
}

// RulingsInForce returns those on a test that stand, less any whose error has been mended, as seen from a branch.
func RulingsInForce(w *flake.Window, h *flake.History, topic string) (rulings []flake.IncidentRuling) {
	if len(h.Rulings) == 0 {
		return nil
	}
	t := newTimeline(w, h, topic, len(w.Runs))
	for _, r := range t.applyRulings(h.Rulings) {
		rulings = append(rulings, r.IncidentRuling)
	}
	return rulings
}

// hasRuledReal reports whether a failure's error has been ruled real in a test, mended or not.
func hasRuledReal(h *flake.History, failure flake.Link) bool {
	return slices.ContainsFunc(h.Rulings, func(r flake.RuledErrors) bool { return r.Kind == flake.RuledReal && ruledOn(r)(pointOf(failure)) })
}

func pointOf(failure flake.Link) point {
	return point{Chain: &flake.Chain{Links: []flake.Link{failure}}}
}

// RuledReal finds a ruling that one of some errors of a test is real, unless that has been mended.
func RuledReal(w *flake.Window, h *flake.History, errors []flake.Signature) (flake.IncidentRuling, bool) {
	t := newTimeline(w, h, "", len(w.Runs))
	for _, r := range t.applyRulings(h.Rulings) {
		isRuled := ruledOn(r)
		if r.Kind == flake.RuledReal && slices.ContainsFunc(errors, func(e flake.Signature) bool { return isRuled(pointOf(e.Link())) }) {
			return r.IncidentRuling, true
		}
	}
	return flake.IncidentRuling{}, false
}

// rulingOn returns the newest ruling on a failure's error, or the zero one. It replaces any earlier.
func (t testContext) rulingOn(p point) flake.IncidentRuling {
	for _, r := range slices.Backward(t.rulings) {
		if r.Kind != flake.Noted && ruledOn(r)(p) {
			return r.IncidentRuling
		}
	}
	return flake.IncidentRuling{}
}

// ruledHarmless takes a person's word that a failure is a flake, or the infrastructure's doing, unless it lasts.
func (h *failureDecision) ruledHarmless(kind flake.RulingKind) bool {
	switch {
	case h.ruling.Kind != kind || h.Reason == flake.ReasonFailedReruns:
		return false
	case h.inARow > mostInARow || h.isBroken():
		return h.conclude(flake.Blocking, flake.ReasonTooManyFailures, "It keeps failing, and no ruling covers a break. %s", h.ruling)
	case kind == flake.RuledFlaky:
		return h.conclude(flake.Excused, flake.ReasonRuledFlaky, "%s", h.ruling)
	default:
		h.Rerunnable = true
		return h.conclude(flake.Inherited, flake.ReasonRuledInfrastructure, "%s", h.ruling)
	}
}
