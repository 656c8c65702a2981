package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
)

// lastingStreaks returns the open streaks that flakes cannot explain, each
// trimmed to where the break begins.
func (j *judgement) lastingStreaks() []streak {
	var lasting, almost []streak
	for _, s := range j.open {
		known := j.record.knows(last(s.failures))
		if known && j.record.chanceOfStreak(s.failures[0].Env, len(s.failures)) >= breakChance {
			continue
		}
		if !known {
			whole := s
			// Flakes just before a new error are not part of its break.
			for j.record.knows(s.failures[0]) {
				s = streak{before: s.before[:len(s.before)+1], failures: s.failures[1:]}
			}
			if len(s.failures) < lastingStreak && j.record.chanceOfStreak(s.failures[0].Env, len(whole.failures)) < breakChance {
				s = whole
			}
		}
		switch {
		case len(s.failures) >= lastingStreak:
			lasting = append(lasting, s)
		case len(s.failures) == lastingStreak-1:
			almost = append(almost, s)
		}
	}
	// Envs that fail together vouch for one another, which saves a run of waiting.
	if len(lasting)+len(almost) >= 2 {
		return append(lasting, almost...)
	}
	return lasting
}

// broke judges a test that keeps failing.
func (j *judgement) broke(lasting []streak) {
	// An env that has passed tells more than one that never did; then the oldest leads.
	slices.SortStableFunc(lasting, func(a, b streak) int {
		return cmp.Or(cmp.Compare(min(len(b.before), 1), min(len(a.before), 1)), byRun(a.failures[0], b.failures[0]))
	})
	lead := lasting[0]
	known := j.record.knows(lead.failures[0])
	if known {
		lead = j.sharedOnset(lasting)
	}
	onset, newest := lead.failures[0], last(lead.failures)
	j.FailingSince = onset.run.ID
	var envs []string
	for _, s := range lasting {
		envs = append(envs, s.failures[0].Env)
	}
	slices.Sort(envs)
	inARow := fmt.Sprintf("%d in a row%s", len(lead.failures), j.where(envs))

	switch passed := passOnOnsetCommit(lasting, onset); {
	case len(lead.before) == 0:
		j.conclude(flake.Broken, "never_passed", "Failed %s, with no pass there in its window.", inARow)
		j.cite(flake.EvidenceOnset, &onset, "Its first result in the window%s, run %s on %s, already failed.", in(onset.Env), onset.run.ID, date(onset))
	case passed != nil:
		commit := flake.ShortCommit(passed.run.Commit)
		j.conclude(flake.EnvironmentBreak, "same_commit_passed", "Failing since %s (%s), though commit %s had passed before: something outside the code changed.",
			date(onset), inARow, commit)
		j.cite(flake.EvidenceOnset, &onset, "Commit %s passed%s in run %s on %s; failures began in run %s on %s.",
			commit, in(passed.Env), passed.run.ID, date(*passed), onset.run.ID, date(onset))
	default:
		j.regressed(lead, known, inARow)
	}

	if j.record.established() && j.record.flakes[0].Run < onset.Run {
		j.Traits = append(j.Traits, flake.WasFlaky)
		j.Why += " It was flaky, but this is no flake."
		j.citeRate()
	}
	if spared := j.sparedEnvs(onset); len(spared) > 0 {
		j.Traits = append(j.Traits, flake.PlatformSpecific)
		j.citeCorrelation(flake.ByEnv, envs, "It keeps failing in %s, and has gone on passing in %s.", envList(envs), envList(spared))
	}
	j.citeFailure(newest)
}

func (j *judgement) regressed(lead streak, mayBeFlakes bool, inARow string) {
	onset, good := lead.failures[0], last(lead.before)
	for _, p := range slices.Backward(lead.before) {
		if !p.failed() {
			good = p
			break
		}
	}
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
	j.conclude(flake.Regression, "keeps_failing", "Failing since %s (%s).", since, inARow)
	j.cite(flake.EvidenceOnset, &onset, "Last passed%s in %s; failing from %s.", in(onset.Env), describeRun(good), describeRun(onset))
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
		early := len(filter(lead.failures, func(p point) bool { return p.Run <= last(s.before).Run }))
		if early < len(lead.failures) && j.record.chanceOfStreak(lead.failures[0].Env, early) >= breakChance {
			lead = streak{before: lead.before[:len(lead.before)+early], failures: lead.failures[early:]}
		}
	}
	return lead
}

// passOnOnsetCommit returns a pass, from before the onset and in an env that now
// fails, of the very commit on which the failures began.
func passOnOnsetCommit(lasting []streak, onset point) *point {
	for _, s := range lasting {
		for _, p := range slices.Backward(s.before) {
			if p.Run < onset.Run && !p.failed() && flake.SameCommit(p.run.Commit, onset.run.Commit) {
				return &p
			}
		}
	}
	return nil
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

// where names the envs of a break, unless there is only the one.
func (j *judgement) where(envs []string) string {
	if len(j.lanes) == 1 {
		return ""
	}
	return ", in " + someEnvs(envs, len(j.lanes))
}
