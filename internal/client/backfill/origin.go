package backfill

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/client/feed"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
	"github.com/inquest-ci/inquest/internal/provider/github"
)

// runOf keeps all but a branch's own runs off that branch. No branch has a colon
// in its name, so a name that has one is a topic.
func runOf(r github.WorkflowRun) flake.Run {
	run := flake.Run{ID: strconv.FormatInt(r.ID, 10), StartedAt: r.CreatedAt}
	if !r.Fork && (r.Event == "push" || r.PullRequest != "") {
		run.Author = r.Actor
	}
	switch {
	case r.Event == "pull_request":
		// What it tested is a merge, which GitHub does not name. One head may pass on
		// one base and fail on another, and that must not look like a flake.
		run.HeadCommit, run.Branch = r.HeadCommit, r.HeadBranch
		run.PullRequest, run.TargetBranch = r.PullRequest, r.BaseBranch
		if r.PullRequest == "" {
			run.Branch = cmp.Or(r.HeadOwner, "unknown") + ":" + r.HeadBranch
		}
	case flake.TestsItsRef(r.Event) && !r.Fork && r.HeadBranch != "":
		run.Commit, run.Branch = r.HeadCommit, r.HeadBranch
	default:
		run.Branch = flake.EventTopic(r.Event, run.ID)
	}
	return run
}

// attemptAt returns the attempt that was under way at a time. If a start is not
// known, two attempts count as one, and so a failure in either stands.
func attemptAt(created time.Time, reruns []time.Time) int64 {
	attempt := int64(1)
	for i, start := range reruns {
		if !start.IsZero() && !created.Before(start) {
			attempt = int64(i) + 2
		}
	}
	return attempt
}

// label adds what an artifact's name says, by the first pattern that it matches.
func label(o flake.Origin, name string, run github.WorkflowRun, patterns []feed.Layout) (_ flake.Origin, wanted bool) {
	if len(patterns) == 0 {
		return guess(o, name, run), true
	}
	for _, p := range patterns {
		// What a * matches may be the matrix cell, and two cells must never share an env.
		base := o
		if strings.Contains(p.String(), "*") {
			base = guess(o, name, run)
		}
		if labelled, ok := p.Match(name, base); ok {
			return labelled, true
		}
	}
	return o, false
}

var (
	attemptInName = lazy.Compile(`(?i)(?:^|[-_. ])(?:run[-_ ]?)?attempt[-_ ]?([1-9]\d{0,3})([-_. ]|$)`)
	hexInName     = lazy.Compile(`(?:^|[-_. ])([0-9a-f]{7,40})\b`)
)

// guess takes a name for the env, less the parts that differ from run to run.
func guess(o flake.Origin, name string, run github.WorkflowRun) flake.Origin {
	if match := attemptInName.FindStringSubmatch(name); match != nil {
		o.Attempt, _ = strconv.ParseInt(match[1], 10, 64) // it matched a short number
		name = strings.Replace(name, match[0], match[2], 1)
	}
	name = strings.Replace(name, o.Run.ID+"-"+strconv.FormatInt(o.Attempt, 10), o.Run.ID, 1)
	name = hexInName.ReplaceAllStringFunc(name, func(part string) string {
		// A whole commit id that is not the head's is that of a pull request's merge.
		if id := strings.TrimLeft(part, "-_. "); id == o.Run.ID || len(id) == 40 || flake.SameCommit(id, run.HeadCommit) {
			return ""
		}
		return part
	})
	o.Env = strings.Trim(name, "-_. ")
	return o
}
