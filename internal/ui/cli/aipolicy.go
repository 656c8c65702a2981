package cli

import (
	"cmp"
	"errors"
	"maps"
	"strings"

	"github.com/spf13/cobra"

	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

func aiPolicyCommand(c *console.Console) *cobra.Command {
	var given settings.AIPolicy
	var disable bool
	var reason string
	cmd := &cobra.Command{
		Use:   "ai-policy",
		Short: "Show or change which providers may be called, and with what",
		Long: `Show or change which providers may be called, and with what. While it is off, none is.

A provider that is allowed gets test names, counts and dates. It gets a failure's
error and output, with secrets masked, only if --failure-text names it.`,
		Example: `  inquest admin ai-policy --enable --failure-text all
  inquest admin ai-policy --enable --providers openai --failure-text openai
  inquest admin ai-policy --disable`,
		Args: cobra.NoArgs,
	}
	flags := cmd.Flags()
	flags.BoolVar(&given.Enabled, "enable", false, "turn it on")
	flags.BoolVar(&disable, "disable", false, "turn it off")
	flags.StringSliceVar(&given.Providers, "providers", nil, "allow only these `names`: all, or some of "+strings.Join(settings.Providers(), ","))
	flags.StringSliceVar(&given.FailureText, "failure-text", nil, "send failure text only to these `names`: all, none, or some of "+strings.Join(settings.TextProviders(), ","))
	flags.IntVar(&given.DailySearches, "daily-searches", 0, "the most searches to pay for in a UTC day")
	flags.StringSliceVar(&given.BrowseHosts, "browse-hosts", nil, "capture pages only from these exact `hosts`, or none")
	console.Offer(cmd, "providers", append(settings.Providers(), "all")...)
	console.Offer(cmd, "failure-text", append(settings.TextProviders(), "all", "none")...)
	bindReason(cmd, &reason)
	cmd.MarkFlagsMutuallyExclusive("enable", "disable")

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return show(cmd, c, func(api *client.Client) (settings.AIPolicy, error) {
			if given.DailySearches < 0 {
				return given, errors.New("--daily-searches is negative: give 0 for none")
			}
			edits := map[string]func(*settings.AIPolicy){
				"enable":         func(p *settings.AIPolicy) { p.Enabled = given.Enabled },
				"disable":        func(p *settings.AIPolicy) { p.Enabled = p.Enabled && !disable },
				"providers":      func(p *settings.AIPolicy) { p.Providers = spellOut(given.Providers, settings.Providers()) },
				"failure-text":   func(p *settings.AIPolicy) { p.FailureText = spellOut(given.FailureText, settings.TextProviders()) },
				"daily-searches": func(p *settings.AIPolicy) { p.DailySearches = given.DailySearches },
				"browse-hosts":   func(p *settings.AIPolicy) { p.BrowseHosts = spellOut(given.BrowseHosts, given.BrowseHosts) },
			}
			maps.DeleteFunc(edits, func(flag string, _ func(*settings.AIPolicy)) bool { return !flags.Changed(flag) })
			if len(edits) == 0 {
				return api.AIPolicy(cmd.Context())
			}
			return api.ChangeAIPolicy(cmd.Context(), reason, func(policy *settings.AIPolicy) error {
				for _, edit := range edits {
					edit(policy)
				}
				return nil
			})
		}, drawAIPolicy)
	}
	return cmd
}

// spellOut reads a list of names, or the word all or none.
func spellOut(given, all []string) []string {
	names := []string{}
	for _, name := range given {
		names = append(names, strings.ToLower(strings.TrimSpace(name)))
	}
	switch strings.Join(names, ",") {
	case "all":
		return all
	case "none":
		return names[:0]
	default:
		return names
	}
}

func drawAIPolicy(p *console.Page, policy settings.AIPolicy) {
	if policy.Enabled {
		p.Line(0, console.Green.Text("The AI policy is on."))
	} else {
		p.Line(0, console.Yellow.Text("The AI policy is off, so no provider is called."), console.Plain.Text(" With --enable it would be:"))
	}
	list := func(names []string) console.Span { return console.Name.Text(cmp.Or(strings.Join(names, ", "), "none")) }
	p.Table([]string{"Setting", "Value"}, [][]console.Span{
		{console.Plain.Text("providers"), list(policy.Providers)},
		{console.Plain.Text("failure text may go to"), list(policy.FailureText)},
		{console.Plain.Text("searches a day"), console.Plain.Sprintf("%d", policy.DailySearches)},
		{console.Plain.Text("pages from"), list(policy.BrowseHosts)},
	})
	if policy.Enabled && len(policy.FailureText) == 0 {
		p.Line(0, console.Dim.Text("Without a failure's text, a model or a search has little to go on. To send it, add "), console.Name.Text("--failure-text all"))
	}
}
