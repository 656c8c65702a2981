package cli

import (
	"bytes"
	"context"
	"encoding/csv"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/formats"
	"github.com/inquest-ci/inquest/internal/measure/backtest"
	"github.com/inquest-ci/inquest/internal/ui/cli/ci"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
)

func backtestCommand(c *console.Console) *cobra.Command {
	var options backtest.Options
	var decisions string
	cmd := &cobra.Command{
		Use:   "backtest FILE",
		Short: "Show what the rules would have decided over a history CSV",
		Long: `Replay a history CSV in time order, and decide each failure from its own run and
earlier ones. It works in memory, and stores nothing.`,
		Example: "  inquest backtest results.csv.gz --decisions decisions.csv",
		Args:    oneArgument("the history file"),
		RunE: func(cmd *cobra.Command, args []string) error {
			runs, err := replay(cmd.Context(), c, args[0], options)
			if err == nil && decisions != "" {
				err = writeDecisions(decisions, runs)
			}
			if err != nil {
				return err
			}
			summary := backtest.Summarise(runs)
			return c.Show(summary, func(p *console.Page) { drawBacktest(p, summary) })
		},
	}
	cmd.Flags().StringVar(&decisions, "decisions", "", "write every decision to this CSV `file`")
	cmd.Flags().BoolVar(&options.PerJob, "per-job", false, "let each job see only the jobs of its run that came before it")
	cmd.Flags().StringVar(&options.DefaultBranch, "default-branch", "", "its `name` (default: main, master, or the most seen)")
	return cmd
}

func readHistory(c *console.Console, path string) (_ []flake.Upload, runs int, err error) {
	file, err := ci.Open(c, path)
	if err != nil {
		return nil, 0, fmt.Errorf("%w: check the path", err)
	}
	defer file.Close()
	reading := c.Progress("Reading", -1)
	history, err := formats.ReadHistory(ci.DisplayName(path), file, time.Now())
	reading.Done()
	if err != nil {
		return nil, 0, err
	}
	c.Warn(history.Warnings...)
	return slices.Collect(history.Uploads), history.Runs, nil
}

func replay(ctx context.Context, c *console.Console, path string, options backtest.Options) ([]backtest.Run, error) {
	uploads, runs, err := readHistory(c, path)
	if err != nil {
		return nil, err
	}
	const label = "Replaying"
	progress := c.Progress(label, int64(runs))
	defer progress.Done()
	options.Progress = func(done int) { progress.Set(done, label) }
	return backtest.Replay(ctx, uploads, options)
}

func writeDecisions(path string, runs []backtest.Run) error {
	rows := [][]string{{"run", "env", "suite", "test", "decision", "reason"}}
	for _, run := range runs {
		for _, f := range run.Failures {
			rows = append(rows, []string{formats.Guarded(run.ID), formats.Guarded(f.Env), formats.Guarded(f.Suite), formats.Guarded(f.Name), string(f.Decision), f.Reason})
		}
	}
	var out bytes.Buffer
	if err := csv.NewWriter(&out).WriteAll(rows); err != nil {
		return err
	}
	return os.WriteFile(path, out.Bytes(), 0o666)
}

func drawBacktest(p *console.Page, s backtest.Summary) {
	p.Line(0, console.Bold.Sprintf("Of %s, %d had a failure. In %d of those, every failure would have been excused.", flake.Plural(s.Runs, "run"), s.RedRuns, s.ExcusedRuns))
	p.Line(0, console.Dim.Sprintf("%s, decided by %s.", flake.Plural(s.Failures, "failure"), s.Rules))
	var rows [][]console.Span
	for _, t := range s.Decisions {
		rows = append(rows, []console.Span{
			ci.DecisionSpan(t.Decision), console.Plain.Text(t.Reason),
			console.Plain.Sprintf("%d", t.Failures), console.Dim.Sprintf("%.1f%%", 100*float64(t.Failures)/float64(s.Failures)),
		})
	}
	if len(rows) > 0 {
		p.Table([]string{"Decision", "Reason", "Failures", "Share"}, rows)
	}
}
