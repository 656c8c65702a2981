package rules

import (
	"fmt"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/audit"
)

// Standing is where a test stands with the quarantine.
type Standing struct {
	Listed bool
	// Since is the start of the newest run when a person added or released the
	// test, else zero. What they knew then does not undo their choice.
	Since time.Time
}

// Review says what sync should do with one of the window's tests, and why. An
// empty action means nothing.
func Review(w *flake.Window, h *flake.History, s Standing) (audit.Action, string) {
	j := judge(w, h, "")
	clean, needed, earned := j.releaseEarned(s.Since)
	rulings := RulingsInForce(w, h, "")
	ruledReal := slices.IndexFunc(rulings, func(r flake.IncidentRuling) bool { return r.Kind == flake.RuledReal })
	switch {
	case s.Listed && ruledReal >= 0: // an export of the list would hide every error of the test
		return audit.Evict, rulings[ruledReal].String()
	case s.Listed && j.Verdict.IsBreak():
		return audit.Evict, fmt.Sprintf("Its verdict is %s. %s", j.Verdict, j.Why)
	case s.Listed && h.NeverExcused:
		return audit.Evict, "The project's policy never excuses this test."
	case s.Listed && earned && len(j.record.flakes) == 0:
		return audit.Release, fmt.Sprintf("It has passed %d times in a row, and has no flake on record.", clean)
	case s.Listed && earned:
		return audit.Release, fmt.Sprintf("It has passed %d times in a row, and %d make it 95%% sure that its flake has stopped.", clean, needed)
	case s.Listed, j.Verdict != flake.Flaky, j.Has(flake.Retired), j.RunError, h.NeverExcused, ruledReal >= 0:
		return "", ""
	}

	_, _, earned = j.releaseEarned(time.Time{})
	mayBeBreaking := slices.ContainsFunc(j.open, func(s streak) bool {
		return len(s.failures) > 1 || !j.record.knows(s.failures[0])
	})
	if earned || mayBeBreaking || !last(j.record.flakes).run.StartedAt.After(s.Since) {
		return "", ""
	}
	return audit.Admit, j.Why
}

// releaseEarned counts the passes after a time and after the last failure, in the
// envs that have flaked, and says how many it takes to be 95% sure that flakes at
// the old rate have stopped. They must also span minCleanResults runs.
func (j *judgement) releaseEarned(since time.Time) (clean, needed int, earned bool) {
	needed, envs := minCleanResults, distinct(j.line, envOf)
	if r := j.record; len(r.flakes) > 0 {
		needed, envs = r.passesToClear(ordinaryChance), distinct(r.flakes, envOf)
	}
	lastFailure := -1
	if failures := filter(j.line, point.hasFailure); len(failures) > 0 {
		lastFailure = last(failures).Run
	}
	passes := filter(j.line, func(p point) bool {
		return p.Run > lastFailure && p.run.StartedAt.After(since) && slices.Contains(envs, p.Env)
	})
	runs := len(distinct(passes, runOf))
	return len(passes), needed, len(passes) >= needed && runs >= minCleanResults
}
