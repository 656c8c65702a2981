package triage

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/rules"
	"github.com/inquest-ci/inquest/internal/store"
)

// Brief writes a short text for on-call, from whatever the earlier stages left.
func (s *Service) Brief(ctx context.Context, inv store.Investigation) (flake.Stage, error) {
	full, err := inv.Read(ctx)
	if err != nil {
		return flake.Stage{}, err
	}
	const briefed = 3
	lines := []string{Summary(full)}
	if signature, _ := sharedError(full.Failures); signature != "" {
		lines = append(lines, "That error: "+flake.Clip(flake.FirstLine(signature), 200))
	}
	ranked := full.Ranked()
	for i, f := range ranked[:min(briefed, len(ranked))] {
		line := fmt.Sprintf("%d. %s (%s). %s", i+1, f.Test, f.Verdict, f.Why)
		if h := slices.IndexFunc(full.Hypotheses, func(h flake.Hypothesis) bool { return h.Test == f.ID }); h >= 0 {
			line += fmt.Sprintf(" Possible cause: %s. %s", full.Hypotheses[h].Cause, full.Hypotheses[h].Next)
		}
		lines = append(lines, line)
	}
	if len(ranked) > briefed {
		lines = append(lines, fmt.Sprintf("The investigation has %s.", flake.Plural(len(ranked)-briefed, "more test")))
	}
	stage := flake.Stage{Name: flake.StageBrief, Status: flake.StageDone, Summary: "Wrote the brief. Read it with: inquest investigations show " + inv.ID}
	return s.save(ctx, inv, stage, store.Output{Brief: strings.Join(lines, "\n")})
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
		answer = "This run fails only as its target branch does."
	}
	if _, tests := sharedError(failures); tests > 0 {
		headline += fmt.Sprintf(" %d tests fail with one error, so look for one cause first.", tests)
	}
	return fmt.Sprintf("%s %s of %s: %s. %s", answer, flake.Plural(len(failures), "failure"), flake.Plural(len(flake.WorstFailures(failures)), "test"), flake.Tally(flake.Decisions(), decisions), headline)
}

// Summary is the headline, and a sentence more if the gate's last word on any failure,
// to its job or on the whole run, was not what is decided now.
func Summary(inv flake.Investigation) string {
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
	counts := map[string]int{}
	for _, f := range flake.WorstFailures(failures) {
		counts[f.Signature]++
	}
	for _, s := range slices.Sorted(maps.Keys(counts)) {
		if s != "" && counts[s] >= rules.OutageSize && counts[s] > tests {
			signature, tests = s, counts[s]
		}
	}
	return signature, tests
}
