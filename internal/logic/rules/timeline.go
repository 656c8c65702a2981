package rules

import (
	"maps"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
)

// point is one chain with its run.
type point struct {
	*flake.Chain
	run *flake.Run
}

// counts reports whether the point says anything of the test. Skips and cached
// results do not, nor does a parent whose subtest takes the blame, nor a
// checkout with uncommitted changes.
func (p point) counts() bool {
	return !p.run.Dirty && (p.Outcome.IsPass() || p.Outcome == flake.Failed)
}

func (p point) isOfHunt() bool {
	return p.Env == flake.HuntEnv && strings.HasPrefix(p.run.ID, flake.HuntEnv+"-")
}

// flaked reports whether a failed attempt was followed by a passing one, which
// proves a flake within the chain.
func (p point) flaked() bool {
	return len(p.Links) > 1 && passedAfterFailing(p.Links)
}

func passedAfterFailing(links []flake.Link) bool {
	failed := slices.IndexFunc(links, func(l flake.Link) bool { return l.Outcome == flake.Failed })
	return failed >= 0 && slices.ContainsFunc(links[failed:], func(l flake.Link) bool { return l.Outcome == flake.Passed })
}

// failed reports whether the chain failed with no pass to show for it.
func (p point) failed() bool { return p.Outcome == flake.Failed && !p.flaked() }

func (p point) hasFailure() bool {
	_, ok := p.LastFailure()
	return ok
}

// failure is the last attempt that failed.
func (p point) failure() flake.Link {
	failure, _ := p.LastFailure()
	return failure
}

// failures are all the attempts that failed.
func (p point) failures() []flake.Link {
	return filter(p.Links, func(l flake.Link) bool { return l.Outcome == flake.Failed })
}

func (p point) signature() string { return p.failure().Signature }

// peers is how many tests of the job failed with this point's error.
func (p point) peers() int { return p.failure().Peers }

// inCrowd reports whether the failure was one of many alike. Retries that left
// no error behind are not known to be alike.
func (p point) inCrowd() bool {
	return p.peers() >= OutageSize && (p.signature() != "" || p.Outcome == flake.Failed)
}

func byRun(a, b point) int {
	if a.Run != b.Run {
		return a.Run - b.Run
	}
	return strings.Compare(a.Env, b.Env)
}

func last[T any](items []T) T { return items[len(items)-1] }

func filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// groups splits points by key, keeping their order, and sorts the groups by key.
func groups(points []point, key func(point) string) [][]point {
	var keys []string
	var sizes []int
	indexes, groupOf := map[string]int{}, make([]int32, len(points))
	at := 0
	for i, p := range points {
		// Keys mostly come round in turn, as a run's envs do, which spares the map.
		if k := key(p); at+1 < len(keys) && keys[at+1] == k {
			at++
		} else if known, ok := indexes[k]; ok {
			at = known
		} else {
			at, indexes[k], keys, sizes = len(keys), len(keys), append(keys, k), append(sizes, 0)
		}
		groupOf[i], sizes[at] = int32(at), sizes[at]+1
	}
	grouped := make([][]point, len(keys))
	for i, size := range sizes {
		grouped[i] = make([]point, 0, size)
	}
	for i, p := range points {
		grouped[groupOf[i]] = append(grouped[groupOf[i]], p)
	}
	slices.SortFunc(grouped, func(a, b []point) int { return strings.Compare(key(a[0]), key(b[0])) })
	return grouped
}

func envOf(p point) string { return p.Env }

func runOf(p point) string { return p.run.ID }

// distinct returns the sorted values that points have for key.
func distinct(points []point, key func(point) string) []string {
	values := map[string]bool{}
	for _, p := range points {
		values[key(p)] = true
	}
	return slices.Sorted(maps.Keys(values))
}

// timeline is one test's history as seen from one branch.
type timeline struct {
	// all has every chain, whether or not it counts.
	all []point
	// trunk and topics have the points that count, on the default branch and off it.
	trunk  []point
	topics map[string][]point
	// topic is the branch seen from; empty for the default branch.
	topic string
	// target is the branch that the topic is to be merged into; empty for the default branch.
	target string
}

// newTimeline takes the history before the run with index end.
func newTimeline(w *flake.Window, h *flake.History, topic string, end int) timeline {
	t := timeline{topic: topic, topics: map[string][]point{}}
	chains := w.ChainsOf(h)
	n := flake.From(chains, end)
	t.all, t.trunk = make([]point, 0, n), make([]point, 0, n)
	on := ""
	for i := range n {
		p := point{&chains[i], &w.Runs[chains[i].Run]}
		if i == 0 || p.Run != chains[i-1].Run {
			on = p.run.Topic(w.DefaultBranch)
		}
		t.all = append(t.all, p)
		switch {
		case !p.counts():
		case on == "":
			t.trunk = append(t.trunk, p)
		default:
			t.topics[on] = append(t.topics[on], p)
		}
	}
	return t
}

// line returns the results that lead up to now on the timeline's branch. A topic
// branch continues its target, and that the default branch.
func (t timeline) line() []point {
	base := t.trunk
	if t.target != "" {
		base = continued(base, t.onTarget())
	}
	return continued(base, t.topics[t.topic])
}

// continued returns a base up to where a branch's own results begin, and then those.
func continued(base, own []point) []point {
	if len(own) == 0 {
		return base
	}
	return append(filter(base, func(p point) bool { return p.Run < own[0].Run }), own...)
}

// onTarget returns the target's own results. A pull request from a branch of that
// name tested other code, and may be a fork's.
func (t timeline) onTarget() []point {
	if t.target == "" {
		return t.trunk
	}
	return filter(t.topics[t.target], func(p point) bool { return p.run.PullRequest == "" })
}

// topicsWithProof returns the other topic branches on which the test has flaked.
func (t timeline) topicsWithProof() [][]point {
	var topics [][]point
	for _, name := range slices.Sorted(maps.Keys(t.topics)) {
		if points := t.topics[name]; name != t.topic && len(newRecord(nil, points).proofs) > 0 {
			topics = append(topics, points)
		}
	}
	return topics
}

// streak is consecutive failures in one env.
type streak struct {
	failures []point
	// before is the env's results up to the first failure.
	before []point
	// end is the result that ended the streak, if one has.
	end *point
}

// streaksOf returns the streaks in one env's results.
func streaksOf(lane []point) []streak {
	var streaks []streak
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
		streaks = append(streaks, s)
	}
	return streaks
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
