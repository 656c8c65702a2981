package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
	"github.com/inquest-ci/inquest/internal/wire/audit"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

func runsCommand(c *console.Console) *cobra.Command {
	return listGroup("runs", "List runs, or void a bad one", func() *cobra.Command { return listRunsCommand(c) }, excludeCommand(c))
}

func listRunsCommand(c *console.Console) *cobra.Command {
	all := func(api *client.Client, ctx context.Context, cursor string, limit int) (views.Page[views.ListedRun], error) {
		list, err := api.Runs(ctx, views.RunQuery{}, cursor, limit)
		return list.Page, err
	}
	return pagedCommand(c, "runs list", "List runs, newest first", all, drawRuns)
}

func drawRuns(p *console.Page, runs []views.ListedRun) {
	if len(runs) == 0 {
		p.Line(0, console.Plain.Text("No runs yet. Store one with "), console.Name.Text("inquest ingest REPORT"))
		return
	}
	var rows [][]console.Span
	for _, run := range runs {
		failed := console.Green.Text("no test failed")
		switch {
		case run.Excluded:
			failed = console.Dim.Text("excluded")
		case run.FailedTests > 0:
			failed = console.Red.Text(flake.Plural(run.FailedTests, "test") + " failed")
		}
		rows = append(rows, []console.Span{
			console.Name.Text(run.ID), console.Dim.Text(flake.FormatTime(run.StartedAt)),
			console.Name.Text(cmp.Or(run.Branch, "(no branch)")), console.Name.Text(cmp.Or(flake.ShortCommit(run.Commit), "(no commit)")), failed,
		})
	}
	p.Table([]string{"Run", "Started", "Branch", "Commit", "Result"}, rows)
}

func excludeCommand(c *console.Console) *cobra.Command {
	var req audit.ExclusionRequest
	exclude := &cobra.Command{
		Use:     "exclude RUN --reason TEXT",
		Short:   "Void a bad run, so that its results count towards nothing",
		Example: `  inquest runs exclude 9929727643 --reason "the runner's disk was full"`,
		Args:    oneArgument("the run's id"),
		PreRunE: func(*cobra.Command, []string) error { return needReason(req.Reason) },
		RunE: func(cmd *cobra.Command, args []string) error {
			req.Run = args[0]
			return show(cmd, c, func(api *client.Client) (audit.AuditEntry, error) { return api.Exclude(cmd.Context(), req) }, drawChange)
		},
	}
	bindReason(exclude, &req.Reason)
	exclude.Flags().BoolVar(&req.Undo, "undo", false, "let the run count again")
	return exclude
}
