package rules

import (
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

// WindowStart is how far back a window reaches, given the start of the oldest of the default branch's
// last WindowResults runs. A slow project so remembers a rare flake for as many runs as a busy one.
func WindowStart(end, oldestRun time.Time) time.Time {
	if start := end.Add(-ShortestWindow); oldestRun.IsZero() || start.Before(oldestRun) {
		return start
	}
	return oldestRun
}

// Quota counts one test's results in one env as a window is filled, from the newest run back to
// its start. The default branch can fill it, and the other branches share
// one allowance until it has. Each of OwnQuotas is counted in a Quota of its own.
type Quota struct{ trunk, topics int }

// Take reports whether there is room for one more run's result, and if so counts it.
func (q *Quota) Take(onDefaultBranch bool) bool {
	count := &q.topics
	if onDefaultBranch {
		count = &q.trunk
	}
	if q.Full() || *count == WindowResults {
		return false
	}
	*count++
	return true
}

// Taken is how many results it has counted.
func (q *Quota) Taken() int { return q.trunk + q.topics }

// Full reports whether no older result can be taken.
func (q *Quota) Full() bool { return q.trunk == WindowResults }

// OwnQuotas returns those of the branches that a window is seen from which no others can crowd out.
func OwnQuotas(defaultBranch string, seenFrom ...string) []string {
	own := slices.DeleteFunc(slices.Clone(seenFrom), func(branch string) bool { return branch == "" || branch == defaultBranch })
	slices.Sort(own)
	return slices.Compact(own)
}

// DefaultBranch finds a project's when it has set none: main, else master, else the first branch
// to have the most runs. Pull requests, merge queues and forks have no say. Runs come oldest
// first, each with a count of those like it, and has reports whether a branch has a run that is no pull request's.
func DefaultBranch(has func(branch string) bool, runs iter.Seq2[flake.Run, int]) string {
	for _, name := range []string{"main", "master"} {
		if has(name) {
			return name
		}
	}
	counts, branches := map[string]int{}, []string{}
	for run, n := range runs {
		if run.PullRequest == "" && run.TargetBranch == "" && !strings.Contains(run.Branch, ":") {
			if counts[run.Branch] += n; counts[run.Branch] == n {
				branches = append(branches, run.Branch)
			}
		}
	}
	if len(branches) == 0 {
		return ""
	}
	return slices.MaxFunc(branches, func(a, b string) int { return counts[a] - counts[b] })
}
