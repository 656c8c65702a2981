// Package brief words an investigation for on-call.
package brief

import (
	"fmt"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/rules"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

// Write gives the brief, from whatever an investigation's stages have left.
func Write(inv investigation.Investigation) string {
	const briefed = 3
	lines := []string{Summary(inv)}
	if signature, _ := sharedError(inv.Failures); signature != "" {
		lines = append(lines, "That error: "+flake.Clip(flake.FirstLine(signature), 200))
	}
	ranked := inv.Ranked()
	for i, f := range ranked[:min(briefed, len(ranked))] {
		line := fmt.Sprintf("%d. %s (%s). %s", i+1, f.Test, f.Verdict, f.Why)
		if h := slices.IndexFunc(inv.Hypotheses, func(h investigation.Hypothesis) bool { return h.Test == f.ID }); h >= 0 {
			line += fmt.Sprintf(" Possible cause: %s. %s", inv.Hypotheses[h].Cause, inv.Hypotheses[h].Next)
		}
		lines = append(lines, line)
	}
	if len(ranked) > briefed {
		lines = append(lines, fmt.Sprintf("The investigation has %s.", flake.Plural(len(ranked)-briefed, "more test")))
	}
	return strings.Join(lines, "\n")
}

// Headline says in a sentence or two what the rules decided. It quotes no test
// output, so it is fit for a workflow's history.
func Headline(findings []flake.Finding, failures []flake.Failure) string {
	if len(findings) == 0 {
		return "Nothing failed."
	}
	verdicts, decisions := map[flake.Verdict]int{}, map[flake.Decision]int{}
	for _, f := range findings {
		verdicts[f.Verdict]++
	}
	for _, f := range failures {
		decisions[f.Decision]++
	}
	headline := "Verdicts: " + flake.Tally(flake.Verdicts(), verdicts) + "."
	if len(failures) == 0 {
		return headline
	}

	answer := "Every failure is excused."
	switch {
	case decisions[flake.Blocking] > 0:
		answer = "This run needs attention."
	case decisions[flake.Inherited] > 0:
		answer = "This run fails only as other branches do."
	}
	if _, tests := sharedError(failures); tests > 0 {
		headline += fmt.Sprintf(" %d tests fail with one error, so look for one cause first.", tests)
	}
	return fmt.Sprintf("%s %s of %s: %s. %s", answer, flake.Plural(len(failures), "failure"), flake.Plural(len(flake.WorstFailures(failures)), "test"), flake.Tally(flake.Decisions(), decisions), headline)
}

// Summary is the headline, and a sentence more if the gate's last word on any failure,
// to its job or on the whole run, was not what is decided now.
func Summary(inv investigation.Investigation) string {
	type cell struct {
		test, env, signature string
		toJob                bool
	}
	said := map[cell]flake.Decision{}
	for _, a := range inv.Answers {
		for _, f := range a.Failures {
			said[cell{f.ID, f.Env, f.Signature, a.Job != nil}] = f.Decision
		}
	}
	otherwise, count := map[flake.Decision]int{}, 0
	for _, f := range inv.Failures {
		for _, toJob := range []bool{true, false} {
			if then, ok := said[cell{f.ID, f.Env, f.Signature, toJob}]; ok && then != f.Decision {
				otherwise[then]++
				count++
				break
			}
		}
	}
	summary := Headline(inv.Tests, inv.Failures)
	if count > 0 {
		summary += fmt.Sprintf(" With what it knew at the time, the gate decided %s otherwise: %s.", flake.Plural(count, "failure"), flake.Tally(flake.Decisions(), otherwise))
	}
	return summary
}

// sharedError returns the error that the most tests failed with, if so many did
// that it matters more than any one of them.
func sharedError(failures []flake.Failure) (signature string, tests int) {
	for _, group := range flake.GroupFailures(failures, rules.OutageSize, func(flake.Failure) string { return "" }) {
		if n, _ := flake.Spread(group); n >= rules.OutageSize && n > tests && group[0].Signature != "" {
			signature, tests = group[0].Signature, n
		}
	}
	return signature, tests
}
