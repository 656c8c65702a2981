package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
	"github.com/inquest-ci/inquest/internal/wire/quote"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

func reportCommand(c *console.Console) *cobra.Command {
	var view client.View
	var all bool
	var budget budgetFlag
	cmd := &cobra.Command{
		Use:   "report",
		Short: "List the tests that are broken or flaky, worst first",
		Long: `List the tests that are broken or flaky, worst first.

With --owner, --component, --days or --format md, it begins with a review of the period,
by default a week: flakes that are new, fixed and still open, and what the gate did.`,
		Example: "  inquest report\n  inquest report --owner @acme/payments --days 7 --format md\n  inquest report --all --as-of 2026-01-31 --format json\n  inquest report --budget=2",
		Args:    budget.args,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return c.WithClient(cmd.Context(), func(api *client.Client) (err error) {
				var r reviewedReport
				progress := c.Progress("Judging", -1)
				r.Report, err = api.Report(cmd.Context(), view, all)
				if err == nil && r.AsOf != nil && (view.Focus != flake.Focus{} || c.WritesMarkdown()) {
					r.Review = new(views.TeamReview)
					*r.Review, err = api.TeamReview(cmd.Context(), view)
				}
				if progress.Done(); err != nil {
					return err
				}
				if err := c.Show(r, func(p *console.Page) { drawReport(p, r, all, !view.AsOf.IsZero()) }); err != nil {
					return err
				}
				return budget.check(c, r.Health)
			})
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "also list stable and retired tests")
	bindFocus(cmd, &view.Focus, "only what has failed in so many last `days`, up to 90, or is failing still")
	budget.bind(cmd)
	bindView(cmd, &view)
	return cmd
}

type reviewedReport struct {
	views.Report
	Review *views.TeamReview `json:"review,omitempty"`
}

func bindFocus(cmd *cobra.Command, focus *flake.Focus, days string) {
	cmd.Flags().StringVar(&focus.Owner, "owner", "", "only for this `owner`'s tests, as CODEOWNERS names them; or nobody's")
	cmd.Flags().StringVar(&focus.Component, "component", "", "only for this `component`'s tests")
	cmd.Flags().IntVar(&focus.Days, "days", 0, days)
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if focus.Days < 0 || focus.Days > flake.LongestFocus {
			return fmt.Errorf("--days is %d: give from 1 to %d", focus.Days, flake.LongestFocus)
		}
		return nil
	}
}

func bindView(cmd *cobra.Command, view *client.View) {
	cmd.Flags().Var(console.TimeFlag{Time: &view.AsOf, EndOfDay: true}, "as-of", "judge as it stood then, leaving out later runs")
	cmd.Flags().StringVar(&view.Branch, "branch", "", "judge as seen from this `branch`, not the default one")
}

func drawReport(p *console.Page, reviewed reviewedReport, all, timeGiven bool) {
	r := reviewed.Report
	switch {
	case r.AsOf == nil && timeGiven:
		p.Line(0, console.Plain.Sprintf("Project %s has no results by then.", r.Project))
		return
	case r.AsOf == nil && r.Latest != nil:
		drawLatest(p, *r.Latest, r.Focus)
		return
	case r.AsOf == nil:
		p.Line(0, console.Plain.Sprintf("Project %s has no results yet. Check --org, --project and --data, or send some with ", r.Project), console.Name.Text("inquest ingest PATH"))
		return
	}
	p.Line(0, console.Bold.Text(reportHeadline(r)))
	p.Line(0, console.Dim.Sprintf("Project %s, %s on %s up to %s, %s.", r.Project, flake.Plural(r.Runs, "run"), cmp.Or(r.Branch, "the default branch"), flake.FormatTime(*r.AsOf), r.Rules))
	if r.OtherRuns > r.Runs {
		p.Line(0, console.Yellow.Sprintf("Another %s on other branches or uncommitted changes: see a branch with --branch.", flake.Plural(r.OtherRuns, "run")))
	}

	if r.Latest != nil && !r.Latest.Pass {
		drawLatest(p, *r.Latest, r.Focus)
	}
	if reviewed.Review != nil {
		drawReview(p, *reviewed.Review)
	}
	if r.Observed != nil {
		drawObservation(p, *r.Observed)
	}
	drawIncidents(p, r)
	if !all {
		r.Tests = withoutLargeIncidents(r)
	}
	for start := 0; start < len(r.Tests); {
		title, style := sectionOf(r.Tests[start])
		end := start + 1
		for ; end < len(r.Tests); end++ {
			if next, _ := sectionOf(r.Tests[end]); next != title {
				break
			}
		}
		p.Heading(style.Sprintf("%s (%d)", title, end-start))
		for _, f := range r.Tests[start:end] {
			p.Line(1, slices.Concat(strip(f.Recent, stripWidth), []console.Span{console.Plain.Text("  ")}, nameAndTraits(f))...)
			if f.Reason != "no_failures" {
				p.Line(2, console.Plain.Text(f.Why))
			}
			if f.Verdict == flake.Flaky {
				drawFlakiness(p, 2, f)
			}
		}
		start = end
	}
	if r.Health != nil && r.Focus.OnTeam() { // its review has the fixes, and says what they would do for a team
		r.Health = &flake.Health{Period: r.Health.Period, Previous: r.Health.Previous, Budget: r.Health.Budget}
	}
	drawHealth(p, r.Health)
	if len(r.Tests) > 0 {
		p.Gap()
		p.Line(0, console.Dim.Text(stripLegend))
		p.Line(0, console.Dim.Text("For the evidence and likely causes: "), console.Name.Text("inquest explain TEST"))
	}
}

