package rules

import (
	"maps"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
)

// noteOnset says between which runs a streak began, and which tags changed there.
func (j *judgement) noteOnset(s streak, good, bad point) {
	if before := last(s.before); before.failed() && before.Run < bad.Run { // with another error
		good = before
	}
	j.Onset = &flake.Onset{Env: bad.Env, LastGood: good.runRef(), FirstBad: bad.runRef(), LastSuspect: bad.run.Commit, Tags: changedTags(s)}
	j.Onset.Errors = distinct(s.failures[:len(s.failures)-1], point.signature)
	if len(j.FirstBadRange) > 0 {
		j.Onset.LastSuspect = last(j.FirstBadRange)
	}
	var changes []string
	for _, d := range j.Onset.Tags {
		if d.Name != flake.PackagesTag {
			changes = append(changes, d.String())
		}
	}
	if len(changes) > 0 {
		j.cite(flake.EvidenceEnvironment, &s.failures[0], "Its tags changed where the failures began%s: %s.", in(s.failures[0].Env), flake.Some(changes, 5))
	}
}

func (p point) runRef() flake.RunRef {
	return flake.RunRef{Run: p.run.ID, Commit: p.run.Commit, StartedAt: p.run.StartedAt}
}

// changedTags returns those that changed with a streak. One that also varies among its failures or among
// the results just before, as a runner's name does, explains nothing. Packages are compared one by one later.
func changedTags(s streak) (changed []flake.Difference) {
	good := s.before[max(0, len(s.before)-lastingStreak):]
	for _, name := range slices.Sorted(maps.Keys(s.failures[0].Tags)) {
		value := func(p point) string { return p.Tags[name] }
		d := flake.Difference{Name: name, From: value(last(good)), To: value(s.failures[0])}
		steady := len(good) > 1 && len(distinct(good, value)) == 1 && len(distinct(s.failures[:min(len(s.failures), lastingStreak)], value)) == 1
		if d.From != "" && d.From != d.To && (steady || name == flake.PackagesTag) {
			changed = append(changed, d)
		}
	}
	return changed
}
