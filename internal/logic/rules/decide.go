package rules

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/signature"
)

// Decide answers "is this failure real?" for each failure of one run in the
// window. It uses that run and earlier ones, and nothing later. Doubt blocks.
func Decide(w *flake.Window, runID string) []flake.Failure {
	index := indexOf(w, runID)
	failures := []flake.Failure{}
	for _, test := range w.Unjudged {
		failures = append(failures, flake.Failure{
			Test: test, Decision: flake.Blocking, Reason: flake.ReasonTooManyTests, Why: "More tests failed than can be judged, and doubt blocks.", Evidence: []flake.Evidence{},
		})
	}
	if index < 0 {
		return failures
	}
	run := newRunContext(w, index)
	byTest := mapHistories(w, func(h *flake.History) (decided []flake.Failure) {
		t := testContext{runContext: run, history: h, past: run.timelineOf(h), run: pointsIn(w, h, index)}
		defer t.past.release()
		t.rulings = t.past.applyRulings(h.Rulings)
		t.record = t.past.record()
		for _, p := range filter(t.run, point.hasFailure) {
			decided = append(decided, t.decide(p))
		}
		return decided
	})
	return append(failures, slices.Concat(byTest...)...)
}

// DecideLast is a second opinion on a run that is dated before others which were stored earlier,
// as by a clock that is behind. It blocks those of its failures that would be a break if it came last.
func DecideLast(w *flake.Window, runID string, failures []flake.Failure) {
	index := indexOf(w, runID)
	if index < 0 {
		return
	}
	moved := flake.Window{DefaultBranch: w.DefaultBranch, Runs: append(slices.Clone(w.Runs), w.Runs[index])}
	moved.Runs[index].ID = ""
	for _, h := range w.Histories {
		chains := w.ChainsOf(&h)
		from, to := flake.From(chains, index), flake.From(chains, index+1)
		h.Chains, h.Packed = slices.Concat(chains[:from], chains[to:], chains[from:to]), nil
		for i := len(chains) - (to - from); i < len(chains); i++ {
			h.Chains[i].Run = len(w.Runs)
		}
		moved.Histories = []flake.History{h}
		for _, second := range Decide(&moved, runID) {
			i := slices.IndexFunc(failures, func(f flake.Failure) bool { return f.ID == second.ID && f.Env == second.Env })
			if i >= 0 && failures[i].Decision == flake.Excused && (second.Reason == flake.ReasonTooManyFailures || second.Decision == flake.Inherited) {
				second.Why += " That counts the runs that were stored before this one, although they are dated after it."
				failures[i] = second
			}
		}
	}
}

func indexOf(w *flake.Window, runID string) int {
	return slices.IndexFunc(w.Runs, func(r flake.Run) bool { return r.ID == runID })
}

// runContext is what is known when a run is judged.
type runContext struct {
	window   *flake.Window
	index    int // of the run
	hasHunts bool
	// others are worked out on demand, under the lock.
	mu     sync.Mutex
	others map[*flake.History]*otherTest
}

func newRunContext(w *flake.Window, index int) *runContext {
	return &runContext{window: w, index: index, hasHunts: slices.ContainsFunc(w.Runs, isHunt), others: map[*flake.History]*otherTest{}}
}

func (c *runContext) timelineOf(h *flake.History) timeline {
	run := c.window.Runs[c.index]
	t := newTimeline(c.window, h, run.Topic(c.window.DefaultBranch), c.index)
	if c.hasHunts { // their shuffled runs fail the victim of a new polluter as they do a flake
		t.trunk = slices.DeleteFunc(t.trunk, point.isOfHunt)
		for topic, points := range t.topics {
			if t.topics[topic] = slices.DeleteFunc(points, point.isOfHunt); len(t.topics[topic]) == 0 {
				delete(t.topics, topic)
			}
		}
	}
	if t.topic != "" && run.TargetBranch != c.window.DefaultBranch {
		t.target = run.TargetBranch
	}
	return t
}

