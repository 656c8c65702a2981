package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
)

// broke judges a test that keeps failing, by the first of its breaks.
func (j *judgement) broke(breaks []outbreak) {
	blank := *j
	blank.Evidence = nil
	onset, newest := j.describe(breaks[0])
	for _, o := range breaks[1:] {
		other := blank
		_, failure := other.describe(o)
		envs := o.envs()
		j.OtherBreaks = append(j.OtherBreaks, flake.Break{
			Verdict: other.Verdict, Why: other.Why, Signature: failure.signature(), Envs: envs,
			FailingSince: other.FailingSince, LastGoodCommit: other.LastGoodCommit, FirstBadCommit: other.FirstBadCommit,
		})
		j.Why += fmt.Sprintf(" It has another break in %s, with another error, since run %s.", someEnvs(envs, len(j.lanes)), other.FailingSince)
	}
	if j.record.established() && j.record.flakes[0].Run < onset.Run {
		j.Traits = append(j.Traits, flake.WasFlaky)
		j.Why += " It was flaky, but this is no flake."
		j.citeRate()
	}
	if envs, spared := breaks[0].envs(), j.sparedEnvs(onset); len(spared) > 0 {
		j.Traits = append(j.Traits, flake.PlatformSpecific)
		j.citeCorrelation(flake.ByEnv, envs, "It keeps failing in %s, and has gone on passing in %s.", envList(envs), envList(spared))
	}
	j.citeFailure(newest)
}

// describe says when a break began, where it is, and whether the code changed.
func (j *judgement) describe(o outbreak) (onset, newest point) {
	lasting := o
	if o.hasLasted() {
		lasting = o.repeated()
	}
	lasting = slices.Clone(lasting)
	// An env that has passed tells more than one that never did; then the oldest leads.
	slices.SortStableFunc(lasting, func(a, b streak) int { return first(a.followsResult(), b.followsResult()) })
	lead := lasting[0]
	onset, isNew := j.firstAppearance(o, lead)
	mayBeFlakes := !isNew && j.record.knows(lead.failures[0])
	if mayBeFlakes {
		lead = j.sharedOnset(lasting)
		onset = lead.failures[0]
	}
	j.FailingSince = onset.run.ID
	extent := j.extent(lead, lasting.envs(), o.envs())

	switch passed, failed := j.passOnBadCommit(o, onset); {
	case !lead.followsResult():
		j.conclude(flake.Broken, "never_passed", "Failed %s, with no pass there in its window.", extent)
		j.cite(flake.EvidenceOnset, &onset, "Its first result in the window%s, run %s on %s, already failed.", in(onset.Env), onset.run.ID, date(onset))
	case passed != nil:
		commit := flake.ShortCommit(passed.run.Commit)
		j.conclude(flake.EnvironmentBreak, "same_commit_passed", "Failing since %s (%s), though commit %s had passed before: something outside the code changed.",
			date(onset), extent, commit)
		j.cite(flake.EvidenceOnset, &onset, "Commit %s passed%s in run %s on %s; failures began in run %s on %s.",
			commit, in(passed.Env), passed.run.ID, date(*passed), failed.run.ID, date(failed))
	default:
		j.regressed(lead, o.lastGood(lead, onset), onset, mayBeFlakes, extent)
	}
	if lead.followsResult() {
		j.noteOnset(lead, o.lastGood(lead, onset), onset)
	}
	return onset, last(lead.failures)
}

// extent says how often a break has failed, and where: in the envs in which it has lasted, and in all.
func (j *judgement) extent(lead streak, lasting, all []string) string {
	extent := fmt.Sprintf("%d in a row", len(lead.failures))
	if len(lead.failures) < lastingStreak && len(all) == 1 {
		extent = fmt.Sprintf("%d attempts of %[1]d", lead.attempts())
	} else if len(lead.failures) == 1 {
		extent = "at once"
	}
	if len(j.lanes) > 1 {
		extent += ", in " + someEnvs(lasting, len(j.lanes))
	}
	if len(all) > len(lasting) {
		extent += ", and now in " + someEnvs(all, len(j.lanes))
	}
	return extent
}

