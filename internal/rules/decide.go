package rules

import (
	"fmt"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Decide answers "is this failure real?" for each failure of one run in the
// window. It uses that run and earlier ones, and nothing later. Doubt blocks.
func Decide(w *flake.Window, runID string) []flake.Failure {
	index := indexOf(w, runID)
	failures := []flake.Failure{}
	for _, test := range w.Unjudged {
		failures = append(failures, flake.Failure{Test: test, Decision: flake.Blocking, Reason: "too_many_tests", Why: "More tests failed than can be judged, and doubt blocks."})
	}
	if index < 0 {
		return failures
	}
	court := &court{window: w, index: index, others: map[*flake.History]*record{}}
	for i := range w.Histories {
		h := &w.Histories[i]
		run := pointsIn(w, h, index)
		c := trial{court: court, test: h.Test, past: court.timelineOf(h), run: run}
		c.record = c.past.record()
		for _, p := range filter(run, point.hasFailure) {
			f := flake.Failure{Test: h.Test, Env: p.Env, Signature: p.signature()}
			f.Decision, f.Reason, f.Why = c.decide(p)
			failures = append(failures, f)
		}
	}
	return failures
}

func indexOf(w *flake.Window, runID string) int {
	return slices.IndexFunc(w.Runs, func(r flake.Run) bool { return r.ID == runID })
}

// court is what is known when a run is judged.
type court struct {
	window *flake.Window
	index  int                        // of the run
	others map[*flake.History]*record // worked out on demand
}

func (c *court) timelineOf(h *flake.History) timeline {
	return newTimeline(c.window, h, c.window.Runs[c.index].Topic(c.window.DefaultBranch), c.index)
}

// record is what counts for a decision: the default branch, and this one alone.
func (t timeline) record() *record { return newRecord(t.trunk, t.topics[t.topic]) }

// trial is what is known of one test when a run is judged.
type trial struct {
	*court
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

	// One earlier lone failure makes no verdict, but the same error once more, and
	// only once, is likelier a flake than a break.
	flakesBefore := r.established() || inARow == 1 && slices.Contains(r.signatures, p.signature())

	switch {
	case t.test.RunError:
		reason, why = "run_error", "A build, collection or set-up error is never excused."
	case !flakesBefore && len(t.past.topicsWithProof()) > 0:
		reason, why = "no_flake_history", "It has flaked only on other topic branches, which excuses nothing here."
	case !flakesBefore:
		reason, why = "no_flake_history", "The test is not known to flake."
	case !matchesAny(p.signature(), r.signatures):
		reason, why = "new_error", "The test flakes, but never with this error."
	case inARow > mostInARow:
		reason, why = "too_many_failures", fmt.Sprintf("It has failed %d times in a row, and no flake is excused more than %d.", inARow, mostInARow)
	case !r.allowsStreak(p.Env, inARow):
		reason, why = "too_many_failures", fmt.Sprintf("%d failures in a row are too many for a flake rate of %s.", inARow, percent(flakes, results))
	case r.chanceAcross(t.run) < blockChance:
		reason, why = "too_many_failures", fmt.Sprintf("Failing in %d of %d envs at once is too much for a flake rate of %s.",
			len(filter(t.run, point.failed)), len(t.run), percent(flakes, results))
	default:
		return flake.Excused, "known_flake", fmt.Sprintf("It has flaked with this error before (%d of %s), and this failure fits that rate.",
			flakes, flake.Plural(results, "result"))
	}

	// A test's first flake often has an error that is familiar from other tests.
	if inARow == 1 && !t.test.RunError && failedAlone(t.run) {
		if other, ok := t.otherFlake(t.test, p.signature()); ok {
			return flake.Excused, "known_error", fmt.Sprintf("%s flakes with this error, nothing else in the job failed with it, and this test passed in the run's %d other envs.",
				flake.Clip(other.String(), 200), len(t.run)-1)
		}
	}
	if onTrunk {
		return flake.Inherited, "failing_on_default_branch", fmt.Sprintf("The default branch has failed this way since run %s.", trunk[0].run.ID)
	}
	return flake.Blocking, reason, why
}

// pointsIn returns a test's passes and failures in one run, even a dirty one.
func pointsIn(w *flake.Window, h *flake.History, run int) []point {
	var points []point
	for i := h.From(run); i < len(h.Chains) && h.Chains[i].Run == run; i++ {
		if c := &h.Chains[i]; c.Outcome.IsPass() || c.Outcome == flake.Failed {
			points = append(points, point{c, &w.Runs[run]})
		}
	}
	return points
}
