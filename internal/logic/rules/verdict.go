package rules

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Judge gives the verdict on each test in the window, as seen from a topic
// branch, or from the default branch if topic is empty.
func Judge(w *flake.Window, topic string) []flake.Finding {
	others := sync.OnceValue(func() company { return newCompany(w) })
	return mapHistories(w, func(h *flake.History) flake.Finding {
		j := judge(w, h, topic)
		defer j.timeline.release()
		if j.Verdict == flake.Flaky {
			j.correlate(others)
		}
		if j.record.established() {
			j.Flakiness = j.record.flakiness()
		}
		if j.Verdict == flake.Flaky {
			j.findRise()
		}
		j.summarise(w.DefaultBranch)
		return j.Finding
	})
}

// IsFlaky reports whether that is the verdict that Judge gives a test.
func IsFlaky(w *flake.Window, h *flake.History, topic string) bool {
	return judge(w, h, topic).Verdict == flake.Flaky
}

// judgement is one test's verdict in the making.
type judgement struct {
	flake.Finding
	window   *flake.Window
	history  *flake.History
	timeline timeline
	record   *record
	line     []point
	lanes    [][]point // the line by env, for the envs that still run
	open     []streak  // each of those envs' failures that have not ended
}

func judge(w *flake.Window, h *flake.History, topic string) *judgement {
	j := &judgement{window: w, history: h, timeline: newTimeline(w, h, topic, len(w.Runs))}
	j.Finding = flake.Finding{Test: h.Test, Traits: []flake.Trait{}, FailingEnvs: []string{}, Evidence: []flake.Evidence{}}
	j.line = j.timeline.line()
	j.lanes = currentLanes(j.line)
	for _, lane := range j.lanes {
		if s := openStreak(lane); len(s.failures) > 0 {
			j.open = append(j.open, s)
			j.FailingEnvs, j.InARow = append(j.FailingEnvs, lane[0].Env), max(j.InARow, len(s.failures))
		}
	}

	// A flake on one topic branch may be that change's own. On two, it is not.
	topics := [][]point{j.timeline.topics[topic]}
	elsewhere := j.timeline.topicsWithProof()
	if len(elsewhere) >= 2 {
		topics = append(topics, elsewhere...)
	}
	j.record = newRecord(j.timeline.trunk, topics...)
	var topicProof *point
	if len(elsewhere) == 1 {
		topicProof = new(last(newRecord(nil, elsewhere[0]).proofs))
	}

	switch breaks := j.breaks(); {
	case len(breaks) > 0:
		j.broke(breaks)
	case len(j.open) > 0:
		j.failing()
	case j.record.established():
		j.flakyOrStopped()
	case topicProof != nil && j.passesSince(*topicProof) < minCleanResults:
		j.flakedOnTopic(*topicProof, w.DefaultBranch)
	case len(j.line) == 0:
		j.unseen()
	default:
		j.passing()
	}
	if j.isRetired(w.Clocks[h.Test.Component]) {
		j.Traits = append(j.Traits, flake.Retired)
	}
	return j
}

func (j *judgement) conclude(verdict flake.Verdict, reason, why string, args ...any) {
	j.Verdict, j.Reason, j.Why = verdict, reason, fmt.Sprintf(why, args...)
}