// record is what counts for a decision: the default branch, and this one alone.
func (t timeline) record() *record { return newRecord(t.trunk, t.topics[t.topic]) }

// testContext is what is known of one test when a run is judged.
type testContext struct {
	*runContext
	history *flake.History
	past    timeline
	record  *record
	rulings []flake.RuledErrors // those in force
	run     []point             // its results in the run, in every env
}

// failureDecision is the decision on one of a test's failures, while it is being made.
type failureDecision struct {
	testContext
	flake.Failure
	at     point
	ruling flake.IncidentRuling
	// inARow counts this failure and those just before it in its env.
	inARow int
	// onTarget has the target branch's failures, if it is failing this way now and
	// the run is on another branch.
	onTarget []point
}

func (t testContext) decide(p point) flake.Failure {
	h := &failureDecision{testContext: t, at: p, ruling: t.rulingOn(p), Failure: flake.Failure{Test: t.history.Test, Env: p.Env, Signature: p.signature()}}
	h.Evidence = []flake.Evidence{failureEvidence(h.ID, p)}
	line := t.past.line()
	h.inARow = len(openFailuresIn(line, p.Env)) + 1
	if !slices.ContainsFunc(t.run, func(q point) bool { return !q.failed() }) {
		h.inARow = max(h.inARow, failedRuns(line)+1)
	}
	if target := openFailuresIn(t.past.onTarget(), p.Env); !t.isOnTarget() && len(target) > 0 && failedAlike(last(target), p) {
		// The branch may be older than those failures.
		h.onTarget, h.inARow = target, max(h.inARow, len(target)+1)
	}

	switch {
	case t.history.NeverExcused:
		h.conclude(flake.Blocking, flake.ReasonNeverExcused, "The project's policy never excuses this test.")
	case h.ruling.Kind == flake.RuledReal && !h.RunError:
		if p.Outcome == flake.Recovered || !h.inherited() {
			h.conclude(flake.Blocking, flake.ReasonRuledReal, "%s", h.ruling)
		} else {
			h.Why += " " + h.ruling.String()
		}
	case p.Outcome == flake.Recovered:
		h.conclude(flake.Excused, flake.ReasonRecovered, "It failed and then passed on a retry.")
		h.Evidence = append(h.Evidence, chainEvidence(h.ID, p))
	case h.RunError && len(h.onTarget) > 0:
		h.conclude(flake.Blocking, flake.ReasonRunError, "%s has this error too, but it kept tests from running, so it is never let pass.", h.targetName())
	case h.RunError:
		h.conclude(flake.Blocking, flake.ReasonRunError, "A build, collection or set-up error is never excused.")
	default:
		h.weigh()
	}
	return h.Failure
}

// isOnTarget reports whether the run is the target's own, which can inherit nothing from itself.
func (t testContext) isOnTarget() bool {
	return t.past.topic == t.past.target && t.window.Runs[t.index].PullRequest == ""
}

func (t testContext) targetName() string {
	if t.past.target == "" {
		return "The default branch"
	}
	return "The target branch " + t.past.target
}

// weigh tries each ground for not blocking. If none holds, the reason is why the
// test's own record does not excuse it.
func (h *failureDecision) weigh() {
	if len(h.at.Links) > 1 {
		h.Evidence = append(h.Evidence, chainEvidence(h.ID, h.at))
	}
	if !h.knownFlake() && !h.knownError() && !h.quarantined() && !h.ruledHarmless(flake.RuledFlaky) && !h.inherited() && !h.ruledHarmless(flake.RuledInfrastructure) {
		h.Rerunnable = h.inARow < lastingStreak && slices.Contains([]string{flake.ReasonNoFlakeHistory, flake.ReasonNewError, flake.ReasonNoErrorText}, h.Reason)
		h.onOtherBranches() // it may well be a flake, so a rerun is still of use
	}
	switch h.Reason {
	case flake.ReasonKnownFlake, flake.ReasonRuledFlaky:
		h.Checks = h.record.checks(h.Env)
	case flake.ReasonKnownError:
		h.Checks = fewestChecks
	}
}

