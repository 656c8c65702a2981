package mcp

import (
	"context"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/flake"
)

type runQuestion struct {
	Run  string `json:"run" jsonschema:"A CI run's id; or a branch, a pull request's number or 7 or more characters of a commit id, for the runs of its newest commit: one that is blocked, if any is."`
	Test string `json:"test,omitempty" jsonschema:"List only the failures of tests that have this id, or this text in their suite::name."`
}

type runAnswer struct {
	Notice    string    `json:"notice"`
	Pass      bool      `json:"pass" jsonschema:"Nothing in the whole run blocks."`
	Failures  []failure `json:"failures" jsonschema:"Worst first."`
	More      int       `json:"more,omitempty" jsonschema:"Failures that are not listed. Ask for them by test."`
	Untrusted struct {
		Run      string   `json:"run"`
		Commit   string   `json:"commit,omitempty"`
		Branch   string   `json:"branch,omitempty"`
		Summary  string   `json:"summary"`
		Problems []string `json:"problems,omitempty" jsonschema:"What blocks other than a failed test, such as a runner that died."`
		Warnings []string `json:"warnings,omitempty"`
	} `json:"untrusted"`
}

// failure stands for all the envs in which a test got one decision for one reason.
type failure struct {
	TestID    string         `json:"test_id"`
	Decision  flake.Decision `json:"decision"`
	Reason    string         `json:"reason"`
	Untrusted struct {
		Test  string `json:"test"`
		Envs  string `json:"envs,omitempty"`
		Error string `json:"error,omitempty"`
		Why   string `json:"why"`
	} `json:"untrusted"`
}

func judgeRun(ctx context.Context, api *client.Client, q runQuestion) (runAnswer, error) {
	report, err := findRun(ctx, api, q.Run)
	if err != nil {
		return runAnswer{}, err
	}
	var asked []flake.Failure
	for _, group := range report.Groups {
		for _, f := range group.Failures {
			if f.ID == q.Test || strings.Contains(f.String(), q.Test) {
				asked = append(asked, f.Failure)
			}
		}
	}
	a := runAnswer{Notice: notice, Pass: report.Pass}
	a.Failures, a.More = worstFailures(asked)
	u := &a.Untrusted
	u.Run, u.Commit, u.Branch, u.Summary = quoteLabel(report.ID), quoteLabel(report.Commit), quoteLabel(report.Branch), quoteSentence(report.Summary)
	u.Problems = first(5, report.Problems, func(p flake.Problem) string { return quoteSentence(p.Why) })
	u.Warnings = first(3, report.Warnings, quoteSentence)
	return a, nil
}

// worstFailures returns a few, and counts the rest.
func worstFailures(all []flake.Failure) (few []failure, more int) {
	type key struct{ test, reason string }
	var distinct []flake.Failure
	envs := map[key][]string{}
	for _, f := range all {
		k := key{f.ID, f.Reason}
		if envs[k] == nil {
			distinct = append(distinct, f)
		}
		envs[k] = append(envs[k], f.Env)
	}
	slices.SortStableFunc(distinct, func(a, b flake.Failure) int { return a.Decision.Compare(b.Decision) })
	few = first(10, distinct, func(f flake.Failure) failure {
		out := failure{TestID: f.ID, Decision: f.Decision, Reason: f.Reason}
		u := &out.Untrusted
		u.Test, u.Envs, u.Error, u.Why = quoteLabel(f.String()), quoteLabel(flake.Some(envs[key{f.ID, f.Reason}], 3)), quoteLabel(f.Signature), quoteSentence(f.Why)
		return out
	})
	return few, len(distinct) - len(few)
}