// failing judges a test whose newest failures have not lasted long enough to be a break.
func (j *judgement) failing() {
	newest := last(slices.MaxFunc(j.open, func(a, b streak) int { return byRun(last(a.failures), last(b.failures)) }).failures)
	oldest := slices.MinFunc(j.open, func(a, b streak) int { return byRun(a.failures[0], b.failures[0]) })
	j.FailingSince = oldest.failures[0].run.ID
	run := filter(j.line, func(p point) bool { return p.Run == newest.Run })
	failed := countOf(run, point.failed)
	const tooShort = "a flake and the start of a break look alike so far"

	switch established := j.record.established(); {
	case established && j.record.allowsAcross(run):
		j.flaky()
		if !j.record.knows(newest) {
			j.Why += " Its newest failure has a new error."
		}
	case newest.inCrowd():
		j.conclude(flake.Inconclusive, "possible_outage", "Failed with %s, all with one error; the next run will tell an outage from a break.",
			flake.Plural(newest.peers()-1, "other test"))
		j.citeOutage(newest)
	case established:
		j.conclude(flake.Inconclusive, "too_many_failures", "Flaky before, but failing in %d of %d envs at once is beyond its rate.", failed, len(run))
		j.citeRate()
	case !slices.ContainsFunc(j.line, func(p point) bool { return p.Outcome.IsPass() }):
		j.conclude(flake.Inconclusive, "insufficient_history", "Failed, with only %s so far: too little history to tell.", flake.Plural(len(j.line), "result"))
	case failed > 1:
		j.conclude(flake.Inconclusive, "new_failure", "Just failed in %d of %d envs and is not known to flake: %s.", failed, len(run), tooShort)
	default:
		j.conclude(flake.Inconclusive, "new_failure", "Just failed%s and is not known to flake: %s.", in(newest.Env), tooShort)
	}
	if oldest.followsResult() {
		j.noteOnset(oldest, last(oldest.before), oldest.failures[0])
	}
	j.citeFailure(newest)
}

func (j *judgement) flakyOrStopped() {
	clean, needed := j.record.cleanSpell()
	if clean >= needed {
		j.conclude(flake.Stable, "flake_stopped", "Flaked %s, then passed %d in a row: more than its old rate allows (%d).",
			flake.Plural(len(j.record.flakes), "time"), clean, needed)
		j.citeRate()
	} else {
		j.flaky()
	}
	j.citeFailure(last(j.record.flakes))
}

func (j *judgement) flaky() {
	r := j.record
	flakes, results := len(r.flakes), r.resultCount()
	measured := fmt.Sprintf("Flaked in %d of %s (%s)", flakes, flake.Plural(results, "result"), percent(flakes, results))
	where, confined := confinement(r)
	confined = confined && !slices.ContainsFunc(j.open, func(s streak) bool { return !where.holds(last(s.failures)) })
	if confined {
		measured += fmt.Sprintf(", only %s (%s there)", where.name, percent(flakes, where.results))
	}

	retried := filter(r.proofs, point.flaked)
	switch {
	case len(retried) > 0:
		j.conclude(flake.Flaky, "recovered", "%s; passed on a retry %s.", measured, flake.Plural(len(retried), "time"))
		j.citeChain(last(retried))
	case len(r.proofs) > 0:
		j.conclude(flake.Flaky, "same_commit", "%s; failed and then passed on commit %s.", measured, flake.ShortCommit(last(r.proofs).run.Commit))
		j.citeSameCommit(last(r.proofs))
	default:
		j.conclude(flake.Flaky, "lone_failures", "%s, with passes in between.", measured)
	}
	j.citeRate()

	if slices.ContainsFunc(retried, func(p point) bool { return p.Outcome == flake.Recovered }) {
		j.Traits = append(j.Traits, flake.RetryMasked)
	}
	if last(r.flakes).run.StartedAt.Sub(r.flakes[0].run.StartedAt) >= chronicAge {
		j.Traits = append(j.Traits, flake.Chronic)
	}
	if confined {
		j.Traits = append(j.Traits, flake.PlatformSpecific)
		j.citeCorrelation(where.factor, where.values, "All %d flakes were %s, against %s of all results.", flakes, where.detail, percent(where.results, results))
	}
}

func (j *judgement) flakedOnTopic(proof point, defaultBranch string) {
	j.conclude(flake.Inconclusive, "flaked_on_topic_branch", "Flaked only on %s, whose own change may be the cause.", proof.run.Topic(defaultBranch))
	if proof.flaked() {
		j.citeChain(proof)
	} else {
		j.citeSameCommit(proof)
	}
	j.citeFailure(proof)
}

