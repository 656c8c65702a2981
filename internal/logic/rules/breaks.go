package rules

import (
	"cmp"
	"slices"

	"github.com/inquest-ci/inquest/internal/logic/signature"
)

// outbreak is open streaks with one cause: one for each env, oldest first.
type outbreak []streak

// breaks returns the outbreaks that flakes cannot explain. One that followed a pass
// tells more than one that did not, and so comes first; then the newest does.
func (j *judgement) breaks() []outbreak {
	var unexplained []streak
	for _, s := range j.open {
		if !j.record.knows(last(s.failures)) {
			unexplained = append(unexplained, byError(j.withoutFlakes(s))...)
		} else if j.record.chanceOfStreak(s.failures[0].Env, max(len(s.failures), failedRuns(j.line))) < breakChance {
			unexplained = append(unexplained, s)
		}
	}
	slices.SortStableFunc(unexplained, func(a, b streak) int { return byRun(a.failures[0], b.failures[0]) })

	var outbreaks []outbreak
	for _, s := range unexplained {
		if i := slices.IndexFunc(outbreaks, func(o outbreak) bool { return o.spreadTo(s) }); i >= 0 {
			outbreaks[i] = append(outbreaks[i], s)
		} else {
			outbreaks = append(outbreaks, outbreak{s})
		}
	}
	outbreaks = filter(outbreaks, func(o outbreak) bool { return o.hasLasted() || j.isSudden(o) })
	slices.SortStableFunc(outbreaks, func(a, b outbreak) int {
		return cmp.Or(first(slices.ContainsFunc(a, streak.followsResult), slices.ContainsFunc(b, streak.followsResult)), byRun(b[0].failures[0], a[0].failures[0]))
	})
	return outbreaks
}

func (s streak) followsResult() bool { return len(s.before) > 0 }

// withoutFlakes trims the flakes that came just before a new error, unless only with them has it lasted.
func (j *judgement) withoutFlakes(whole streak) streak {
	s := whole
	for j.record.knows(s.failures[0]) {
		s = streak{before: s.before[:len(s.before)+1], failures: s.failures[1:]}
	}
	if len(s.failures) < lastingStreak && j.record.chanceOfStreak(s.failures[0].Env, len(whole.failures)) < breakChance {
		return whole
	}
	return s
}

// byError splits a streak where an error that it had not had began to last. Too few failures before that are dropped.
func byError(s streak) []streak {
	at := slices.IndexFunc(s.failures, resembling([]point{last(s.failures)}))
	if at == 0 || len(s.failures)-at < lastingStreak || !s.followsResult() || slices.ContainsFunc(s.failures[at:], resembling(s.failures[:at])) {
		return []streak{s}
	}
	later := streak{before: s.before[:len(s.before)+at], failures: s.failures[at:]}
	if at < lastingStreak {
		return []streak{later}
	}
	return []streak{{before: s.before, failures: s.failures[:at]}, later}
}

// spreadTo reports whether a streak began with the outbreak, or with an error that the outbreak already had.
func (o outbreak) spreadTo(s streak) bool {
	began := s.failures[0]
	if slices.Contains(o.envs(), began.Env) {
		return false
	}
	if onset := o[0].failures[0]; onset.Run == began.Run || occasionOf(onset) == occasionOf(began) {
		return true
	}
	earlier := filter(o.failures(), func(p point) bool { return p.Run < began.Run })
	return slices.ContainsFunc(s.failures[:min(len(s.failures), lastingStreak)], resembling(earlier))
}

func (o outbreak) failures() (all []point) {
	for _, s := range o {
		all = append(all, s.failures...)
	}
	return all
}

func (o outbreak) envs() []string { return distinct(o.failures(), envOf) }

// resembling returns a test of whether a point failed much as one of some failures did.
func resembling(failures []point) func(point) bool {
	texts := distinct(failures, point.signature)
	return func(p point) bool {
		return p.hasFailure() && slices.ContainsFunc(texts, func(text string) bool { return signature.Resemble(text, p.signature()) })
	}
}

// repeated returns the streaks of more than one failure.
func (o outbreak) repeated() outbreak {
	return filter(o, func(s streak) bool { return len(s.failures) > 1 })
}

// hasLasted lets envs that fail together vouch for one another, which saves a run of waiting.
func (o outbreak) hasLasted() bool {
	return len(o.repeated()) > 1 || slices.ContainsFunc(o, func(s streak) bool { return len(s.failures) >= lastingStreak })
}

// isSudden reports whether a new error has at once failed as often as a break must: in most
// envs, or in every attempt of a test that never did so before. A crowd may still be an outage.
func (j *judgement) isSudden(o outbreak) bool {
	failures := o.failures()
	if slices.ContainsFunc(failures, j.record.knows) || !j.RunError && slices.ContainsFunc(failures, point.inCrowd) {
		return false
	}
	tested := filter(j.line, func(p point) bool { return occasionOf(p) == occasionOf(last(failures)) })
	if len(o) >= lastingStreak && 2*len(o) >= len(distinct(tested, envOf)) {
		return true
	}
	isAlike := resembling(failures)
	isFirst := !slices.ContainsFunc(j.line, func(p point) bool {
		return p.Run < failures[0].Run && (isAlike(p) || len(p.failures()) >= lastingStreak)
	})
	return isFirst && slices.ContainsFunc(o, func(s streak) bool { return s.followsResult() && s.attempts() >= lastingStreak })
}

// attempts counts those that failed.
func (s streak) attempts() (n int) {
	for _, p := range s.failures {
		n += len(p.failures())
	}
	return n
}
