package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/inquest-ci/inquest/internal/cli/console"
	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/flake"
)

// policyChange is what the policy command's flags ask for.
type policyChange struct {
	defaultBranch, budget, reason string
	never, allow                  []string
	given                         func(flag string) bool
}

func policyCommand(c *console.Console) *cobra.Command {
	var change policyChange
	cmd := &cobra.Command{
		Use:     "policy",
		Short:   "Show or change the project's default branch, flake budget and tests that are never excused",
		Example: "  inquest policy\n  inquest policy --never-excuse 'shop.payments::*' --reason 'money moves here'",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return show(cmd, c, func(api *client.Client) (flake.Policy, error) {
				policy, err := api.Policy(cmd.Context())
				if !slices.ContainsFunc([]string{"default-branch", "flake-budget", "never-excuse", "may-excuse"}, change.given) {
					return policy, err
				}
				if errors.Is(err, flake.ErrNotFound) { // setting it creates the project
					policy, err = flake.DefaultPolicy(), nil
				}
				if err := cmp.Or(err, change.apply(&policy)); err != nil {
					return policy, err
				}
				if policy, err = api.SetPolicy(cmd.Context(), policy, change.reason); err == nil && (change.defaultBranch != "" || len(change.never) > 0) {
					c.Warn(change.doubts(cmd.Context(), api)...)
				}
				return policy, err
			}, drawPolicy)
		},
	}
	flags := cmd.Flags()
	change.given = flags.Changed
	flags.StringVar(&change.defaultBranch, "default-branch", "", "its `name`; empty for main, master or the most seen")
	flags.StringVar(&change.budget, "flake-budget", "", "the `percentage` of runs that may have a flake")
	flags.StringArrayVar(&change.never, "never-excuse", nil, "always block these `tests`: an id, name or suite::name, with * for any text; repeatable")
	flags.StringArrayVar(&change.allow, "may-excuse", nil, "take these `tests` off that list; repeatable")
	bindReason(cmd, &change.reason)
	return cmd
}

func (c policyChange) apply(policy *flake.Policy) error {
	if c.given("default-branch") {
		policy.DefaultBranch = c.defaultBranch
	}
	if c.given("flake-budget") {
		percent, err := parsePercent("--flake-budget", c.budget)
		if err != nil {
			return err
		}
		policy.FlakeBudget = *percent
	}
	for _, pattern := range c.allow {
		i := slices.Index(policy.NeverExcuse, pattern)
		if i < 0 {
			return fmt.Errorf("%q is not on the list of tests that are never excused: write it as `inquest policy` shows it", pattern)
		}
		policy.NeverExcuse = slices.Delete(policy.NeverExcuse, i, i+1)
	}
	for _, pattern := range c.never {
		if !slices.Contains(policy.NeverExcuse, pattern) {
			policy.NeverExcuse = append(policy.NeverExcuse, pattern)
		}
	}
	return nil
}

// doubts points out names that match nothing, since a typo would protect no test.
func (c policyChange) doubts(ctx context.Context, api *client.Client) (warnings []string) {
	report, err := api.Report(ctx, client.View{}, len(c.never) > 0)
	if err != nil || report.Known == 0 { // then there is nothing to compare with
		return nil
	}
	if c.defaultBranch != "" && report.Runs == 0 {
		warnings = append(warnings, fmt.Sprintf("no recent run is on the branch %q: check its name", c.defaultBranch))
	}
	for _, pattern := range c.never {
		if !slices.ContainsFunc(report.Tests, func(f flake.Finding) bool { return flake.Patterns{pattern}.Match(f.Test) }) {
			warnings = append(warnings, fmt.Sprintf("%q names no test that the project has seen: check it", pattern))
		}
	}
	return warnings
}

func drawPolicy(p *console.Page, policy flake.Policy) {
	rows := [][]console.Span{
		{console.Plain.Text("default branch"), console.Name.Text(cmp.Or(policy.DefaultBranch, "(main, master or the most seen)"))},
		{console.Plain.Text("flake budget"), console.Plain.Sprintf("%g%% of runs", policy.FlakeBudget)},
	}
	for _, pattern := range policy.NeverExcuse {
		rows = append(rows, []console.Span{console.Plain.Text("never excused"), console.Name.Text(pattern)})
	}
	p.Table([]string{"Setting", "Value"}, rows)
}
