package cli

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/inquest-ci/inquest/internal/app"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/measure/eval"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
)

func evalCommand(c *console.Console) *cobra.Command {
	return group("eval", "Measure the advisory stages", evalHypothesesCommand(c), evalRankingCommand(c))
}

// percentDone draws the progress of work whose size is known only once it has begun.
func percentDone(c *console.Console, label string) (report func(done, total int), stop func()) {
	progress := c.Progress(label, 100)
	return func(done, total int) { progress.Set(100*done/total, label) }, progress.Done
}

func evalHypothesesCommand(c *console.Console) *cobra.Command {
	var times int
	cmd := &cobra.Command{
		Use:   "hypotheses",
		Short: "Measure how often the configured model's hypotheses hold",
		Long: `Put a bundled set of made-up cases to the configured model, and check its replies as
an investigation would. It sends no project's data, so it needs no AI policy.`,
		Example: "  INQUEST_MODEL_URL=http://127.0.0.1:11434 INQUEST_MODEL=gemma3 inquest eval hypotheses -n 5",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			providers, _, err := app.Providers(c.Getenv, 0)
			switch {
			case err != nil:
				return err
			case times < 1:
				return fmt.Errorf("--times is %d: give 1 or more", times)
			case providers.Model == nil:
				return errors.New("no model is configured: set GEMINI_API_KEY, INQUEST_MODEL_URL with INQUEST_MODEL, or INQUEST_AGENT")
			}
			progress, stop := percentDone(c, "Asking")
			result, err := eval.Hypotheses(cmd.Context(), providers.Model, times, progress)
			if stop(); err != nil {
				return inFull(err)
			}
			return c.Show(result, func(p *console.Page) { drawHypothesesEval(p, result) })
		},
	}
	cmd.Flags().IntVarP(&times, "times", "n", 3, "how often to ask each case")
	return cmd
}

func shareSpan(share float64) console.Span { return console.Plain.Sprintf("%.1f%%", 100*share) }

func drawHypothesesEval(p *console.Page, r eval.HypothesesResult) {
	p.Line(0, console.Bold.Sprintf("%s/%s with %s: %d asked, %d not answered.", r.Provider, r.Model, r.Prompt, r.Asked, r.Errors))
	row := func(name string, share float64, of string) []console.Span {
		return []console.Span{console.Plain.Text(name), shareSpan(share), console.Dim.Text(of)}
	}
	p.Table([]string{"Measure", "Rate", "Of"}, [][]console.Span{
		row("valid at once", r.Valid, "of cases"), row("valid after a retry", r.ValidAfterRetry, "of cases"), row("expected cause first", r.Expected, "of cases"),
		row("rejected", r.Rejected, "of hypotheses"), row("invented a number", r.InventedNumber, "of hypotheses"), row("false", r.FalseClaims, "of claims"),
	})
	if len(r.Rejections) > 0 {
		p.Line(0, console.Plain.Text("Rejections: "+flake.Tally(slices.Sorted(maps.Keys(r.Rejections)), r.Rejections)+"."))
	}
	p.Heading(console.Plain.Text("Cases"))
	var rows [][]console.Span
	for _, c := range r.Cases {
		rows = append(rows, []console.Span{console.Plain.Text(c.Name), console.Plain.Sprintf("%d of %d valid", c.Valid, c.Answered), console.Plain.Sprintf("%d as expected", c.Expected)})
	}
	p.Table([]string{"Case", "Valid", "Expected"}, rows)
}

func evalRankingCommand(c *console.Console) *cobra.Command {
	return &cobra.Command{
		Use:   "ranking FILE",
		Short: "Compare the rankings on a history CSV, on a split in time",
		Long: `Score each ranking by how well it puts first the failures that went on to last, on
the last 30% of a history's runs. If TABPFN_API_KEY is set, TabPFN is sent rows of
numbers from the file, whatever the AI policy, and learns from the first 70%.`,
		Example: "  inquest eval ranking results.csv.gz",
		Args:    oneArgument("the history file"),
		RunE: func(cmd *cobra.Command, args []string) error {
			providers, _, err := app.Providers(c.Getenv, 0)
			if err != nil {
				return err
			}
			uploads, _, err := readHistory(c, args[0])
			if err != nil {
				return err
			}
			progress, stop := percentDone(c, "Replaying")
			result, err := eval.Ranking(cmd.Context(), uploads, providers.Ranker, progress)
			if stop(); err != nil {
				return inFull(err)
			}
			return c.Show(result, func(p *console.Page) { drawRankingEval(p, result) })
		},
	}
}

func drawRankingEval(p *console.Page, r eval.RankingResult) {
	if r.Runs == 0 {
		p.Line(0, console.Plain.Sprintf("No run from %s on has both a failure that lasted and one that did not, so there is no order to get right.", flake.FormatTime(r.SplitAt)))
		return
	}
	p.Line(0, console.Bold.Sprintf("Scored on the %s from %s on with both a failure that lasted and one that did not.", flake.Plural(r.Runs, "run"), flake.FormatTime(r.SplitAt)))
	var rows [][]console.Span
	for _, s := range r.Rankings {
		rows = append(rows, []console.Span{console.Name.Text(s.Name), console.Plain.Sprintf("%.1f%% of pairs in order", 100*s.Pairs), console.Plain.Sprintf("%.1f%% with a lasting one first", 100*s.First)})
	}
	p.Table([]string{"Ranking", "Pairs", "First"}, rows)
	if r.NoModel != "" {
		p.Line(0, console.Dim.Text("TabPFN has no score: "+r.NoModel+"."))
	}
}
