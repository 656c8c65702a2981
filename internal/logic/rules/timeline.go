package rules

import (
	"maps"
	"slices"
	"sort"
	"strings"
	"sync"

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

func (p point) isOfHunt() bool { return p.Env == flake.HuntEnv && isHunt(*p.run) }

func isHunt(run flake.Run) bool { return strings.HasPrefix(run.ID, flake.HuntEnv+"-") }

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
	return without(p.Links, func(l flake.Link) bool { return l.Outcome != flake.Failed })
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

// from returns the index of the first point in a run or after it. The points are in order of run.
func from(points []point, run int) int {
	return sort.Search(len(points), func(i int) bool { return points[i].Run >= run })
}

// keyIndex numbers keys in the order in which they are met.
type keyIndex struct {
	keys    []string
	indexes map[string]int
	last    int
}

func (k *keyIndex) of(key string) int {
	// Keys mostly come round in turn, as a run's envs do, which spares the map.
	if k.last++; k.last >= len(k.keys) {
		k.last = 0
	}
	if k.last < len(k.keys) && k.keys[k.last] == key {
		return k.last
	}
	known := false
	if k.last, known = k.indexes[key]; !known {
		if k.indexes == nil {
			k.indexes = map[string]int{}
		}
		k.last, k.indexes[key], k.keys = len(k.keys), len(k.keys), append(k.keys, key)
	}
	return k.last
}

// groups splits points by key, keeping their order, and sorts the groups by key.
func groups(points []point, key func(point) string) [][]point {
	var keys keyIndex
	var sizes []int
	groupOf := make([]int32, len(points))
	for i, p := range points {
		at := keys.of(key(p))
		if at == len(sizes) {
			sizes = append(sizes, 0)
		}
		groupOf[i], sizes[at] = int32(at), sizes[at]+1
	}
	grouped := make([][]point, len(sizes))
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
	memory *timelineMemory
}

// timelineMemory is what a timeline's longest slices are cut from.
type timelineMemory struct{ all, trunk []point }

var spareMemory = sync.Pool{New: func() any { return new(timelineMemory) }}

// release lets a later timeline have this one's memory, and is only for speed. Afterwards nothing may read
// its slices, nor the passes and results of a record that was made from them.
func (t timeline) release() { spareMemory.Put(t.memory) }

// newTimeline takes the history before the run with index end.
func newTimeline(w *flake.Window, h *flake.History, topic string, end int) timeline {
	memory := spareMemory.Get().(*timelineMemory)
	memory.all, memory.trunk = slices.Grow(memory.all, w.MostChains(h)), slices.Grow(memory.trunk, w.MostChains(h))
	all, trunk, topics := memory.all, memory.trunk, map[string][]point{}
	var run *flake.Run
	on := ""
	for c := range w.EachChain(h) {
		if c.Run >= end {
			break
		}
		if run != &w.Runs[c.Run] {
			run = &w.Runs[c.Run]
			on = run.Topic(w.DefaultBranch)
		}
		p := point{c, run}
		switch all = append(all, p); {
		case !p.counts():
		case on == "":
			trunk = append(trunk, p)
		default:
			topics[on] = append(topics[on], p)
		}
	}
	return timeline{all: all, trunk: trunk, topics: topics, topic: topic, memory: memory}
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
	return slices.Concat(base[:from(base, own[0].Run)], own)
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
		points := t.topics[name]
		mayHave := slices.ContainsFunc(points, func(p point) bool { return !p.isCleanPass() }) && slices.ContainsFunc(points, func(p point) bool { return !p.failed() })
		if name != t.topic && mayHave && len(newRecord(nil, points).proofs) > 0 {
			topics = append(topics, points)
		}
	}
	return topics
}
