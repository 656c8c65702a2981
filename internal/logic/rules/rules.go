// Package rules turns a window of history into verdicts and decisions. It is
// pure: the same window always gives the same answers. docs/rules.md states the
// rules for readers; a change to any answer needs a new Version.
package rules

import (
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/parallel"
)

// Version names these rules in everything that they decide.
const Version = "inquest-rules/2"

// Predate reports whether these rules are older than those of a version.
func Predate(version string) bool {
	return len(Version) < len(version) || len(Version) == len(version) && Version < version
}

// A window reaches at least this far back from its newest result, and holds at most this
// many of a test's results in each env: as many on the default branch, and again
// on all topic branches together.
const (
	ShortestWindow = 180 * day
	WindowResults  = 500
)

const (
	day = 24 * time.Hour

	// A streak of up to loneStreak failures that ends in a pass is a lone failure.
	// From lastingStreak on, a streak that has not ended is a break, unless the
	// test's flakes explain it.
	loneStreak    = 2
	lastingStreak = 3

	// Streaks shorter than burstLimit that keep coming back with one error are
	// flakes too: recurrences times, or twice with no change of commit.
	burstLimit  = 6
	recurrences = 4

	// mostInARow bounds how long even the worst flake can hide a break.
	mostInARow = 3

	// The bounds on the reruns that check an excuse.
	fewestChecks, mostChecks = 2, 10

	// OutageSize is how many tests of a job must fail alike for the job to take
	// the blame.
	OutageSize = 10

	// How unlikely something must be as a run of flakes before the rules deny it.
	// Blocking a build is cheap to undo and calling a regression is loud, so the
	// first comes sooner.
	blockChance = 0.005
	breakChance = 0.001
	// patternChance is the same for a clean spell, and for a cluster in one place.
	patternChance = 0.01
	// ordinaryChance is how likely something must be to count as business as usual.
	ordinaryChance = 0.05

	// minCleanResults is the shortest clean spell that clears a doubt.
	minCleanResults = 10

	chronicAge = 60 * day
)

// mapHistories applies a function to each of a window's histories, several at once, and returns the results in their order.
func mapHistories[T any](w *flake.Window, fn func(h *flake.History) T) []T {
	const historiesPerWorker = 4
	return parallel.Map(len(w.Histories), historiesPerWorker, func(i int) T { return fn(&w.Histories[i]) })
}
