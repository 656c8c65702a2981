package rules

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/signature"
)

// A failure is not a change's doing if, among the test's recent results in that env, so many
// other branches failed in the same way, of so many other authors. One author's branches may
// all hold one bad commit.
const recentResults, fewestBranches, fewestAuthors = 60, 3, 2

// onOtherBranches finds that a topic branch has inherited a failure which its target may hardly have run.
func (h *failureDecision) onOtherBranches() {
	if h.isOnTarget() || h.Reason == flake.ReasonFailedReruns {
		return
	}
	recent := filter(h.past.all, func(p point) bool { return p.Env == h.Env && p.counts() && !p.isOfHunt() })
	recent = filter(recent[max(0, len(recent)-recentResults):], func(p point) bool { return h.canVouch(p.run) })
	alike := filter(recent, resembling([]point{h.at}))

	var known signature.Known
	branches, authors := map[string]bool{}, map[string]bool{}
	for _, p := range alike {
		for _, link := range p.failures() {
			known.Add(link)
		}
		branch, author := p.run.Topic(h.window.DefaultBranch), authorOf(p.run)
		if branch == h.past.target { // what is merged is nobody's own
			branch, author = cmp.Or(branch, h.window.DefaultBranch), "/"
		}
		branches[branch], authors[author] = true, true
	}
	delete(authors, "")
	delete(authors, authorOf(h.at.run))
	if _, isNew := firstUnknown(&known, h.at); isNew || len(branches) < fewestBranches || len(authors) < fewestAuthors {
		return
	}
	// Where the others fail only now and then, a branch that keeps failing has broken the test.
	rate := float64(len(alike)) / float64(len(recent)-slices.Index(recent, alike[0]))
	if math.Pow(rate, float64(h.inARow-1+len(h.at.failures())-1)) < blockChance {
		return
	}
	h.Evidence = append(h.Evidence, evidence(h.ID, flake.EvidenceOnset, &alike[0], "It has failed this way%s on %s, from %s.",
		in(h.Env), flake.Some(slices.Sorted(maps.Keys(branches)), fewestBranches), describeRun(alike[0])))
	h.conclude(flake.Inherited, flake.ReasonOnOtherBranches, "It has lately failed this way on %d other branches, which are not all one author's.", len(branches))
}

// canVouch reports whether another run's failure says anything of what this run's target holds.
// A fork can report what it likes, and a merge queue's run holds the changes that are ahead of it.
func (h *failureDecision) canVouch(run *flake.Run) bool {
	topic, target := run.Topic(h.window.DefaultBranch), cmp.Or(h.past.target, h.window.DefaultBranch)
	switch {
	case topic == h.past.topic, strings.Contains(topic, ":"), flake.QueueTarget(topic) != "":
		return false
	case run.PullRequest != "" && run.Author == "":
		return false
	default:
		return topic == h.past.target || cmp.Or(run.TargetBranch, h.window.DefaultBranch) == target
	}
}

var (
	branchOwner  = regexp.MustCompile(`^(?:users?/)?([^/:]+)[/:]`)
	kindOfChange = regexp.MustCompile(`^(?:(?:bug|hot)?fix|feat|feature|bug|chore|refactor|doc|test|ci|build|perf|style|release|revert|backport|issue|task|topic|wip|dev|dep|experiment|pr|pull|ref|origin)(?:e?s)?$`)
)

// authorOf is a run's author, or else the name that its branch starts with, as in alice/faster-cart.
func authorOf(run *flake.Run) string {
	if owner := branchOwner.FindStringSubmatch(strings.ToLower(run.Branch)); run.Author == "" && owner != nil && !kindOfChange.MatchString(owner[1]) {
		return owner[1]
	}
	return strings.ToLower(run.Author)
}
