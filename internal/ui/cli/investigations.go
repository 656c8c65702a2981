package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

func investigationsCommand(c *console.Console) *cobra.Command {
	return listGroup("investigations", "List, show and cancel investigations",
		func() *cobra.Command { return listInvestigationsCommand(c) }, showInvestigationCommand(c), cancelCommand(c), audioCommand(c))
}

func listInvestigationsCommand(c *console.Console) *cobra.Command {
	var f investigation.Filter
	cmd := pagedCommand(c, "investigations list", "List investigations, newest first",
		func(api *client.Client, ctx context.Context, cursor string, limit int) (views.Page[investigation.InvestigationSummary], error) {
			return api.Investigations(ctx, f, cursor, limit)
		}, func(p *console.Page, all []investigation.InvestigationSummary) {
			if len(all) == 0 && f != (investigation.Filter{}) {
				p.Line(0, console.Plain.Text("No investigation fits."))
			} else {
				drawInvestigations(p, all)
			}
		})
	cmd.Flags().StringVar(&f.Run, "run", "", "only those of this `run`")
	cmd.Flags().StringVar(&f.Test, "test", "", "only those that judged this `test`")
	cmd.Flags().StringVar((*string)(&f.Status), "status", "", "only those with this `status`, such as running")
	cmd.Flags().StringVar((*string)(&f.Verdict), "verdict", "", "only those that gave this `verdict`, such as regression")
	bindFocus(cmd, &f.Focus, "only those asked for in so many last `days`")
	return cmd
}

func drawInvestigations(p *console.Page, investigations []investigation.InvestigationSummary) {
	if len(investigations) == 0 {
		p.Line(0, console.Plain.Text("No investigations yet. Start one with "), console.Name.Text("inquest investigate RUN"))
		return
	}
	var rows [][]console.Span
	for _, inv := range investigations {
		rows = append(rows, []console.Span{
			console.Name.Text(inv.ID), statusSpan(inv.Status), console.Dim.Text(flake.FormatTime(inv.CreatedAt)),
			console.Plain.Text(cmp.Or(inv.TestName, inv.String())), console.Dim.Sprintf("revision %d", inv.Revision), console.Plain.Text(inv.Answer),
		})
	}
	p.Table([]string{"ID", "Status", "Started", "Subject", "Revision", "Answer"}, rows)
}

func showInvestigationCommand(c *console.Console) *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:     "show ID",
		Short:   "Show an investigation as far as it has got",
		Example: "  inquest investigations show inv-k3v7q2m4x5zt",
		Args:    oneArgument("the investigation's id"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return c.WithClient(cmd.Context(), func(api *client.Client) error {
				inv, err := api.Investigation(cmd.Context(), args[0])
				if err != nil {
					return err
				}
				return showInvestigation(c, inv, all)
			})
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, allUsage)
	return cmd
}

func cancelCommand(c *console.Console) *cobra.Command {
	return &cobra.Command{
		Use:     "cancel ID",
		Short:   "Stop an investigation, keeping what it has stored",
		Example: "  inquest investigations cancel inv-k3v7q2m4x5zt",
		Args:    oneArgument("the investigation's id"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return c.WithClient(cmd.Context(), func(api *client.Client) error {
				progress := c.Progress("Cancelling", -1)
				inv, err := api.Cancel(cmd.Context(), args[0])
				progress.Done()
				if err != nil {
					return err
				}
				if inv.Status != investigation.StatusCancelled {
					c.Warn(fmt.Sprintf("there was nothing to cancel: it had already ended as %s", inv.Status))
				}
				return c.Show(inv, func(p *console.Page) {
					p.Line(0, console.Plain.Text("Investigation "), console.Name.Text(inv.ID), console.Plain.Text(" is "), statusSpan(inv.Status), console.Plain.Text("."))
				})
			})
		},
	}
}

func audioCommand(c *console.Console) *cobra.Command {
	return &cobra.Command{
		Use:     "audio ID --out FILE",
		Short:   "Have an investigation's counts read aloud, as an MP3",
		Example: "  inquest investigations audio inv-k3v7q2m4x5zt --out brief.mp3",
		Args:    oneArgument("the investigation's id"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if c.WritesToTerminal() {
				return errors.New("an MP3 is not for a terminal: name a file with --out, or pipe it to a player")
			}
			return c.WithClient(cmd.Context(), func(api *client.Client) error {
				audio, err := api.Audio(cmd.Context(), args[0])
				if err != nil {
					return err
				}
				return c.Write(audio)
			})
		},
	}
}
