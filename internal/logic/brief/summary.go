package brief

import (
	"fmt"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/rules"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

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
	if tests := mostWithOneError(failures); tests > 0 {
		headline += fmt.Sprintf(" %d tests fail with one error, so look for one cause first.", tests)
	}
	return fmt.Sprintf("%s %s of %s: %s. %s", answer, flake.Plural(len(failures), "failure"), flake.Plural(len(flake.WorstFailures(failures)), "test"), flake.Tally(flake.Decisions(), decisions), headline)
}

// Summary is the headline. It leads with the gate's answer if that blocked and nothing does now, and has a
// sentence more if the gate's last word on any failure, to its job or on the whole run, was not what is decided now.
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
	blocksNow := slices.ContainsFunc(inv.Failures, func(f flake.Failure) bool { return f.Decision == flake.Blocking })
	if reasons := reasonsToBlock(inv.Answers); len(reasons) > 0 && !blocksNow {
		summary = fmt.Sprintf("The gate blocked this run: %s. By history alone: %s", flake.Some(reasons, 3), summary)
	}
	if count > 0 {
		summary += fmt.Sprintf(" With what it knew at the time, the gate decided %s otherwise: %s.", flake.Plural(count, "failure"), flake.Tally(flake.Decisions(), otherwise))
	}
	return summary
}

// mostWithOneError counts the tests of the commonest error, if they are so many that it matters more than any one of them.
func mostWithOneError(failures []flake.Failure) (tests int) {
	for _, group := range flake.GroupFailures(failures, rules.OutageSize, func(flake.Failure) string { return "" }) {
		if n, _ := flake.Spread(group); n >= rules.OutageSize && group[0].Signature != "" {
			tests = max(tests, n)
		}
	}
	return tests
}

// standing returns the gate's last answer on the whole run, or its last to each job if any came after that.
func standing(answers []flake.Answer) (last []flake.Answer) {
	for _, a := range answers {
		last = append(slices.DeleteFunc(last, func(earlier flake.Answer) bool {
			return a.Job == nil || earlier.Job == nil || earlier.Job.AnyAttempt() == a.Job.AnyAttempt()
		}), a)
	}
	return last
}

func reasonsToBlock(answers []flake.Answer) (reasons []string) {
	for _, a := range standing(answers) {
		for _, problem := range a.Problems {
			reasons = append(reasons, problem.Reason)
		}
		for _, f := range a.Failures {
			if f.Decision == flake.Blocking || f.Decision == flake.Inherited && !a.AllowInherited {
				reasons = append(reasons, f.Reason)
			}
		}
	}
	slices.Sort(reasons)
	return slices.Compact(reasons)
}

// standingFailures returns an investigation's, each with the gate's decision where that is worse and no later attempt has passed.
// Only the gate knows of reruns, of new flakes and of how a job ended.
func standingFailures(inv investigation.Investigation) []flake.Failure {
	failures, places := slices.Clone(inv.Failures), map[[2]string]int{}
	for i, f := range failures {
		places[[2]string{f.ID, f.Env}] = i
	}
	for _, a := range standing(inv.Answers) {
		for _, f := range a.Failures {
			i, ok := places[[2]string{f.ID, f.Env}]
			outranksPass := slices.Contains([]string{flake.ReasonNewFlake, flake.ReasonPassesOnlyAlone, flake.ReasonNotRerun}, f.Reason)
			if ok && f.Decision.Compare(failures[i].Decision) < 0 && (failures[i].Reason != flake.ReasonRecovered || outranksPass) {
				failures[i] = f
			}
		}
	}
	return failures
}
