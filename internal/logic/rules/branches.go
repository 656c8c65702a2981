package rules

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
	"github.com/inquest-ci/inquest/internal/logic/signature"
)

// A failure is not a change's doing if, among the test's recent results in that env, so many
// other branches failed in the same way.
const recentResults, recentTime, fewestBranches = 60, 14 * day, 3

// onOtherBranches finds that a topic branch has inherited a failure which its target may hardly have run.
func (h *failureDecision) onOtherBranches() {
	if h.isOnTarget() || h.Reason == flake.ReasonFailedReruns || h.Reason == flake.ReasonTooManyFailures {
		return
	}
	recent := h.recentElsewhere()
	isAlike := resembling([]point{h.at})
	alike := filter(recent, isAlike)
	branches := distinct(alike, func(p point) string { return cmp.Or(p.run.Topic(h.window.DefaultBranch), h.window.DefaultBranch) })
	if len(branches) < fewestBranches || !h.isShared(alike) {
		return
	}
	if origin := h.past.all[slices.IndexFunc(h.past.all, isAlike)]; origin.run.Topic(h.window.DefaultBranch) == h.past.topic {
		return // the others may be built on this one
	}
	// Where the others fail only now and then, a branch that keeps failing has broken the test.
	rate := float64(len(alike)) / float64(len(recent)-slices.Index(recent, alike[0]))
	if math.Pow(rate, float64(h.inARow-1+len(h.at.failures())-1)) < blockChance {
		return
	}
	h.Evidence = append(h.Evidence, evidence(h.ID, flake.EvidenceOnset, &alike[0], "It has failed this way%s on %s, from %s.",
		in(h.Env), flake.Some(branches, fewestBranches), describeRun(alike[0])))
	h.conclude(flake.Inherited, flake.ReasonOnOtherBranches, "It has lately failed this way on %d other branches, which are not all one author's.", len(branches))
}

// recentElsewhere returns the test's recent results that can vouch for a failure. Those from before
// the target mended that error cannot: a change that has it now may have brought it back.
func (h *failureDecision) recentElsewhere() []point {
	inEnv := func(p point) bool { return p.Env == h.Env && p.counts() && !p.isOfHunt() }
	mended := 0
	for _, s := range streaksOf(filter(h.past.onTarget(), inEnv)) {
		if s.end != nil && failedAlike(last(s.failures), h.at) {
			mended = s.end.Run
		}
	}
	all := filter(h.past.all, inEnv)
	return filter(all[max(0, len(all)-recentResults):], func(p point) bool {
		return p.Run >= mended && h.at.run.StartedAt.Sub(p.run.StartedAt) <= recentTime && h.canVouch(p.run)
	})
}

// isShared reports whether two other authors have each had all of this failure's errors. One author's
// branches may all hold one bad commit. If this change's author is not known, they may be one of three.
func (h *failureDecision) isShared(failures []point) bool {
	wanted, own := 2, []string{"", authorOf(h.at.run), branchOwner(h.at.run.Branch)}
	if authorOf(h.at.run) == "" {
		wanted++
	}
	author := func(p point) string {
		if p.run.Topic(h.window.DefaultBranch) == h.past.target {
			return "/" // what is merged is nobody's own
		}
		return authorOf(p.run)
	}
	for _, theirs := range groups(failures, author) {
		var known signature.Known
		for _, p := range theirs {
			for _, link := range p.failures() {
				known.Add(link)
			}
		}
		if _, isNew := firstUnknown(&known, h.at); !isNew && !slices.Contains(own, author(theirs[0])) {
			wanted--
		}
	}
	return wanted <= 0
}

// canVouch reports whether another run's failure says anything of what this run's target holds.
// A fork can report what it likes, and a merge queue's run holds the changes that are ahead of it.
func (h *failureDecision) canVouch(run *flake.Run) bool {
	topic, target := run.Topic(h.window.DefaultBranch), cmp.Or(h.past.target, h.window.DefaultBranch)
	switch {
	case topic == h.past.topic, strings.Contains(topic, ":"), mergeQueue.MatchString(topic):
		return false
	case run.PullRequest != "" && run.Author == "":
		return false
	default:
		return topic == h.past.target || cmp.Or(run.TargetBranch, h.window.DefaultBranch) == target
	}
}

var (
	mergeQueue  = lazy.Compile(`^(?:gh-readonly-queue|mergify|trunk-(?:merge|temp)|mq-[\w-]+)/|^gtmq_|merge-queue`)
	firstFolder = lazy.Compile(`^(?:users?/)?([^/:]+)[/:]`)
	// notAName matches a ticket, a kind of change, or a part of a product.
	notAName = lazy.Compile(`^(?:.*[-_]\d+|\d+|(?:bug|hot)?fix|feat|feature|bug|chore|refactor|doc|test|ci|build|perf|style|release|revert|backport|issue|task|topic|` +
		`wip|dev|dep|experiment|pr|pull|ref|origin|api|ui|web|db|app|cli|core|(?:back|front)end|infra|server|client)(?:e?s)?$`)
)

func authorOf(run *flake.Run) string {
	return cmp.Or(strings.ToLower(run.Author), branchOwner(run.Branch))
}

// branchOwner is the name that a branch starts with, as in alice/faster-cart.
func branchOwner(branch string) string {
	if folder := firstFolder.FindStringSubmatch(strings.ToLower(branch)); folder != nil && !notAName.MatchString(folder[1]) {
		return folder[1]
	}
	return ""
}