// firstAppearance follows a break's errors back through the commits before its streak, for as
// long as each has them in some env. It reports whether that moved the onset, which it does
// not if the test flaked with them before.
func (j *judgement) firstAppearance(o outbreak, lead streak) (point, bool) {
	began := lead.failures[0]
	alike, onset, previous := resembling(o.failures()), began, ""
	for _, p := range slices.Backward(j.line) {
		if p.Run >= began.Run {
			continue
		}
		if at := occasionOf(p); at != occasionOf(onset) {
			if previous = cmp.Or(previous, at); at != previous {
				break
			}
		}
		if alike(p) {
			onset, previous = p, ""
		}
	}
	flakedBefore := slices.ContainsFunc(j.record.flakes, func(p point) bool { return p.Run < onset.Run && alike(p) })
	if onset == began || flakedBefore || !slices.ContainsFunc(lead.before, func(p point) bool { return p.Run < onset.Run && !p.failed() }) {
		return began, false
	}
	return onset, true
}

// lastGood is the newest pass before an onset, in the leading env or in another that has only failed since.
func (o outbreak) lastGood(lead streak, onset point) point {
	good := last(lead.before)
	for _, p := range slices.Backward(lead.before) {
		if !p.failed() && p.Run < onset.Run {
			good = p
			break
		}
	}
	for _, s := range filter(o, streak.followsResult) {
		if p := last(s.before); !p.failed() && p.Run > good.Run && p.Run < onset.Run {
			good = p
		}
	}
	return good
}

func (j *judgement) regressed(lead streak, good, onset point, mayBeFlakes bool, extent string) {
	j.FirstBadCommit, j.LastGoodCommit = onset.run.Commit, good.run.Commit

	since := "run " + onset.run.ID
	if j.FirstBadCommit != "" {
		since = "commit " + flake.ShortCommit(j.FirstBadCommit)
	}
	if mayBeFlakes && j.FirstBadCommit != "" {
		var suspects []string
		for i, p := range lead.failures { // the break began here if the i before were flakes
			if j.record.chanceOfStreak(p.Env, i) >= ordinaryChance {
				suspects = append(suspects, p.run.Commit)
			}
		}
		if suspects = slices.Compact(suspects); len(suspects) > 1 {
			j.FirstBadRange = suspects
			since += " or soon after"
		}
	}
	j.conclude(flake.Regression, "keeps_failing", "Failing since %s (%s).", since, extent)
	from := describeRun(onset)
	if onset.Env != good.Env {
		from += ", where this error first appeared" + in(onset.Env)
	}
	j.cite(flake.EvidenceOnset, &onset, "Last passed%s in %s; failing from %s.", in(good.Env), describeRun(good), from)
}

// sharedOnset finds where a break began when its error is also the test's flake.
// One env's streak may start early by chance, so the break starts only after the
// last pass in any env that it hit.
func (j *judgement) sharedOnset(lasting []streak) streak {
	lead := lasting[0]
	for _, s := range lasting[1:] {
		if len(s.before) == 0 {
			continue
		}
		early := countOf(lead.failures, func(p point) bool { return p.Run <= last(s.before).Run })
		if early < len(lead.failures) && j.record.chanceOfStreak(lead.failures[0].Env, early) >= breakChance {
			lead = streak{before: lead.before[:len(lead.before)+early], failures: lead.failures[early:]}
		}
	}
	return lead
}

// passOnBadCommit finds a sign that the code did not change: an env that now fails had passed on the
// commit of the onset, or most had on the commit where their own failures began. It returns the
// pass, and the failure.
func (j *judgement) passOnBadCommit(o outbreak, onset point) (*point, point) {
	passBefore := func(s streak, failure point) *point {
		for _, p := range slices.Backward(s.before) {
			if p.Run < failure.Run && !p.failed() && flake.SameCommit(p.run.Commit, failure.run.Commit) {
				return &p
			}
		}
		return nil
	}
	alike := resembling(o.failures())
	var turned outbreak
	for _, s := range o {
		if passed := passBefore(s, onset); passed != nil {
			return passed, onset
		}
		// A regression that fails only now and then also passes on its commits, but comes and goes.
		cameAndWent := slices.ContainsFunc(s.before, func(p point) bool { return p.Run >= onset.Run && alike(p) })
		if !cameAndWent && passBefore(s, s.failures[0]) != nil {
			turned = append(turned, s)
		}
	}
	if 2*len(turned) <= len(o) {
		return nil, onset
	}
	return passBefore(turned[0], turned[0].failures[0]), turned[0].failures[0]
}

// sparedEnvs returns the envs that have kept passing since a break began.
func (j *judgement) sparedEnvs(onset point) []string {
	var spared []string
	for _, lane := range j.lanes {
		passes := filter(lane, func(p point) bool { return p.Run >= onset.Run && !p.failed() })
		if len(passes) >= lastingStreak && !last(lane).failed() {
			spared = append(spared, lane[0].Env)
		}
	}
	return spared
}
