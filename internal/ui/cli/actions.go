package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/logic/action"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

var writeNames = []string{"comment", "issue", "fix", "alert", "bisect", "investigation", "review"}

// actionsChange is what the actions command's flags ask for.
type actionsChange struct {
	settings.ActionPolicy
	allow  []string
	dryRun bool
	reason string
	given  func(flag string) bool
}

func actionsCommand(c *console.Console) *cobra.Command {
	var change actionsChange
	cmd := &cobra.Command{
		Use:   "actions",
		Short: "Show or change what is written to GitHub, Slack and webhooks",
		Long: `Show or change what the planner may write, and list each write with where it stands.
Nothing is written until it is allowed here, has somewhere to go, and "inquest serve" is up.`,
		Example: `  inquest actions connect --repository acme/shop
  inquest actions --allow comment,issue --dry-run
  inquest actions --allow comment,issue`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return show(cmd, c, func(api *client.Client) (action.ActionPlan, error) {
				plan, err := change.apply(cmd.Context(), api)
				c.Warn(plan.Warnings...)
				return plan, err
			}, change.draw)
		},
	}
	flags := cmd.Flags()
	change.given = flags.Changed
	flags.StringSliceVar(&change.allow, "allow", nil, "allow only these `writes`: all, none, or some of comment,issue,fix,alert,bisect,investigation,review")
	flags.StringSliceVar(&change.ReviewOwners, "review-owners", nil, "send a weekly review to each of these `owners`; with \"\", one of the whole project")
	flags.IntVar(&change.MinFlakyRuns, "min-flaky-runs", 0, "hold for review the issue and fix of a test that has flaked in fewer `runs`")
	flags.IntVar(&change.DailyCap, "daily-cap", 0, "hold for review all past so `many` issues, fixes or alerts in a day")
	flags.BoolVar(&change.dryRun, "dry-run", false, "show what would be written with these flags, and change nothing")
	console.Offer(cmd, "allow", append([]string{"all", "none"}, writeNames...)...)
	bindReason(cmd, &change.reason)
	cmd.AddCommand(connectCommand(c))
	return cmd
}

func (c *actionsChange) apply(ctx context.Context, api *client.Client) (action.ActionPlan, error) {
	policy, err := api.Policy(ctx)
	switch {
	case err != nil:
	case c.dryRun:
		err = c.edit(&policy)
	case slices.ContainsFunc([]string{"allow", "min-flaky-runs", "daily-cap", "review-owners"}, c.given):
		policy, err = api.ChangePolicy(ctx, c.reason, false, c.edit)
	}
	if err != nil {
		return action.ActionPlan{}, err
	}
	return api.PlanActions(ctx, policy.Actions)
}

func (c *actionsChange) edit(policy *settings.Policy) error {
	if c.given("allow") {
		policy.Actions.Allow = []settings.Write{}
		for _, name := range spellOut(c.allow, writeNames) {
			if singular := strings.TrimSuffix(name, "s"); slices.Contains(settings.Writes(), settings.Write(singular)) {
				name = singular
			}
			policy.Actions.Allow = append(policy.Actions.Allow, settings.Write(name))
		}
	}
	if c.given("min-flaky-runs") {
		policy.Actions.MinFlakyRuns = c.MinFlakyRuns
	}
	if c.given("review-owners") {
		policy.Actions.ReviewOwners = c.ReviewOwners
	}
	if c.given("daily-cap") {
		policy.Actions.DailyCap = c.DailyCap
	}
	if policy.Actions.MinFlakyRuns < 1 || policy.Actions.DailyCap < 0 {
		return errors.New("give --min-flaky-runs 1 or more, and --daily-cap 0 or more")
	}
	return nil
}

func (c *actionsChange) draw(p *console.Page, plan action.ActionPlan) {
	if c.dryRun {
		p.Line(0, console.Cyan.Text("A dry run: nothing was changed."))
	}
	p.Line(0, console.Plain.Sprintf("The planner may write: %s.", plan.Policy))
	for _, state := range []action.PermitState{action.Due, action.Held, action.Done, action.Dismissed} {
		steps := slices.DeleteFunc(slices.Clone(plan.Steps), func(step action.PlannedStep) bool { return step.State != state })
		if len(steps) > 0 {
			p.Heading(console.Plain.Sprintf("%s (%d)", strings.Replace(strings.ToUpper(string(state)), "HELD", "HELD FOR REVIEW", 1), len(steps)))
		}
		for _, step := range steps {
			p.Line(1, console.Bold.Sprintf("%-8s", step.Write), console.Plain.Text(step.Title+" "), console.Name.Text(step.URL))
			if p.Line(2, console.Dim.Text(step.Why)); step.Error != "" {
				p.Line(2, console.Red.Text("It failed, and will be tried again: "+step.Error))
			}
		}
	}
}

func connectCommand(c *console.Console) *cobra.Command {
	var reason string
	cmd := &cobra.Command{
		Use:   "connect",
		Short: "Show or change where the project's writes go",
		Long: `Show or change where the project's writes go. An empty value removes one.

A change takes the scope operator, or the database itself, as writes are made
with the worker's own GITHUB_TOKEN and from its own network.`,
		Example: `  inquest actions connect --repository acme/shop --slack-url "$SLACK_URL"`,
		Args:    cobra.NoArgs,
	}
	flags := cmd.Flags()
	flags.String("repository", "", "`OWNER/REPO` on GitHub, for comments, issues and fixes")
	flags.String("repair-queue", "", "the task `queue` that a repair worker prints for its checkout")
	flags.String("slack-url", "", "an incoming webhook's `URL`, for alerts")
	flags.String("webhook-url", "", "a `URL` that alerts, and the ends of investigations, are posted to as JSON")
	flags.String("webhook-secret", "", "the `secret` that signs those")
	bindReason(cmd, &reason)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		var given settings.Destinations
		for _, field := range given.Fields() {
			if flag := flags.Lookup(field.Name); flag.Changed {
				*field.Value = new(flag.Value.String())
			}
		}
		return show(cmd, c, func(api *client.Client) (settings.Destinations, error) {
			if given == (settings.Destinations{}) {
				return api.Destinations(cmd.Context())
			}
			return api.ChangeDestinations(cmd.Context(), given, reason)
		}, drawDestinations)
	}
	return cmd
}

func drawDestinations(p *console.Page, d settings.Destinations) {
	var rows [][]console.Span
	for _, field := range d.Fields() {
		value := console.Dim.Text("none")
		if *field.Value != nil {
			value = console.Name.Text(**field.Value)
		}
		rows = append(rows, []console.Span{console.Plain.Text(field.Name), value})
	}
	p.Table([]string{"Destination", "Value"}, rows)
}
