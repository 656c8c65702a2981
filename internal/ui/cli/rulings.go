package cli

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

func rulingsCommand(c *console.Console) *cobra.Command {
	list := func() *cobra.Command {
		return pagedCommand(c, "rulings list", "List rulings and notes, newest first", (*client.Client).Rulings, drawRulings)
	}
	return listGroup("rulings", "Say that an incident is real, flaky or the infrastructure's, or add a note", list, addRulingCommand(c), undoRulingCommand(c))
}

func addRulingCommand(c *console.Console) *cobra.Command {
	var req investigation.RulingOnIncident
	var expires string
	cmd := &cobra.Command{
		Use:   "add INVESTIGATION real|flaky|infrastructure|note --reason TEXT",
		Short: "Rule on an incident or a test of an investigation, or add a note",
		Long: `Rule on an incident or a test of an investigation. That changes later decisions on those
tests where they have the same error, and no verdict.

  real            is not excused until it has been mended, even if a runner's retry passes
  flaky           is excused for 14 days, unless it keeps failing
  infrastructure  is inherited for a day, unless it keeps failing
  note            changes nothing`,
		Example: `  inquest rulings add inv-k3v7q2m4x5zt real --incident 1 --reason "a race in the cart"`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if len(args) != 2 {
				return errors.New("give the investigation's id, and then real, flaky, infrastructure or note")
			}
			if req.Kind = flake.RulingKind(args[1]); expires != "" {
				req.ExpiresAt, err = parseExpiry(expires, time.Now())
			}
			if err := errors.Join(err, needReason(req.Reason)); err != nil {
				return err
			}
			return show(cmd, c, func(api *client.Client) (flake.IncidentRuling, error) {
				return api.AddRuling(cmd.Context(), args[0], req)
			}, drawRuling)
		},
	}
	bindReason(cmd, &req.Reason)
	cmd.Flags().IntVar(&req.Incident, "incident", 0, "its `number` in the brief, if there are several")
	cmd.Flags().StringVar(&req.Test, "test", "", "only this `test` of the investigation, even an excused one")
	cmd.Flags().StringVar(&expires, "expires", "", "`when` it ends: a date, or a span such as 12h, 14d or 2w")
	return cmd
}

func undoRulingCommand(c *console.Console) *cobra.Command {
	var reason string
	cmd := &cobra.Command{
		Use:     "undo RULING --reason TEXT",
		Short:   "Take a ruling back",
		Example: `  inquest rulings undo 4 --reason "it was the wrong incident"`,
		Args:    oneArgument("the ruling's number"),
		PreRunE: func(*cobra.Command, []string) error { return needReason(reason) },
		RunE: func(cmd *cobra.Command, args []string) error {
			return show(cmd, c, func(api *client.Client) (flake.IncidentRuling, error) {
				return api.UndoRuling(cmd.Context(), args[0], reason)
			}, drawRuling)
		},
	}
	bindReason(cmd, &reason)
	return cmd
}

func drawRulings(p *console.Page, rulings []flake.IncidentRuling) {
	if len(rulings) == 0 {
		p.Line(0, console.Plain.Text("No rulings yet. To make one, see "), console.Name.Text("inquest rulings add --help"))
	}
	for _, r := range rulings {
		drawRuling(p, r)
	}
}

func drawRuling(p *console.Page, r flake.IncidentRuling) {
	state := ""
	if r.UndoneBy != 0 {
		state = "  undone"
	} else if r.Kind != flake.Undone && !r.Stands(time.Now()) {
		state = "  expired"
	}
	p.Line(0, console.Name.Text(r.Subject), console.Dim.Text("  "+r.Investigation), console.Yellow.Text(state))
	if p.Line(1, console.Plain.Text(r.String())); r.Error != "" {
		p.Line(1, console.Dim.Text("Error: "+r.Error))
	}
}
