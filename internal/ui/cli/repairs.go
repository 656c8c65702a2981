package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/repo/repair"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
	"github.com/inquest-ci/inquest/internal/wire/repairs"
)

func repairsCommand(c *console.Console) *cobra.Command {
	return listGroup("repairs", "List what fix has tried, or show one repair with its proof", func() *cobra.Command { return listRepairsCommand(c) }, showRepairCommand(c))
}

func listRepairsCommand(c *console.Console) *cobra.Command {
	return pagedCommand(c, "repairs list", "List repairs, newest first", (*client.Client).Repairs, drawRepairs)
}

func showRepairCommand(c *console.Console) *cobra.Command {
	return &cobra.Command{
		Use:     "show ID",
		Short:   "Show a repair, with each patch and its checks",
		Example: "  inquest repairs show rep-1f0c9a7be213",
		Args:    oneArgument("the repair's id"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return show(cmd, c, func(api *client.Client) (repairs.Repair, error) { return api.Repair(cmd.Context(), args[0]) }, func(p *console.Page, r repairs.Repair) { drawRepair(p, r, true) })
		},
	}
}

func proofSpan(outcome repairs.Proof) console.Span {
	style := map[repairs.Proof]console.Style{repairs.Verified: console.Green, repairs.NeedsReview: console.Yellow, repairs.NotReproduced: console.Cyan, "": console.Cyan}
	return cmp.Or(style[outcome], console.Red).Text(cmp.Or(string(outcome), "running"))
}

func drawRepairs(p *console.Page, repairs []repairs.Repair) {
	if len(repairs) == 0 {
		p.Line(0, console.Plain.Text("There are no repairs yet. `inquest fix` makes them."))
		return
	}
	var rows [][]console.Span
	for _, r := range repairs {
		rows = append(rows, []console.Span{console.Name.Text(r.ID), console.Dim.Text(flake.FormatTime(r.UpdatedAt)), proofSpan(r.AsRuled().Outcome), console.Name.Text(r.Test)})
	}
	p.Table([]string{"Repair", "When", "Outcome", "Test"}, rows)
}

// drawRepair shows the diff of the patch that is on a branch, or with allDiffs of each.
func drawRepair(p *console.Page, r repairs.Repair, allDiffs bool) {
	r = r.AsRuled()
	p.Heading(proofSpan(r.Outcome), console.Plain.Text("  "), console.Name.Text(r.Test))
	if r.ProductBug != nil {
		p.Line(1, console.Bold.Text(r.Why))
	}
	if r.ProductBug != nil && r.ProductBug.Diff != "" {
		p.Line(1, console.Plain.Text("This is no fix. To see the test fail every time, apply it and run the command:"))
		p.Block(strings.ReplaceAll(r.ProductBug.Diff, "\r\n", "\n"))
		p.Block(r.Reproduce)
	}
	if r.Outcome != repairs.NotReproduced && r.Flake != "" {
		p.Line(1, console.Plain.Text(r.Flake))
	}
	if r.Cause != "" {
		p.Line(1, console.Dim.Text("cause: "), console.Bold.Text(r.Cause))
	}
	for _, line := range r.Lines {
		p.Line(2, console.Plain.Text(line))
	}
	for i, patch := range r.Patches {
		p.Line(1, console.Dim.Sprintf("patch %d, by %s: ", i+1, patch.Source), console.Plain.Text(patch.Summary+": "), proofSpan(patch.Outcome))
		if patch.Diff != "" && (allDiffs || i+1 == r.Chosen && r.Branch != "") {
			p.Block(strings.ReplaceAll(patch.Diff, "\r\n", "\n"))
		}
		if i+1 != r.Chosen || len(patch.Checks) == 0 {
			p.Line(2, console.Plain.Text(patch.Why))
			continue
		}
		for _, check := range patch.Checks {
			p.Line(2, console.Plain.Text(repair.Mark(check.Passed)+" "+check.Summary))
		}
	}
	if r.ProductBug == nil && (r.Chosen == 0 || r.Why != r.Patches[r.Chosen-1].Why) {
		p.Line(1, console.Plain.Text(r.Why))
	}
	if !r.Outcome.Works() && r.Outcome != repairs.NotReproduced && r.Reproduce != "" {
		p.Line(1, console.Plain.Text("To see it fail:"))
		p.Block(r.Reproduce)
	}
	if r.Branch != "" {
		p.Line(1, console.Dim.Text("branch: "), console.Name.Text(r.Branch))
	}
	if r.PullRequest != "" {
		p.Line(1, console.Dim.Text("pull request: "), console.Name.Text(r.PullRequest))
	}
}
