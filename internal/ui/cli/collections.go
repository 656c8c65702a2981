package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// These make the subcommands of the lists that admins keep.

func lister[T, In, Out any](c *console.Console, of client.Collection[T, In, Out], noun string, header []string, cells func(T) []string) *cobra.Command {
	return &cobra.Command{
		Use: "list", Short: "List the " + noun, Example: "  inquest admin " + noun + " list", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return show(cmd, c, func(api *client.Client) (views.Page[T], error) { return of.List(cmd.Context(), api) }, func(p *console.Page, all views.Page[T]) {
				if len(all.Items) == 0 {
					p.Line(0, console.Plain.Text("There are none."))
					return
				}
				rows := make([][]console.Span, len(all.Items))
				for i, item := range all.Items {
					for _, cell := range cells(item) {
						rows[i] = append(rows[i], console.Name.Text(cell))
					}
				}
				p.Table(header, rows)
			})
		},
	}
}

func adder[T, In, Out any](c *console.Console, to client.Collection[T, In, Out], cmd *cobra.Command, item func(arg string) (In, error), draw func(*console.Page, Out)) *cobra.Command {
	cmd.Args = namedArgument(cmd.Use)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		in, err := item(args[0])
		if err != nil {
			return err
		}
		return show(cmd, c, func(api *client.Client) (Out, error) { return to.Add(cmd.Context(), api, in) }, draw)
	}
	return cmd
}

func remover[T, In, Out any](c *console.Console, from client.Collection[T, In, Out], use, short, example, done string) *cobra.Command {
	type removed struct {
		ID string `json:"removed"`
	}
	return &cobra.Command{
		Use: use, Short: short, Example: "  inquest admin " + example, Args: namedArgument(use),
		RunE: func(cmd *cobra.Command, args []string) error {
			return show(cmd, c, func(api *client.Client) (removed, error) {
				return removed{args[0]}, from.Remove(cmd.Context(), api, args[0])
			},
				func(p *console.Page, r removed) { p.Line(0, console.Plain.Text(done), console.Name.Text(r.ID)) })
		},
	}
}

func namedArgument(use string) cobra.PositionalArgs {
	return oneArgument("the " + strings.Fields(use)[1])
}
