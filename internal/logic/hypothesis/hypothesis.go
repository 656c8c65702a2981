// Package hypothesis proposes causes for a test's failures, by rules or by a model
// whose every claim it checks. Causes only advise: they are made from a finding and
// never change it.
package hypothesis

import (
	"fmt"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

// FromRules returns the causes that a finding's evidence points to, likeliest
// first. Each cites the evidence that it rests on.
func FromRules(f flake.Finding) []investigation.Hypothesis {
	hypotheses := []investigation.Hypothesis{}
	propose := func(name, kind string, e flake.Evidence, value string) {
		c, _ := causeNamed(name)
		if !slices.ContainsFunc(hypotheses, func(h investigation.Hypothesis) bool { return h.Cause == name }) {
			hypotheses = append(hypotheses, investigation.Hypothesis{
				Test: f.ID, Cause: name, Summary: c.summary, Next: c.next, Source: investigation.ByRules, Claims: []investigation.Claim{{Kind: kind, Evidence: e.ID, Value: value}},
			})
		}
	}
	evidence := map[flake.EvidenceKind]flake.Evidence{}
	for _, e := range f.Evidence {
		evidence[e.Kind] = e
	}

	if e, ok := evidence[flake.EvidenceOutage]; ok {
		propose("outage", outage, e, "")
	}
	switch e := evidence[flake.EvidenceOnset]; {
	case f.Verdict == flake.Regression && f.FirstBadCommit != "" && f.LastGoodCommit != "":
		propose("code_change", onset, e, f.FirstBadCommit)
		h, suspects := &hypotheses[len(hypotheses)-1], append([]string{f.FirstBadCommit}, f.FirstBadRange...)
		h.Summary = "It passed until commit " + flake.ShortCommit(f.LastGoodCommit) + " and has failed since."
		h.Next = fmt.Sprintf("Read the changes in %s..%s.", flake.ShortCommit(f.LastGoodCommit), flake.ShortCommit(suspects[len(suspects)-1]))
	case f.Verdict == flake.EnvironmentBreak:
		propose("environment_change", sameCommit, e, "")
	}

	if e, ok := evidence[flake.EvidenceFailure]; ok {
		for _, m := range symptomsOf(f.Signature, e.Text) {
			propose(m.cause, quote, e, m.quote)
		}
	}
	for _, e := range f.Evidence {
		if c, ok := pointsTo[e.Factor]; ok {
			propose(c.cause, c.claim, e, claimed(c.claim, e, e.Values[0]))
		}
	}
	if e, ok := evidence[flake.EvidenceRate]; ok && len(hypotheses) == 0 && f.Verdict == flake.Flaky {
		propose("nondeterminism", interleaved, e, "")
	}
	return hypotheses
}

// pointsTo has the cause that a correlation with each factor points to by itself, if any.
var pointsTo = map[flake.Factor]struct{ cause, claim string }{
	flake.ByEnv: {"platform", concentration}, flake.ByTag: {"platform", concentration}, flake.ByWeekday: {"clock", concentration},
	flake.ByPredecessor: {"order", follows}, flake.ByCoFailure: {"shared_resource", accompanies},
}

type match struct{ cause, quote string }

// errorLine picks out the lines of a trace or log that state an error. The others
// are mostly source code, where words like "timeout" mean nothing.
var errorLine = lazy.Compile(`(?m)^(?:E\s+.*|Caused by: .*|[\w.]+(?:Error|Exception)\b.*|WARNING: DATA RACE|(?:panic|fatal error): .*)$`)

// quotedCode matches source that an error quotes: how pytest arrived at a value, and a keyword argument.
var quotedCode = lazy.Compile(`(?m)^(?:E\s+)?\s*\+\s+(?:where|and) .*$|\b\w+=`)

// symptomsOf looks in the error itself first, and only then in the output.
func symptomsOf(signature, text string) []match {
	const mostCauses = 2
	for _, where := range []string{signature, strings.Join(errorLine.FindAllString(text, -1), "\n")} {
		where = quotedCode.ReplaceAllLiteralString(where, "")
		var matches []match
		for _, c := range causes {
			if c.symptom == nil {
				continue
			}
			quotes := c.symptom.FindAllString(where, -1)
			// A signature is masked, so a quote from it may not be in the text.
			if i := slices.IndexFunc(quotes, func(quote string) bool { return strings.Contains(text, quote) }); i >= 0 {
				matches = append(matches, match{c.name, quotes[i]})
			}
		}
		if len(matches) > 0 {
			return matches[:min(len(matches), mostCauses)]
		}
	}
	return nil
}
