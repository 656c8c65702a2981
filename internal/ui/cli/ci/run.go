package ci

import (
	"context"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/inquest-ci/inquest/internal/ui/cli/console"
)

// Run runs one command of inquest-ci and returns its exit code.
func Run(ctx context.Context, args []string, in io.Reader, out, errOut io.Writer, getenv func(string) string) int {
	c := &console.Console{In: in, Out: out, Err: errOut, Getenv: getenv}
	return c.Run(ctx, Root(c), args)
}

// Root returns inquest-ci's tree of commands.
func Root(c *console.Console) *cobra.Command {
	root := &cobra.Command{
		Use:     "inquest-ci",
		Short:   "Send a CI job's test reports to an Inquest server, and pass the job unless a failure is real",
		Example: "  INQUEST_SERVER=https://inquest.example inquest-ci gate junit.xml -- pytest --junitxml=junit.xml",
	}
	for _, cmd := range []*cobra.Command{Ingest(c), Gate(c)} {
		cmd.Example = strings.ReplaceAll(cmd.Example, " inquest ", " inquest-ci ")
		root.AddCommand(cmd)
	}
	c.Bind(root)
	return root
}
