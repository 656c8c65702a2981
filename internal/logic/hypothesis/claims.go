package hypothesis

import (
	"fmt"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

// The kinds of claim.
const (
	quote         = "quote"
	concentration = "concentration"
	follows       = "follows"
	accompanies   = "accompanies"
	onset         = "onset"
	sameCommit    = "same_commit"
	interleaved   = "interleaved"
	outage        = "outage"
)

// The factors that a concentration can be in, as grounds for a cause.
const (
	byEnv      = string(flake.ByEnv)
	byTag      = string(flake.ByTag)
	byWeekday  = string(flake.ByWeekday)
	byAttempt  = string(flake.ByAttempt)
	byDuration = string(flake.ByDuration)
)

// claimKind is one thing that can be said of a piece of evidence.
type claimKind struct {
	name string
	// meaning is what the prompt says of it, and what a false one is told.
	meaning string
	holds   func(f flake.Finding, cited flake.Evidence, value string) bool
}

// shortestQuote keeps a letter or two from passing for a quote.
const shortestQuote = 4

var claimKinds = []claimKind{
	{quote, "the text of the cited failure contains the claim's value, word for word", func(_ flake.Finding, e flake.Evidence, value string) bool {
		return e.Kind == flake.EvidenceFailure && len(squeeze(value)) >= shortestQuote && strings.Contains(squeeze(e.Text), squeeze(value))
	}},
	{concentration, "the cited correlation has the factor env, tag, weekday, attempt or duration",
		correlated(flake.ByEnv, flake.ByTag, flake.ByWeekday, flake.ByAttempt, flake.ByDuration)},
	{follows, "the cited correlation has the factor predecessor", correlated(flake.ByPredecessor)},
	{accompanies, "the cited correlation has the factor co_failure", correlated(flake.ByCoFailure)},
	{onset, "the verdict is regression, and the cited evidence is its onset", func(f flake.Finding, e flake.Evidence, value string) bool {
		return e.Kind == flake.EvidenceOnset && f.Verdict == flake.Regression && (flake.SameCommit(value, e.Commit) || value == e.Commit)
	}},
	{sameCommit, "the verdict is environment_break: the commit of the cited onset had passed before", func(f flake.Finding, e flake.Evidence, _ string) bool {
		return e.Kind == flake.EvidenceOnset && f.Verdict == flake.EnvironmentBreak
	}},
	{interleaved, "the verdict is flaky, and the cited rate or chain shows failures between passes", func(f flake.Finding, e flake.Evidence, _ string) bool {
		return (e.Kind == flake.EvidenceRate || e.Kind == flake.EvidenceChain) && f.Verdict == flake.Flaky
	}},
	{outage, "the cited evidence is an outage", func(_ flake.Finding, e flake.Evidence, _ string) bool { return e.Kind == flake.EvidenceOutage }},
}

func correlated(factors ...flake.Factor) func(flake.Finding, flake.Evidence, string) bool {
	return func(_ flake.Finding, e flake.Evidence, value string) bool {
		return slices.Contains(factors, e.Factor) && (slices.Contains(e.Values, value) || value == strings.Join(e.Values, ", "))
	}
}

// claimed returns the value that a claim is shown with. Failures are concentrated in all of a correlation's values, and in no one of them.
func claimed(kind string, cited flake.Evidence, value string) string {
	if kind == concentration {
		return strings.Join(cited.Values, ", ")
	}
	return value
}

// squeeze makes all spacing alike, which a model seldom copies exactly.
func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

// checkClaim returns a claim as the evidence words it, with that evidence; or else why it is rejected.
func checkClaim(f flake.Finding, claim investigation.Claim) (_ investigation.Claim, cited flake.Evidence, reason, why string) {
	claim.Kind, claim.Evidence = canonical(claim.Kind, kindNames()), strings.Trim(claim.Evidence, "[]()`\"' ")
	at := slices.IndexFunc(f.Evidence, func(e flake.Evidence) bool { return strings.EqualFold(e.ID, claim.Evidence) })
	kind := slices.IndexFunc(claimKinds, func(k claimKind) bool { return k.name == claim.Kind })
	if at < 0 {
		return claim, cited, MissingEvidence, "No evidence has that id."
	} else if kind < 0 {
		return claim, cited, FalseClaim, "That is no kind of claim."
	}
	candidates := f.Evidence[at : at+1]
	if claim.Kind == quote { // its words say what it is from
		candidates = slices.Concat(candidates, f.Evidence)
	}
	for _, cited := range candidates {
		if value := reworded(claim, cited); claimKinds[kind].holds(f, cited, value) {
			return investigation.Claim{Kind: claim.Kind, Evidence: cited.ID, Value: value}, cited, "", ""
		}
	}
	return claim, cited, FalseClaim, fmt.Sprintf("That kind of claim holds only if %s, and any value is that evidence's own.", claimKinds[kind].meaning)
}

func kindNames() (names []string) {
	for _, k := range claimKinds {
		names = append(names, k.name)
	}
	return names
}
