package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
	"github.com/inquest-ci/inquest/internal/ui/mcp"
)

func mcpCommand(c *console.Console) *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Serve a coding agent over the Model Context Protocol",
		Long: `Serve a coding agent over the Model Context Protocol, on standard input and output.

The agent can ask whether a failure is real, read a test's evidence, list the
costliest flakes, and start and await an investigation. With --server, it has the
rights of INQUEST_TOKEN and no more. "inquest serve" has the same tools at /mcp.`,
		Example: "  inquest mcp --data /path/to/repo/.inquest\n  inquest mcp --server https://inquest.example.com --project shop",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := flake.CheckProject(c.Project); err != nil {
				return err
			}
			if c.Interactive() {
				c.Notice("Waiting for an agent on standard input. Put this command in your agent's MCP settings; Ctrl-C ends it.")
			}
			return mcp.Stdio{In: c.In, Out: c.Out, Open: openForOneCall(cmd.Context(), c), Local: c.Server == ""}.Serve(cmd.Context())
		},
	}
}

// openForOneCall does not keep the data folder open. An agent's session lasts for hours,
// and whoever has started the folder's Temporal server keeps other commands from it.
func openForOneCall(life context.Context, c *console.Console) mcp.Opener {
	return func(ctx context.Context) (*client.Client, func(), error) {
		if c.Server != "" {
			api, err := c.Client(nil, c.Project)
			return api, func() {}, err
		}
		// Agents start their tools in all sorts of folders.
		if err := appConfig(c).NeedData("answer from"); err != nil {
			return nil, nil, err
		}
		local, err := c.OpenLocal(ctx)
		if err != nil {
			return nil, nil, err
		}
		api, err := c.Client(local, c.Project)
		if err != nil {
			return nil, nil, errors.Join(err, local.Close(life))
		}
		return api, func() {
			if err := local.Close(life); err != nil {
				c.Warn(err.Error())
			}
		}, nil
	}
}
