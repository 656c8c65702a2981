package rules

import (
	"iter"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
)

// streak is consecutive failures in one env.
type streak struct {
	failures []point
	// before is the env's results up to the first failure.
	before []point
	// end is the result that ended the streak, if one has.
	end *point
}

// streaksOf returns the streaks in one env's results.
func streaksOf(lane []point) []streak { return slices.Collect(eachStreak(lane)) }

func eachStreak(lane []point) iter.Seq[streak] {
	return func(yield func(streak) bool) {
		for i := 0; i < len(lane); i++ {
			start := i
			for i < len(lane) && lane[i].failed() {
				i++
			}
			if i == start {
				continue
			}
			s := streak{failures: lane[start:i], before: lane[:start]}
			if i < len(lane) {
				s.end = &lane[i]
			}
			if !yield(s) {
				return
			}
		}
	}
}

// shortLane has of one env's results only the streaks, and the result on each side of one.
// So of the results before one of its streaks, only the last is sure to be there.
type shortLane struct {
	env     string
	points  []point
	passes  int  // among all of the results
	failing bool // the last result so far failed
	leftOut int  // the index of the last result so far, or negative if that is in points
}

// shortLanes splits points by env, in order of env. Flaked are those with a pass after a failed attempt,
// and failures are the indexes of those that failed with none.
func shortLanes(points []point) (lanes []shortLane, flaked []point, failures []int) {
	var envs keyIndex
	for i, p := range points {
		at := envs.of(p.Env)
		if at == len(lanes) {
			lanes = append(lanes, shortLane{env: p.Env, leftOut: -1})
		}
		lane, failed := &lanes[at], false
		switch {
		case p.flaked():
			flaked = append(flaked, p)
		case p.Outcome == flake.Passed:
			lane.passes++
		case p.Outcome == flake.Failed:
			failed, failures = true, append(failures, i)
		}
		if !failed && !lane.failing {
			lane.leftOut = i
			continue
		}
		if lane.leftOut >= 0 {
			lane.points = append(lane.points, points[lane.leftOut])
		}
		lane.points, lane.failing, lane.leftOut = append(lane.points, p), failed, -1
	}
	slices.SortFunc(lanes, func(a, b shortLane) int { return strings.Compare(a.env, b.env) })
	return lanes, flaked, failures
}

// openStreak returns the failures at the end of one env's results.
func openStreak(lane []point) streak {
	start := len(lane)
	for start > 0 && lane[start-1].failed() {
		start--
	}
	return streak{failures: lane[start:], before: lane[:start]}
}

// openFailuresIn returns those that end one env's results, among the results of all.
func openFailuresIn(points []point, env string) (failures []point) {
	for _, p := range slices.Backward(points) {
		if p.Env == env && !p.failed() {
			break
		} else if p.Env == env {
			failures = append(failures, p)
		}
	}
	slices.Reverse(failures)
	return failures
}

// failedRuns counts the runs at the end of some results in which every env failed. Where each
// run has another env, that is a streak which no env shows by itself.
func failedRuns(points []point) int {
	open := openStreak(points)
	return len(distinct(filter(open.failures, func(p point) bool { return !open.followsResult() || p.Run > last(open.before).Run }), runOf))
}

// currentLanes splits points by env, without the envs that have stopped running.
func currentLanes(points []point) [][]point {
	if len(points) == 0 {
		return nil
	}
	first, runs := points[0].Run, 0
	place := make([]int, last(points).Run-first+1) // a run's among the test's runs
	for i, p := range points {
		if i == 0 || p.Run != points[i-1].Run {
			place[p.Run-first], runs = runs, runs+1
		}
	}
	return filter(groups(points, envOf), func(lane []point) bool {
		seen := make([]int, len(lane))
		for i, p := range lane {
			seen[i] = place[p.Run-first]
		}
		return !hasStopped(seen, runs)
	})
}

// hasStopped reports whether something seen in these runs, out of total, has
// stopped appearing. It allows for its own rhythm, so that a nightly test is not
// retired by a busy day.
func hasStopped(seen []int, total int) bool {
	const minAbsence, gapsMissed, recent = 10, 3, 20
	gap := 1
	for i := max(1, len(seen)-recent); i < len(seen); i++ {
		gap = max(gap, seen[i]-seen[i-1])
	}
	return total-1-last(seen) >= max(minAbsence, gapsMissed*gap)
}
