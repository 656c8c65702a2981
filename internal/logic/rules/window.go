package rules

import (
	"iter"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Room counts one test's results in one env as a window is filled, from the newest run back to
// WindowLength before its end. The default branch can fill it, and the other branches share
// one allowance until it has. Each of OwnRooms is counted in a Room of its own.
type Room struct{ trunk, topics int }

// Take reports whether there is room for one more run's result, and if so counts it.
func (r *Room) Take(onDefaultBranch bool) bool {
	count := &r.topics
	if onDefaultBranch {
		count = &r.trunk
	}
	if r.Full() || *count == WindowResults {
		return false
	}
	*count++
	return true
}

// Full reports whether no older result can be taken.
func (r *Room) Full() bool { return r.trunk == WindowResults }

// OwnRooms returns those of the branches that a window is seen from which no others can crowd out.
func OwnRooms(defaultBranch string, seenFrom ...string) []string {
	own := slices.DeleteFunc(slices.Clone(seenFrom), func(branch string) bool { return branch == "" || branch == defaultBranch })
	slices.Sort(own)
	return slices.Compact(own)
}

// DefaultBranch finds a project's when it has set none: main, else master, else the first branch
// to have the most runs. Pull requests, merge queues and forks have no say. Runs are oldest
// first, and has reports whether a branch has a run that is no pull request's.
func DefaultBranch(has func(branch string) bool, runs iter.Seq[flake.Run]) string {
	for _, name := range []string{"main", "master"} {
		if has(name) {
			return name
		}
	}
	counts, branches := map[string]int{}, []string{}
	for run := range runs {
		if run.PullRequest == "" && run.TargetBranch == "" && !strings.Contains(run.Branch, ":") {
			if counts[run.Branch]++; counts[run.Branch] == 1 {
				branches = append(branches, run.Branch)
			}
		}
	}
	if len(branches) == 0 {
		return ""
	}
	return slices.MaxFunc(branches, func(a, b string) int { return counts[a] - counts[b] })
}