func drawLatest(p *console.Page, latest views.LatestRun, focus flake.Focus) {
	p.Heading(console.Red.Sprintf("THE GATE BLOCKS %s, ", strings.ToUpper(latest.Name())), console.Name.Text(latest.ID))
	p.Line(1, console.Plain.Text(latest.Summary))
	if latest.LeftOut {
		p.Line(1, console.Plain.Text("The verdicts leave it out, as it is of another branch or has uncommitted changes."))
	}
	if focus.OnTeam() && len(latest.Blocking) == 0 && !latest.Incomplete {
		p.Line(1, console.Plain.Text("None of this team's tests is among those that block."))
	}
	const few = 3
	for _, f := range latest.Blocking[:min(few, len(latest.Blocking))] {
		p.Line(1, console.Name.Text(f.String()), console.Dim.Text("  "+f.Reason))
	}
	if len(latest.Blocking) > few {
		p.Line(1, console.Dim.Text("For the rest: "), console.Name.Text(quote.Command([]string{"inquest", "investigate", latest.ID})))
	}
}

func reportHeadline(r views.Report) string {
	tests := flake.Plural(r.Known, "test")
	if r.Focus.OnTeam() {
		tests = "the " + tests + " that " + r.Focus.Team() + " has"
	}
	if r.Focus.Days > 0 {
		tests += ", counting only what has failed in the last " + flake.Plural(r.Focus.Days, "day")
	}
	var breaks, flakes, doubts int
	for _, f := range r.Tests {
		switch {
		case f.Has(flake.Retired) || len(f.Evidence) == 0:
		case f.Verdict.IsBreak():
			breaks++
		case f.Verdict == flake.Flaky:
			flakes++
		case f.Verdict == flake.Inconclusive:
			doubts++
		}
	}
	if breaks+flakes+doubts == 0 && r.Latest != nil && !r.Latest.Pass {
		return "The gate blocks " + r.Latest.Name() + "."
	} else if breaks+flakes+doubts == 0 {
		return "Nothing needs attention among " + tests + "."
	}
	return fmt.Sprintf("Of %s: %d really failing, %d flaky, %d undecided.", tests, breaks, flakes, doubts)
}

// sectionOf titles the part of the report that a finding is in. Worst first keeps
// each part together.
func sectionOf(f flake.Finding) (string, console.Style) {
	switch {
	case f.Has(flake.Retired):
		return "RETIRED", console.Dim
	case f.Has(flake.WasFlaky):
		return "WAS FLAKY, NOW REALLY FAILING", console.Red
	case f.Verdict == flake.Inconclusive && len(f.Evidence) == 0:
		return "INCONCLUSIVE, WITH NO RESULT THAT COUNTS", console.Dim
	case f.Verdict == flake.Inconclusive && len(f.FailingEnvs) > 0:
		return "INCONCLUSIVE, FAILING NOW", console.Cyan
	default:
		return strings.ToUpper(strings.ReplaceAll(string(f.Verdict), "_", " ")), verdictStyle(f.Verdict)
	}
}
