package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

// policyChange is what the policy command's flags ask for.
type policyChange struct {
	defaultBranch, budget, reason string
	newFlakes                     string
	never, allow                  []string
	protect, unprotect            []string
	forbid, unforbid              []string
	force                         bool
	maxLines                      int
	keep                          settings.Retention
	given                         func(flag string) bool
}

var newFlakeChoices = []string{string(flake.WarnOfNewFlakes), string(flake.BlockNewFlakes), string(flake.BlockRetriedFlakes)}

func policyCommand(c *console.Console) *cobra.Command {
	var change policyChange
	cmd := &cobra.Command{
		Use:     "policy",
		Short:   "Show or change the project's policy",
		Long:    "Show or change the project's default branch, flake budget, tests that are never excused,\nlimits on patches and retention.",
		Example: "  inquest policy\n  inquest policy --never-excuse 'shop.payments::*' --reason 'money moves here'",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return show(cmd, c, func(api *client.Client) (settings.Policy, error) {
				if !slices.ContainsFunc([]string{"default-branch", "flake-budget", "new-flakes", "never-excuse", "may-excuse", "protect", "unprotect", "forbid", "unforbid", "max-patch-lines", "keep-reports", "keep-results"}, change.given) {
					return api.Policy(cmd.Context())
				}
				policy, err := api.ChangePolicy(cmd.Context(), change.reason, change.force, change.apply)
				if err == nil && len(change.never) > 0 {
					c.Warn(change.doubts(cmd.Context(), api)...)
				}
				return policy, err
			}, drawPolicy)
		},
	}
	flags := cmd.Flags()
	change.given = flags.Changed
	flags.StringVar(&change.defaultBranch, "default-branch", "", "its `name`; empty for main, master or the most seen")
	flags.BoolVar(&change.force, "force", false, "accept a default branch that has no run")
	flags.StringVar(&change.budget, "flake-budget", "", "the `percentage` of runs that may have a flake")
	flags.StringVar(&change.newFlakes, "new-flakes", "", "the `choice` for a flake that a change brings: warn, block or block_retried")
	console.Offer(cmd, "new-flakes", newFlakeChoices...)
	flags.StringArrayVar(&change.never, "never-excuse", nil, "always block these `tests`: an id, name or suite::name, with * for any text; repeatable")
	flags.StringArrayVar(&change.allow, "may-excuse", nil, "take these `tests` off that list; repeatable")
	flags.StringArrayVar(&change.protect, "protect", nil, "have a person review any patch of this `path`: a file or folder, with * for any text; repeatable")
	flags.StringArrayVar(&change.unprotect, "unprotect", nil, "take this `path` off that list; repeatable")
	flags.StringArrayVar(&change.forbid, "forbid", nil, "have a person review any patch that adds a line with this regular `expression`; repeatable")
	flags.StringArrayVar(&change.unforbid, "unforbid", nil, "take this `expression` off that list; repeatable")
	flags.IntVar(&change.maxLines, "max-patch-lines", 0, "have a person review any patch that changes more `lines` than this")
	flags.IntVar(&change.keep.ReportDays, "keep-reports", 0, "delete raw reports after so many `days`; 0 keeps them with their results")
	flags.IntVar(&change.keep.ResultDays, "keep-results", 0, "delete runs and their results after so many `days`; 0 keeps them for ever")
	bindReason(cmd, &change.reason)
	return cmd
}

func (c policyChange) apply(policy *settings.Policy) error {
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
	if c.given("new-flakes") {
		if policy.NewFlakes = flake.NewFlakes(c.newFlakes); !slices.Contains(newFlakeChoices, c.newFlakes) {
			return fmt.Errorf("--new-flakes is %q: give warn, block or block_retried", c.newFlakes)
		}
	}
	if c.given("max-patch-lines") {
		if policy.MaxPatchLines = c.maxLines; c.maxLines < 1 {
			return fmt.Errorf("--max-patch-lines is %d: give 1 or more", c.maxLines)
		}
	}
	if c.given("keep-reports") {
		policy.ReportDays = c.keep.ReportDays
	}
	if c.given("keep-results") {
		policy.ResultDays = c.keep.ResultDays
	}
	return cmp.Or(
		amend(&policy.NeverExcuse, c.never, c.allow, "tests that are never excused"),
		amend(&policy.ProtectedPaths, c.protect, c.unprotect, "protected paths"),
		amend(&policy.ForbiddenPatterns, c.forbid, c.unforbid, "forbidden patterns"),
	)
}

func amend[List ~[]string](list *List, add, remove []string, of string) error {
	for _, pattern := range remove {
		i := slices.Index(*list, pattern)
		if i < 0 {
			return fmt.Errorf("%q is not on the list of %s: write it as `inquest policy` shows it", pattern, of)
		}
		*list = slices.Delete(*list, i, i+1)
	}
	for _, pattern := range add {
		if !slices.Contains(*list, pattern) {
			*list = append(*list, pattern)
		}
	}
	return nil
}

// doubts points out names that match nothing, since a typo would protect no test.
func (c policyChange) doubts(ctx context.Context, api *client.Client) (warnings []string) {
	report, err := api.Report(ctx, client.View{}, true)
	if err != nil || report.Known == 0 { // then there is nothing to compare with
		return nil
	}
	for _, pattern := range c.never {
		if !slices.ContainsFunc(report.Tests, func(f flake.Finding) bool { return flake.Patterns{pattern}.Match(f.Test) }) {
			warnings = append(warnings, fmt.Sprintf("%q names no test that the project has seen: check it", pattern))
		}
	}
	return warnings
}

func drawPolicy(p *console.Page, policy settings.Policy) {
	rows := [][]console.Span{
		{console.Plain.Text("default branch"), console.Name.Text(cmp.Or(policy.DefaultBranch, "(main, master or the most seen)"))},
		{console.Plain.Text("flake budget"), console.Plain.Sprintf("%g%% of runs", policy.FlakeBudget)},
		{console.Plain.Text("new flakes"), console.Plain.Text(string(policy.NewFlakes))},
	}
	for _, pattern := range policy.NeverExcuse {
		rows = append(rows, []console.Span{console.Plain.Text("never excused"), console.Name.Text(pattern)})
	}
	rows = append(rows, []console.Span{console.Plain.Text("longest patch"), console.Plain.Text(flake.Plural(policy.MaxPatchLines, "line"))})
	for _, path := range policy.ProtectedPaths {
		rows = append(rows, []console.Span{console.Plain.Text("protected path"), console.Name.Text(path)})
	}
	for _, pattern := range policy.ForbiddenPatterns {
		rows = append(rows, []console.Span{console.Plain.Text("forbidden pattern"), console.Name.Text(pattern)})
	}
	kept := func(what string, days int, otherwise string) []console.Span {
		if days > 0 {
			otherwise = flake.Plural(days, "day")
		}
		return []console.Span{console.Plain.Text(what + " kept"), console.Plain.Text(otherwise)}
	}
	rows = append(rows, kept("raw reports", policy.ReportDays, "with their results"), kept("results", policy.ResultDays, "for ever"))
	rows = append(rows, []console.Span{console.Plain.Text("may write"), console.Plain.Sprintf("%s (see inquest actions)", policy.Actions)})
	p.Table([]string{"Setting", "Value"}, rows)
}
