package flake

import "slices"

// Decision is the answer to "is this failure real?".
type Decision string

// The decisions.
const (
	Blocking  Decision = "blocking"
	Inherited Decision = "inherited"
	Excused   Decision = "excused"
)

// Decisions lists every decision, worst first.
func Decisions() []Decision { return []Decision{Blocking, Inherited, Excused} }

// Compare orders decisions worst first.
func (d Decision) Compare(other Decision) int {
	return slices.Index(Decisions(), d) - slices.Index(Decisions(), other)
}

// Failure is one test's failure in one env of a run, with the decision on it.
type Failure struct {
	Test
	Env        string     `json:"env"`
	Decision   Decision   `json:"decision"`
	Reason     string     `json:"reason"`
	Why        string     `json:"why"`
	Signature  string     `json:"signature"`
	Rerunnable bool       `json:"rerunnable,omitempty" doc:"It is not excused only for want of history, so a rerun could still prove it a flake."`
	Checks     int        `json:"checks,omitempty" doc:"History excuses it, unless it also fails this many reruns."`
	LongClean  bool       `json:"long_clean,omitempty" doc:"The test had never failed in many runs, so more runs could show that this change makes it flake."`
	Touched    string     `json:"touched,omitempty" doc:"What the change touches, if the changed files are known: test, stack_trace or neither."`
	Evidence   []Evidence `json:"evidence"`
}

// The reasons for a decision.
const (
	ReasonRecovered           = "recovered"
	ReasonKnownFlake          = "known_flake"
	ReasonKnownError          = "known_error"
	ReasonQuarantined         = "quarantined"
	ReasonRuledReal           = "ruled_real"
	ReasonRuledFlaky          = "ruled_flaky"
	ReasonRuledInfrastructure = "ruled_infrastructure"
	ReasonOnDefaultBranch     = "failing_on_default_branch"
	ReasonOnTargetBranch      = "failing_on_target_branch"
	ReasonOnOtherBranches     = "failing_on_other_branches"
	ReasonRunError            = "run_error"
	ReasonNeverExcused        = "never_excused"
	ReasonNoFlakeHistory      = "no_flake_history"
	ReasonNewError            = "new_error"
	ReasonNoErrorText         = "no_error_text"
	ReasonTooManyFailures     = "too_many_failures"
	ReasonTooManyTests        = "too_many_tests"
	ReasonPassesOnlyAlone     = "passes_only_alone"
	ReasonFailedReruns        = "failed_reruns"
	ReasonNewFlake            = "new_flake"
	ReasonNotJudged           = "not_judged"
	ReasonNotRerun            = "not_rerun"
)

// WorstFailures returns the failure with the worst decision for each test id.
func WorstFailures(failures []Failure) map[string]Failure {
	worst := map[string]Failure{}
	for _, f := range failures {
		if held, ok := worst[f.ID]; !ok || f.Decision.Compare(held.Decision) < 0 {
			worst[f.ID] = f
		}
	}
	return worst
}

// BlockingFirst returns the findings in order of their worst decision, and
// otherwise as they were. Worst is from WorstFailures.
func BlockingFirst(findings []Finding, worst map[string]Failure) []Finding {
	return slices.SortedStableFunc(slices.Values(findings), func(a, b Finding) int { return worst[a.ID].Decision.Compare(worst[b.ID].Decision) })
}

// GroupFailures puts together the failures that have one error and one label, in the order given.
// Tests share a group if at least some many do, and never for having left no error.
func GroupFailures(failures []Failure, many int, label func(Failure) string) (groups [][]Failure) {
	type key struct{ label, signature, test string }
	keyOf := func(f Failure) key {
		if f.Signature == "" && f.Reason != ReasonTooManyTests {
			return key{label(f), "", f.ID}
		}
		return key{label(f), f.Signature, ""}
	}
	tests, seen := map[key]int{}, map[key]bool{}
	for _, f := range failures {
		if own := (key{label(f), f.Signature, f.ID}); !seen[own] {
			seen[own] = true
			tests[keyOf(f)]++
		}
	}
	places := map[key]int{}
	for _, f := range failures {
		k := keyOf(f)
		if tests[k] < many {
			k.test = f.ID
		}
		if _, ok := places[k]; !ok {
			places[k], groups = len(groups), append(groups, nil)
		}
		groups[places[k]] = append(groups[places[k]], f)
	}
	return groups
}

// Spread counts the tests of some failures, and lists their envs.
func Spread(failures []Failure) (tests int, envs []string) {
	for _, f := range failures {
		if f.Env != "" && !slices.Contains(envs, f.Env) {
			envs = append(envs, f.Env)
		}
	}
	return len(WorstFailures(failures)), envs
}

// NewFlakes says what the gate does with a flake that a change brings.
type NewFlakes string

// The choices. A flake that the runner's own retry has hidden only warns, but for the last.
const (
	WarnOfNewFlakes    NewFlakes = "warn"
	BlockNewFlakes     NewFlakes = "block"
	BlockRetriedFlakes NewFlakes = "block_retried"
)
