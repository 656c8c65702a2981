package cli

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

func explainCommand(c *console.Console) *cobra.Command {
	var view client.View
	cmd := &cobra.Command{
		Use:     "explain TEST",
		Short:   "Show one test's verdict, evidence, history and likely causes",
		Long:    "Show one test's verdict, evidence, history and likely causes. It stores nothing.\nIf a model is configured and the AI policy allows it, that is asked for causes.\n\nTEST is a test's id, its suite::name, or a part of that which only one test has.",
		Example: "  inquest explain shop.checkout::test_total\n  inquest explain test_total --branch new-cart",
		Args:    oneArgument("the test's name or id"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return show(cmd, c, func(api *client.Client) (views.Explanation, error) {
				defer c.Progress("Explaining", -1).Done()
				return api.Explain(cmd.Context(), args[0], view)
			}, drawExplanation)
		},
	}
	bindView(cmd, &view)
	return cmd
}

func drawExplanation(p *console.Page, e views.Explanation) {
	p.Line(0, verdictLine(e.Finding)...)
	p.Line(0, console.Bold.Text(e.Why))
	for _, r := range e.Rulings {
		p.Line(0, console.Yellow.Text(r.String()))
	}
	lastPass := "It has not passed in the window."
	if e.LastPassedAt != nil {
		lastPass = "Last passed " + flake.FormatTime(*e.LastPassedAt) + ", " + before(e.AsOf.Sub(*e.LastPassedAt)) + " the newest run."
	}
	p.Line(0, console.Dim.Sprintf("%s Test %s, as of %s, %s.", lastPass, e.ID, flake.FormatTime(e.AsOf), e.Rules))
	if len(e.History) == 0 {
		p.Line(0, console.Plain.Text("To see older results, give an earlier time with --as-of."))
		return
	}

	if len(e.Evidence) > 0 {
		p.Heading(console.Plain.Text("Evidence"))
		for _, evidence := range e.Evidence {
			p.Line(1, console.Plain.Text(evidence.Summary))
		}
		if e.Flakiness != nil {
			p.Line(1, console.Plain.Text(describeFlakiness(e.Flakiness)))
		}
	}
	if e.Hypothesize.Status != investigation.StageSkipped {
		source := "rules"
		if e.Mode == investigation.ByModel {
			source = e.Hypothesize.Provider + " and rules"
		}
		p.Heading(console.Plain.Sprintf("Possible causes (advice from %s; no part of the verdict)", source))
		for _, cause := range e.Causes {
			drawCause(p, 1, "", cause)
		}
		drawRejections(p, 1, e.ID, e.Rejections)
		if e.Hypothesize.Reason != "" && (e.Hypothesize.Reason != investigation.NotConfigured || e.Hypothesize.Provider != "" || len(e.Causes) == 0) {
			p.Line(1, console.Dim.Text(e.Hypothesize.Summary))
		}
	}
	drawHistory(p, e.History)
	for _, evidence := range e.Evidence {
		if evidence.Text != "" {
			p.Heading(console.Plain.Text("The failure"))
			p.Block(excerpt(evidence.Text))
		}
	}
}

func drawHistory(p *console.Page, history []views.Sighting) {
	type lane struct{ branch, env string }
	lanes, longest := map[lane][]flake.Outcome{}, 0
	branches := map[string]bool{}
	for _, s := range history {
		key := lane{s.Branch, s.Env}
		lanes[key], branches[s.Branch] = append(lanes[key], s.Outcome), true
		longest = max(longest, len(lanes[key]))
	}
	p.Heading(console.Plain.Text("History"))
	for _, key := range slices.SortedFunc(maps.Keys(lanes), func(a, b lane) int {
		return cmp.Or(cmp.Compare(len(lanes[b])/longest, len(lanes[a])/longest), cmp.Compare(a.branch, b.branch), cmp.Compare(a.env, b.env))
	}) {
		label := key.env
		if len(branches) > 1 && key.branch != "" {
			label = strings.TrimSpace(label + " (" + key.branch + ")")
		}
		p.Line(1, append(strip(lanes[key], longest), console.Plain.Text("  "), console.Name.Text(label))...)
	}
	p.Line(1, console.Dim.Text(stripLegend))
}

// excerpt keeps the start and end of a long failure, where the error usually is.
func excerpt(text string) string {
	const each = 12
	lines := strings.Split(text, "\n")
	for i := range lines {
		lines[i] = flake.Clip(lines[i], 300)
	}
	if len(lines) > 2*each+1 {
		lines = slices.Concat(lines[:each], []string{"[… " + flake.Plural(len(lines)-2*each, "more line") + " in --format json …]"}, lines[len(lines)-each:])
	}
	return strings.Join(lines, "\n")
}

func before(d time.Duration) string {
	switch {
	case d == 0:
		return "in"
	case d < time.Minute:
		return "just before"
	case d < 2*time.Hour:
		return flake.Plural(int(d.Minutes()), "minute") + " before"
	case d < 48*time.Hour:
		return flake.Plural(int(d.Hours()), "hour") + " before"
	default:
		return flake.Plural(int(d.Hours()/24), "day") + " before"
	}
}
