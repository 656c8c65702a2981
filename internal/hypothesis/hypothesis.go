// Package hypothesis proposes causes for a test's failures. Causes only advise:
// they are made from a finding and never change it.
package hypothesis

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
)

// FromRules returns the causes that a finding's evidence points to, likeliest
// first. Each cites the evidence that it rests on.
func FromRules(f flake.Finding) []flake.Hypothesis {
	hypotheses := []flake.Hypothesis{}
	propose := func(cause, summary, next string, claim flake.Claim) {
		hypotheses = append(hypotheses, flake.Hypothesis{Test: f.ID, Cause: cause, Summary: summary, Next: next, Source: "rules", Claims: []flake.Claim{claim}})
	}
	evidence := map[flake.EvidenceKind]flake.Evidence{}
	for _, e := range f.Evidence {
		evidence[e.Kind] = e
	}

	if e, ok := evidence[flake.EvidenceOutage]; ok {
		propose("outage", "Many tests of one job failed alike, so the job is likelier at fault than this test.",
			"Re-run the job, and look at its runner and the services that it uses.", flake.Claim{Kind: "outage", Evidence: e.ID})
	}
	onset := flake.Claim{Kind: "onset", Evidence: evidence[flake.EvidenceOnset].ID}
	switch {
	case f.Verdict == flake.Regression && f.FirstBadCommit != "" && f.LastGoodCommit != "":
		suspects := append([]string{f.FirstBadCommit}, f.FirstBadRange...)
		propose("code_change", "It passed until commit "+flake.ShortCommit(f.LastGoodCommit)+" and has failed since.",
			fmt.Sprintf("Read the changes in %s..%s.", flake.ShortCommit(f.LastGoodCommit), flake.ShortCommit(suspects[len(suspects)-1])), onset)
	case f.Verdict == flake.EnvironmentBreak:
		propose("environment_change", "The same code passed before and fails now.",
			"Compare the installed packages and the runner image of the last good run and the first bad one.", onset)
	}

	if e, ok := evidence[flake.EvidenceFailure]; ok {
		for _, m := range symptomsOf(f.Signature, e.Text) {
			propose(m.cause, m.summary, m.next, flake.Claim{Kind: "quote", Evidence: e.ID, Quote: m.quote})
		}
	}
	for _, e := range f.Evidence {
		c, ok := correlated[e.Factor]
		if ok && !slices.ContainsFunc(hypotheses, func(h flake.Hypothesis) bool { return h.Cause == c.cause }) {
			propose(c.cause, c.summary, c.next, flake.Claim{Kind: "concentration", Evidence: e.ID})
		}
	}
	if e, ok := evidence[flake.EvidenceRate]; ok && len(hypotheses) == 0 && f.Verdict == flake.Flaky {
		propose("nondeterminism", "Its result varies from run to run, and its error does not say why.",
			"Repeat it in shuffled order and under load; look for randomness, clocks, threads and shared state.", flake.Claim{Kind: "interleaved", Evidence: e.ID})
	}
	return hypotheses
}

var platform = symptom{cause: "platform", summary: "It fails in some places and not in others.", next: "Reproduce it where it fails, and compare that with where it passes."}

// correlated has the cause that a correlation with each factor points to, if any.
var correlated = map[flake.Factor]symptom{
	flake.ByEnv:         platform,
	flake.ByTag:         platform,
	flake.ByPredecessor: {cause: "order", summary: "It fails mostly after one other test.", next: "Run the two in that order, and look for state that the first leaves behind."},
	flake.ByCoFailure:   {cause: "shared_resource", summary: "It fails together with another test.", next: "Look for a fixture or service that both use."},
	flake.ByWeekday:     {cause: "clock", summary: "It fails mostly on one day of the week.", next: "Look for date arithmetic in the test, and for scheduled work on what it uses."},
}

type match struct {
	symptom
	quote string
}

// errorLine picks out the lines of a trace or log that state an error. The others
// are mostly source code, where words like "timeout" mean nothing.
var errorLine = regexp.MustCompile(`(?m)^(?:E\s+.*|Caused by: .*|[\w.]+(?:Error|Exception)\b.*|WARNING: DATA RACE|(?:panic|fatal error): .*)$`)

// symptomsOf looks in the error itself first, and only then in the output.
func symptomsOf(signature, text string) []match {
	const mostCauses = 2
	for _, where := range []string{signature, strings.Join(errorLine.FindAllString(text, -1), "\n")} {
		var matches []match
		for _, s := range symptoms {
			quotes := s.pattern.FindAllString(where, -1)
			// A signature is masked, so a quote from it may not be in the text.
			if i := slices.IndexFunc(quotes, func(quote string) bool { return strings.Contains(text, quote) }); i >= 0 {
				matches = append(matches, match{s, quotes[i]})
			}
		}
		if len(matches) > 0 {
			return matches[:min(len(matches), mostCauses)]
		}
	}
	return nil
}