// unseen judges a test with no result that counts on this branch.
func (j *judgement) unseen() {
	failures := filter(j.timeline.all, func(p point) bool { return p.Outcome == flake.Failed })
	switch {
	case len(failures) > 0 && last(failures).run.Dirty:
		j.conclude(flake.Inconclusive, "uncommitted_changes", "Failed in a checkout with uncommitted changes, which is no evidence.")
		j.citeFailure(last(failures))
	case len(failures) > 0:
		j.conclude(flake.Inconclusive, "topic_branch_only", "Failed on a topic branch, and has not run on the default branch.")
		j.citeFailure(last(failures))
	case slices.ContainsFunc(j.timeline.all, func(p point) bool { return p.Outcome.IsPass() }):
		j.conclude(flake.Stable, "no_failures", "Has not failed, though it has only run on topic branches or uncommitted changes.")
	case slices.ContainsFunc(j.timeline.all, func(p point) bool { return p.Outcome == flake.SubtestFailed }):
		j.conclude(flake.Inconclusive, "subtest_failed", "Fails only through its subtests, which have their own verdicts.")
	case len(j.timeline.all) > 0:
		j.conclude(flake.Inconclusive, "not_run", "Only skipped or cached: it has not really run.")
	default:
		j.conclude(flake.Inconclusive, "no_results", "Has no result in the window.")
	}
}

// passing judges a test that passes now and is not known to flake.
func (j *judgement) passing() {
	r := j.record
	failures := filter(j.line, point.hasFailure)
	if len(failures) == 0 {
		j.conclude(flake.Stable, "no_failures", "No failure in %s.", flake.Plural(len(j.line), "result"))
		return
	}
	newest := last(failures)
	switch clean := j.passesSince(newest); {
	case slices.Contains(r.outages, newest):
		j.conclude(flake.Stable, "outage", "Its last failure was an outage, shared with %s.", flake.Plural(newest.peers()-1, "other test"))
		j.citeOutage(newest)
	case slices.Contains(r.flakes, newest) && clean < minCleanResults:
		j.conclude(flake.Inconclusive, "lone_failure", "Failed briefly%s and passed on a later run: one flake, or a break that was quickly mended.", in(newest.Env))
	case clean == 0:
		j.conclude(flake.Stable, "env_retired", "Last failed%s, where it no longer runs.", in(newest.Env))
	default:
		j.conclude(flake.Stable, "mended", "Failed %s, last on %s, and has %s since.", flake.Plural(len(failures), "time"), date(newest), flake.Plural(clean, "pass"))
	}
	j.citeFailure(newest)
}

// passesSince counts the passes in a failure's env after it.
func (j *judgement) passesSince(failure point) int {
	return countOf(j.line, func(p point) bool { return p.Run > failure.Run && p.Env == failure.Env && p.Outcome.IsPass() })
}

func (j *judgement) isRetired(clock []time.Time) bool {
	all := j.timeline.all
	if len(all) == 0 {
		return true
	}
	// A burst of partial runs, as of one package, must not hide the other tests.
	if len(clock) == 0 || last(clock).Sub(last(all).run.StartedAt) < day {
		return false
	}
	var seen []int
	for _, p := range all {
		// The last of the runs that started at this instant.
		after, _ := slices.BinarySearchFunc(clock, p.run.StartedAt.Add(1), time.Time.Compare)
		seen = append(seen, after-1)
	}
	return hasStopped(slices.Compact(seen), len(clock))
}

// summarise fills in the counts, and the strip of recent results.
func (j *judgement) summarise(defaultBranch string) {
	const stripLength = 30
	j.Results = len(j.line)
	for _, p := range j.line {
		if p.hasFailure() {
			j.Failures++
			j.LastFailedAt = &p.run.StartedAt
		}
		if p.Outcome.IsPass() {
			j.LastPassedAt = &p.run.StartedAt
		}
	}

	own := j.timeline.topics[j.timeline.topic]
	j.Recent = []flake.Outcome{}
	previous := -1
	for _, p := range j.timeline.all {
		on := p.run.Topic(defaultBranch)
		onLine := on == j.timeline.topic || on == "" && (len(own) == 0 || p.Run < own[0].Run)
		if len(j.line) > 0 && (!onLine || p.run.Dirty) {
			continue
		}
		if p.Run != previous {
			j.Recent, previous = append(j.Recent, p.Outcome), p.Run
		}
		j.Recent[len(j.Recent)-1] = last(j.Recent).Worse(p.Outcome)
	}
	j.Recent = slices.Clone(j.Recent[max(0, len(j.Recent)-stripLength):])
}