// conclude reports whether the decision is anything but blocking.
func (h *failureDecision) conclude(decision flake.Decision, reason, why string, args ...any) bool {
	h.Decision, h.Reason, h.Why = decision, reason, fmt.Sprintf(why, args...)
	return decision != flake.Blocking
}

// knownFlake excuses the failure by the test's own record, or else says why that blocks.
func (h *failureDecision) knownFlake() bool {
	r := h.record
	flakes, results := len(r.flakes), r.resultCount()
	// One earlier lone failure makes no verdict, but the same error once more, and
	// only once, is likelier a flake than a break, unless it has long been clean since.
	flakesBefore := r.established() || h.inARow == 1 && slices.ContainsFunc(r.flakes, func(p point) bool { return failedAlike(p, h.at) }) && !r.hasStopped()
	block := func(reason, why string, args ...any) bool { return h.conclude(flake.Blocking, reason, why, args...) }

	switch {
	case !flakesBefore && len(h.past.topicsWithProof()) > 0:
		return block(flake.ReasonNoFlakeHistory, "It has flaked only on other topic branches, which excuses nothing here.")
	case !flakesBefore && h.inARow > 1:
		return block(flake.ReasonNoFlakeHistory, "It has failed %d times in a row, and is not known to flake.", h.inARow)
	case !flakesBefore && results == 0:
		return block(flake.ReasonNoFlakeHistory, "It has no earlier result, so it is not known to flake.")
	case !flakesBefore:
		return block(flake.ReasonNoFlakeHistory, "It is not known to flake, after %s.", flake.Plural(r.passCount, "earlier pass"))
	}

	h.Evidence = append(h.Evidence, rateEvidence(h.ID, r))
	switch unknown, isNew := firstUnknown(&r.errors, h.at); {
	case signature.GapOf(unknown) == flake.NoErrorText:
		return block(flake.ReasonNoErrorText, "It flakes (%d of %s), but the report gives this failure no error text, so nothing shows that it is the same error. "+
			"Rerun it, or have the runner write each error into its report: a newer version, another reporter or captured output may do that.", flakes, flake.Plural(results, "result"))
	case signature.GapOf(unknown) == flake.ErrorTooLong:
		return block(flake.ReasonNoErrorText, "It flakes (%d of %s), but this failure's text is too long to keep whole, so another error may hide in it. "+
			"Rerun it, or have the test print less.", flakes, flake.Plural(results, "result"))
	case isNew:
		h.Evidence = append(h.Evidence, evidence(h.ID, flake.EvidenceDifference, &h.at, "%s", r.errors.Difference(unknown)))
		return block(flake.ReasonNewError, "It flakes (%d of %s), but never with this error.", flakes, flake.Plural(results, "result"))
	case h.inARow > mostInARow:
		return block(flake.ReasonTooManyFailures, "It has failed %d times in a row, and no flake is excused more than %d.", h.inARow, mostInARow)
	case !r.allowsStreak(h.Env, h.inARow):
		return block(flake.ReasonTooManyFailures, "%d failures in a row are too many for a flake rate of %s.", h.inARow, percent(flakes, results))
	case len(h.at.failures()) >= r.attemptsOfFlake()*(1+r.checks(h.Env)):
		return block(flake.ReasonFailedReruns, "%d failed attempts are too many for a flake rate of %s.", len(h.at.failures()), percent(flakes, results))
	case h.at.peers() >= OutageSize:
		return block(flake.ReasonTooManyFailures, "It flakes with this error, but %d tests of its job failed with it at once.", h.at.peers())
	case !r.allowsAcross(h.run):
		return block(flake.ReasonTooManyFailures, "Failing in %d of %d envs at once is too much for a flake rate of %s.",
			countOf(h.run, point.failed), len(h.run), percent(flakes, results))
	}
	alike := filter(r.flakes, func(p point) bool { return p.signature() == h.Signature })
	if len(alike) == 0 { // it differs from them only in a value that varies
		alike = r.flakes
	}
	return h.conclude(flake.Excused, flake.ReasonKnownFlake, "It flaked with this error in run %s, and this failure fits its rate (%d of %s).",
		last(alike).run.ID, flakes, flake.Plural(results, "result"))
}

