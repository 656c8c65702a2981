package rules

import (
	"maps"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Spell is a test's latest stretch of flaking, as of a window's end.
type Spell struct {
	flake.Test
	Verdict flake.Verdict
	// Failing means that its newest result in some env is a failure, and Skipped that its newest of all is a skip.
	Retired, Failing, Skipped bool
	// Open means that the test is known to flake, and has not passed often enough to prove that over.
	Open bool
	// Flakes has the start of each one's run, oldest first. It is empty unless the test is known to flake.
	Flakes []time.Time
	// Envs are those that have flaked, and Needed is how many passes there prove a fix.
	Envs   []string
	Needed int
	// clean counts each env's passes since the last flake, or with none since the last failure.
	clean map[string]int
}

// CleanIn counts the test's passes since then in some envs.
func (s Spell) CleanIn(envs []string) (passes int) {
	for _, env := range envs {
		passes += s.clean[env]
	}
	return passes
}

// Spells returns that of each test in the window.
func Spells(w *flake.Window, topic string) []Spell {
	return mapHistories(w, func(h *flake.History) Spell {
		j := judge(w, h, topic)
		s := Spell{Test: h.Test, Verdict: j.Verdict, Retired: j.Has(flake.Retired), clean: map[string]int{}}
		s.Failing, s.Skipped = len(j.open) > 0, len(j.timeline.all) > 0 && last(j.timeline.all).Outcome == flake.Skipped
		ended := filter(j.line, point.hasFailure)
		if isFlake := j.flakes(); slices.Contains(slices.Collect(maps.Values(isFlake)), true) {
			ended = filter(j.timeline.all, func(p point) bool { return isFlake[p.Chain] })
			s.Envs, s.Needed = distinct(j.record.flakes, envOf), j.record.passesToClear(patternChance)
			for _, p := range latestSpell(ended, filter(j.record.passes(), func(p point) bool { return slices.Contains(s.Envs, p.Env) }), s.Needed) {
				s.Flakes = append(s.Flakes, p.run.StartedAt)
			}
		}
		for _, p := range j.record.passes() {
			if len(ended) == 0 || p.Run > last(ended).Run {
				s.clean[p.Env]++
			}
		}
		s.Open = len(s.Flakes) > 0 && !s.Retired && s.CleanIn(s.Envs) < s.Needed
		return s
	})
}

// latestSpell drops the flakes that came before enough passes in a row to have proved a fix.
func latestSpell(flakes, passes []point, enough int) []point {
	before := func(p point) int {
		n, _ := slices.BinarySearchFunc(passes, p, byRun)
		return n
	}
	first := len(flakes) - 1
	for first > 0 && before(flakes[first])-before(flakes[first-1]) < enough {
		first--
	}
	return flakes[first:]
}
