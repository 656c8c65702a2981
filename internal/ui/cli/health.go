package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
)

func drawFlakiness(p *console.Page, depth int, f flake.Finding) {
	if f.Flakiness != nil {
		p.Line(depth, console.Dim.Sprintf("95%% interval %s to %s. %s", flake.Percent(f.Flakiness.Low), flake.Percent(f.Flakiness.High), describeFlakiness(f.Flakiness)))
	}
	for _, e := range f.Evidence {
		saidByVerdict := f.Has(flake.PlatformSpecific) && (e.Factor == flake.ByEnv || e.Factor == flake.ByTag)
		if e.Kind == flake.EvidenceCorrelation && !saidByVerdict {
			p.Line(depth, console.Dim.Text(e.Summary))
		}
	}
}

func describeFlakiness(f *flake.Flakiness) string {
	text := "It flaked in " + flake.Plural(f.RedRuns, "run")
	if f.RerunMinutes >= 0.05 {
		text += fmt.Sprintf(", which cost %.1f minutes of re-runs", f.RerunMinutes)
	}
	const uneven = 3 // times the spread that chance gives
	if f.Dispersion != nil && *f.Dispersion >= uneven {
		text += fmt.Sprintf(". It flakes far more in some of its %d envs than in others", len(f.Envs))
	}
	return text + "."
}

func drawHealth(p *console.Page, h *flake.Health) {
	if h == nil || h.Failures == 0 && (h.Previous == nil || h.Previous.Failures == 0) {
		return
	}
	p.Heading(console.Plain.Sprintf("THE LAST %s, FROM %s", strings.ToUpper(flake.Plural(h.Runs, "run")), h.From.Format("2006-01-02")))
	flakes := fmt.Sprintf("Flakes: %d of %s (%s)", h.Flakes, flake.Plural(h.Failures, "failure"), flake.Percent(h.FlakyShare))
	if before := h.Previous; before != nil {
		flakes += fmt.Sprintf(", against %d of %d (%s) in the %s before", before.Flakes, before.Failures, flake.Percent(before.FlakyShare), flake.Plural(before.Runs, "run"))
	}
	p.Line(1, console.Plain.Text(flakes+"."))
	p.Line(1, console.Plain.Text(describeBudget(h.Period, h.Budget)+"."))
	if h.Cells > h.Runs && h.Multiplier > 0 {
		p.Line(1, console.Plain.Sprintf("A run fails if any of its envs does: single envs passed %.1f%% of the time and whole runs %.1f%%, so a run fails %.1f times as often.", 100*h.CellPassRate, 100*h.RunPassRate, h.Multiplier))
	}
	if len(h.Fixes) > 0 {
		p.Line(1, console.Plain.Sprintf("Fixing %s would have turned %d of the %s green:", flake.Plural(len(h.Fixes), "test"), h.Fixes[len(h.Fixes)-1].RunsGreened, flake.Plural(h.Runs-h.PassedRuns, "failed run")))
		before := 0
		var together []string // that green nothing without the next
		for _, fix := range h.Fixes {
			if together = append(together, fix.String()); fix.RunsGreened > before {
				p.Line(2, console.Plain.Sprintf("+%-3d ", fix.RunsGreened-before), console.Name.Text(flake.Some(together, 3)))
				before, together = fix.RunsGreened, nil
			}
		}
	}
}

func describeBudget(period flake.Period, budget float64) string {
	return fmt.Sprintf("%d of %s (%.1f%%) had a flake, and the budget is %g%%", period.FlakyRuns, flake.Plural(period.Runs, "run"), 100*float64(period.FlakyRuns)/float64(period.Runs), budget)
}

// budgetFlag is --budget, whose value may be left to the policy.
type budgetFlag struct {
	text    string
	percent *float64
}

const policysBudget = "policy"

func (b *budgetFlag) bind(cmd *cobra.Command) {
	cmd.Flags().StringVar(&b.text, "budget", "", "exit 1 if more than this `percentage` of recent runs had a flake")
	cmd.Flags().Lookup("budget").NoOptDefVal = policysBudget
}

// args reads the flag's value, which after a space is the command's only argument.
func (b *budgetFlag) args(cmd *cobra.Command, args []string) (err error) {
	if b.text == policysBudget && len(args) == 1 {
		b.text, args = args[0], nil
	}
	if cmd.Flags().Changed("budget") && b.text != policysBudget {
		b.percent, err = parsePercent("--budget", b.text)
	}
	return errors.Join(err, cobra.NoArgs(cmd, args))
}

func parsePercent(flag, text string) (*float64, error) {
	if percent, err := strconv.ParseFloat(strings.TrimSuffix(text, "%"), 64); err == nil && percent >= 0 && percent <= 100 {
		return &percent, nil
	}
	return nil, fmt.Errorf("%s is %q: give a percentage of runs from 0 to 100, such as 2.5", flag, text)
}

func (b *budgetFlag) check(c *console.Console, h *flake.Health) error {
	if b.text == "" {
		return nil
	}
	if h == nil {
		return errors.New("there are no runs to hold to a budget: check --data, --project and --branch")
	}
	budget := h.Budget
	if b.percent != nil {
		budget = *b.percent
	}
	if !h.OverBudget(budget) {
		return nil
	}
	c.Notice("inquest: over the flake budget: " + describeBudget(h.Period, budget))
	return console.Exit(console.ExitNo)
}
