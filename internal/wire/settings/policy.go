// Package settings holds what a team chooses: its policies, destinations and quarantine list.
package settings

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Policy is what a team has chosen for one project.
type Policy struct {
	DefaultBranch string          `json:"default_branch" required:"false" maxLength:"1000" doc:"Empty means main, else master, else the branch with the most runs."`
	NeverExcuse   flake.Patterns  `json:"never_excuse" required:"false" maxItems:"1000" doc:"Tests whose failures always block, each as an id, a name or a suite::name, in which * stands for any text."`
	FlakeBudget   float64         `json:"flake_budget_percent" required:"false" minimum:"0" maximum:"100" doc:"The percentage of runs that may have a flake; at first, 5."`
	NewFlakes     flake.NewFlakes `json:"new_flakes" required:"false" enum:"warn,block,block_retried" doc:"What a flake that a change brings does: block_retried blocks even one that the runner's own retry hid. At first, block."`
	EditLimits
	Retention
	Actions ActionPolicy `json:"actions" required:"false"`
}

// Retention says how long a project's data is kept. Zero is for ever.
type Retention struct {
	ReportDays int `json:"keep_reports_days" required:"false" minimum:"0" maximum:"36500" doc:"How long raw reports are kept: at first 30, and 0 for as long as their results."`
	ResultDays int `json:"keep_results_days" required:"false" minimum:"0" maximum:"36500" doc:"How long runs, their results and the gate's answers are kept: at first 400, at least 200, or 0 for ever."`
}

// fewestResultDays is more than the rules' window, so that retention changes no verdict.
const fewestResultDays = 200

// DefaultPolicy is a project's policy until someone changes it.
func DefaultPolicy() Policy {
	return Policy{
		NeverExcuse: flake.Patterns{}, FlakeBudget: 5, NewFlakes: flake.BlockNewFlakes,
		EditLimits: EditLimits{ProtectedPaths: []string{}, ForbiddenPatterns: []string{}, MaxPatchLines: 100},
		Retention:  Retention{ReportDays: 30, ResultDays: 400}, Actions: ActionPolicy{Allow: []Write{}, MinFlakyRuns: 5, DailyCap: 5},
	}
}

// Check refuses a policy that could not be shown, or that names nothing.
func (p Policy) Check() error {
	if p.ResultDays != 0 && p.ResultDays < fewestResultDays {
		return flake.Errorf(flake.ErrInvalid, "verdicts need more than %d days of results: keep at least %d, or 0 for ever", p.ResultDays, fewestResultDays)
	}
	err := errors.Join(flake.CheckLabel("default branch", p.DefaultBranch), p.check(), p.Actions.Check())
	for _, pattern := range p.NeverExcuse {
		if pattern == "" {
			return flake.Errorf(flake.ErrInvalid, "a test that is never excused has an empty name: give an id, a name or a suite::name")
		}
		err = errors.Join(err, flake.CheckLabel("test pattern", pattern))
	}
	return err
}

// Since says in words how the policy differs from an older one.
func (p Policy) Since(old Policy) string {
	var changes []string
	if p.DefaultBranch != old.DefaultBranch {
		changes = append(changes, fmt.Sprintf("default branch %q, from %q", p.DefaultBranch, old.DefaultBranch))
	}
	if p.FlakeBudget != old.FlakeBudget {
		changes = append(changes, fmt.Sprintf("flake budget %g%%, from %g%%", p.FlakeBudget, old.FlakeBudget))
	}
	if p.NewFlakes != old.NewFlakes {
		changes = append(changes, fmt.Sprintf("new flakes %s, from %s", p.NewFlakes, old.NewFlakes))
	}
	if p.MaxPatchLines != old.MaxPatchLines {
		changes = append(changes, fmt.Sprintf("patches of %d lines, from %d", p.MaxPatchLines, old.MaxPatchLines))
	}
	if p.Retention != old.Retention {
		changes = append(changes, fmt.Sprintf("keep reports %d days and results %d, from %d and %d", p.ReportDays, p.ResultDays, old.ReportDays, old.ResultDays))
	}
	if p.Actions.String() != old.Actions.String() {
		changes = append(changes, fmt.Sprintf("write %s; before, %s", p.Actions, old.Actions))
	}
	list := func(now, before []string, added, removed string) {
		for _, pattern := range slices.Concat(now, before) {
			if !slices.Contains(before, pattern) {
				changes = append(changes, added+" "+pattern)
			} else if !slices.Contains(now, pattern) {
				changes = append(changes, removed+" "+pattern)
			}
		}
	}
	list(p.NeverExcuse, old.NeverExcuse, "never excuse", "may excuse")
	list(p.ProtectedPaths, old.ProtectedPaths, "protect", "unprotect")
	list(p.ForbiddenPatterns, old.ForbiddenPatterns, "forbid", "allow")
	return cmp.Or(strings.Join(changes, "; "), "no change")
}
