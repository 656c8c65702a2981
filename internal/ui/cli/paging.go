package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
	"github.com/inquest-ci/inquest/internal/wire/quote"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// pager reads one page of a list, from a cursor and up to a limit.
type pager[T any] func(*client.Client, context.Context, string, int) (views.Page[T], error)

// pagedCommand shows a page of a list, and how to get the next. Its name is all that follows inquest.
func pagedCommand[T any](c *console.Console, name, short string, list pager[T], draw func(*console.Page, []T)) *cobra.Command {
	words := strings.Fields(name)
	cmd := &cobra.Command{Use: words[len(words)-1], Short: short, Example: "  inquest " + name + " --limit 5", Args: cobra.NoArgs}
	limit := cmd.Flags().Int("limit", 50, "how many to list, up to 1000")
	cursor := cmd.Flags().String("cursor", "", "go on from where an earlier list ended")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		read := func(api *client.Client) (views.Page[T], error) { return list(api, cmd.Context(), *cursor, *limit) }
		return show(cmd, c, read, func(p *console.Page, page views.Page[T]) {
			draw(p, page.Items)
			if page.NextCursor != "" {
				again := strings.Fields("inquest " + name)
				cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
					if f.Changed && f.Name != "cursor" && f.Name != "limit" {
						again = append(again, "--"+f.Name, f.Value.String())
					}
				})
				p.Line(0, console.Dim.Text("For older ones: "), console.Name.Text(quote.Command(append(again, "--cursor", page.NextCursor))))
			}
		})
	}
	return cmd
}
