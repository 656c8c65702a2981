package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/inquest-ci/inquest/internal/app"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/repo/bisection"
	"github.com/inquest-ci/inquest/internal/repo/checkout"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
)

func workerCommand(c *console.Console) *cobra.Command {
	var listed []string
	var metricsAddress string
	var commands bisection.Commands
	cmd := &cobra.Command{
		Use:   "worker [-- COMMAND]",
		Short: "Run investigations and upkeep for a Temporal cluster, or repairs of listed checkouts",
		Long: `Run investigations and upkeep, on INQUEST_DATABASE_URL and TEMPORAL_ADDRESS. It keeps no
state, so start as many as you need.

With --repair it runs only the Repair and Bisect workflows of the checkouts that are
listed, on a task queue for each. That runs a checkout's code, at any commit that it has
or can fetch. COMMAND is as for bisect.`,
		Example: "  inquest worker\n  inquest worker --repair shop=/srv/shop --repair billing=/srv/billing",
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := takeCommand(cmd, args, &commands); err != nil {
				return err
			}
			if len(listed) > 0 && metricsAddress != "" {
				return errors.New("a repair worker has no metrics: leave out --listen, and follow its workflows in Temporal")
			}
			log, err := c.Logger()
			if err != nil {
				return err
			}
			return withApp(cmd.Context(), appConfig(c), func(a *app.App) error {
				if len(listed) > 0 {
					return workOnRepairs(cmd, c, a, listed, commands)
				}
				return a.Work(cmd.Context(), log, metricsAddress)
			})
		},
	}
	cmd.Flags().StringArrayVar(&listed, "repair", nil, "a checkout whose tests may be run, as `[PROJECT=]DIR`; repeatable")
	cmd.Flags().StringVar(&metricsAddress, "listen", "", "serve /metrics at this `address`, such as 0.0.0.0:8231")
	bindCommands(cmd, &commands)
	return cmd
}

func workOnRepairs(cmd *cobra.Command, c *console.Console, a *app.App, listed []string, commands bisection.Commands) (err error) {
	checkouts := make([]app.RepairConfig, len(listed))
	for i, entry := range listed {
		checkouts[i] = app.RepairConfig{Commands: commands, MayFetch: true}
		project, dir, ok := strings.Cut(entry, "=")
		if !ok || flake.CheckProject(project) != nil {
			project, dir = c.Project, entry
		}
		if checkouts[i].Checkout, err = checkout.Find(cmd.Context(), dir); err != nil {
			return err
		}
		if checkouts[i].Project, err = c.Client(a, project); err != nil {
			return err
		}
	}
	return a.WorkOnRepairs(cmd.Context(), checkouts, func(queues []app.RepairQueue) error {
		return c.Show(struct {
			Repairs []app.RepairQueue `json:"repair_queues"`
		}{queues}, func(p *console.Page) {
			p.Line(0, console.Plain.Text("Start the workflow Repair or Bisect on one of these task queues."))
			var rows [][]console.Span
			for _, q := range queues {
				rows = append(rows, []console.Span{console.Name.Text(q.TaskQueue), console.Name.Text(q.Dir)})
			}
			p.Table([]string{"Task queue", "Checkout"}, rows)
		})
	})
}