// firstUnknown finds a failed attempt with an error that is not known, or that cannot
// be compared. Some runners write down only the last attempt's error.
func firstUnknown(known *signature.Known, p point) (flake.Link, bool) {
	failures := p.failures()
	for i, link := range slices.Backward(failures) {
		written := link.Signature != "" || i == len(failures)-1
		if written && (signature.GapOf(link) != "" || !known.Has(link)) {
			return link, true
		}
	}
	return flake.Link{}, false
}

// failedAlike reports whether a later failure had only errors that an earlier one had.
func failedAlike(earlier, later point) bool {
	var known signature.Known
	for _, link := range earlier.failures() {
		known.Add(link)
	}
	_, differs := firstUnknown(&known, later)
	return !differs
}

// knownError excuses a test's first flake, which often has an error that is
// familiar from other tests.
func (h *failureDecision) knownError() bool {
	if h.inARow > 1 || len(h.at.Links) > 1 || !failedAlone(h.run) || signature.GapOf(h.at.failure()) != "" {
		return false
	}
	other, ok := h.otherFlake(h.Test, h.at.failure())
	return ok && h.conclude(flake.Excused, flake.ReasonKnownError, "%s flakes with this error, nothing else in the job failed with it, and this test passed in the run's %d other envs.",
		flake.Clip(other.String(), 200), len(h.run)-1)
}

// quarantined excuses a test on a person's word, unless it is lastingly broken.
func (h *failureDecision) quarantined() bool {
	override := h.history.Override
	if override == nil {
		return false
	}
	if h.isBroken() {
		if h.inherited() {
			return true
		}
		return h.conclude(flake.Blocking, flake.ReasonTooManyFailures, "It is quarantined, but it keeps failing, and quarantine does not cover a break.")
	}
	return h.conclude(flake.Excused, flake.ReasonQuarantined, "Quarantined by %s until %s: %s", override.AddedBy, override.ExpiresAt.UTC().Format(time.DateOnly), override.Why)
}

// isBroken reports whether the test's verdict, with this run, is a break on any branch that counts for it.
func (h *failureDecision) isBroken() bool {
	soFar := *h.window
	soFar.Runs = soFar.Runs[:h.index+1]
	return slices.ContainsFunc(slices.Compact([]string{h.past.topic, h.past.target, ""}), func(topic string) bool { return judge(&soFar, h.history, topic).Verdict.IsBreak() })
}

func (h *failureDecision) inherited() bool {
	if len(h.onTarget) == 0 {
		return false
	}
	since := h.onTarget[0]
	h.Evidence = append(h.Evidence, evidence(h.ID, flake.EvidenceOnset, &since, "%s has failed%s %s in a row, from %s.",
		cmp.Or(h.past.target, h.window.DefaultBranch, "The default branch"), in(h.Env), flake.Plural(len(h.onTarget), "time"), describeRun(since)))
	reason := flake.ReasonOnDefaultBranch
	if h.past.target != "" {
		reason = flake.ReasonOnTargetBranch
	}
	return h.conclude(flake.Inherited, reason, "%s has failed this way since run %s.", h.targetName(), since.run.ID)
}

// pointsIn returns a test's passes and failures in one run, even a dirty one.
func pointsIn(w *flake.Window, h *flake.History, run int) []point {
	var points []point
	chains := w.ChainsIn(h, run)
	for i := range chains {
		if c := &chains[i]; c.Outcome.IsPass() || c.Outcome == flake.Failed {
			points = append(points, point{c, &w.Runs[run]})
		}
	}
	return points
}
