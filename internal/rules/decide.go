package rules

import (
	"fmt"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Decide answers "is this failure real?" for each failure of one run in the
// window. It uses that run and earlier ones, and nothing later. Doubt blocks.
func Decide(w *flake.Window, runID string) []flake.Failure {
	index := slices.IndexFunc(w.Runs, func(r flake.Run) bool { return r.ID == runID })
	failures := []flake.Failure{}
	for _, test := range w.Unjudged {
		failures = append(failures, flake.Failure{Test: test, Decision: flake.Blocking, Reason: "too_many_tests", Why: "More tests failed than can be judged, and doubt blocks."})
	}
	if index < 0 {
		return failures
	}
	topic := w.Runs[index].Topic(w.DefaultBranch)
	for i := range w.Histories {
		h := &w.Histories[i]
		var run []point
		for c := range h.Chains {
			if h.Chains[c].Run == index && (h.Chains[c].Outcome.IsPass() || h.Chains[c].Outcome == flake.Failed) {
				run = append(run, point{&h.Chains[c], &w.Runs[index]})
			}
		}
		past := newTimeline(w, h, topic, index)
		c := trial{test: h.Test, past: past, record: newRecord(past.trunk, past.topics[topic]), run: run}
		for _, p := range filter(run, point.hasFailure) {
			f := flake.Failure{Test: h.Test, Env: p.Env, Signature: p.signature()}
			f.Decision, f.Reason, f.Why = c.decide(p)
			failures = append(failures, f)
		}
	}
	return failures
}

// trial is what is known of one test when a run is judged.
type trial struct {
	test   flake.Test
	past   timeline
	record *record
	run    []point // its results in the run, in every env
}

func (t trial) decide(p point) (decision flake.Decision, reason, why string) {
	if p.Outcome == flake.Recovered {
		return flake.Excused, "recovered", "It failed and then passed on a retry."
	}
	inEnv := func(q point) bool { return q.Env == p.Env }
	inARow := len(openStreak(filter(t.past.line(), inEnv)).failures) + 1
	r := t.record
	flakes, results := len(r.flakes), len(r.flakes)+len(r.passes)

	trunk := openStreak(filter(t.past.trunk, inEnv)).failures
	onTrunk := t.past.topic != "" && len(trunk) > 0 && last(trunk).signature() == p.signature()
	if onTrunk { // the branch may be older than those failures
		inARow = max(inARow, len(trunk)+1)
	}

	switch {
	case t.test.RunError:
		reason, why = "run_error", "A build, collection or set-up error is never excused."
	case !r.established() && len(t.past.topicsWithProof()) > 0:
		reason, why = "no_flake_history", "It has flaked only on other topic branches, which excuses nothing here."
	case !r.established():
		reason, why = "no_flake_history", "The test is not known to flake."
	case !r.knows(p.signature()):
		reason, why = "new_error", "The test flakes, but never with this error."
	case r.chanceOfStreak(p.Env, inARow) < blockChance && inARow > 1:
		reason, why = "too_many_failures", fmt.Sprintf("%d failures in a row are too many for a flake rate of %s.", inARow, percent(flakes, results))
	case r.chanceAcross(t.run) < blockChance:
		reason, why = "too_many_failures", fmt.Sprintf("Failing in %d of %d envs at once is too much for a flake rate of %s.",
			len(filter(t.run, point.failed)), len(t.run), percent(flakes, results))
	default:
		return flake.Excused, "known_flake", fmt.Sprintf("It has flaked with this error before (%d of %s), and this failure fits that rate.",
			flakes, flake.Plural(results, "result"))
	}

	if onTrunk {
		return flake.Inherited, "failing_on_default_branch", fmt.Sprintf("The default branch has failed this way since run %s.", trunk[0].run.ID)
	}
	return flake.Blocking, reason, why
}
