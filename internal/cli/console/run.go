package console

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
)

// Run gives a program's root command the global flags, runs it, and returns the exit code.
func (c *Console) Run(ctx context.Context, root *cobra.Command, args []string) int {
	c.bind(root)
	root.SilenceUsage, root.SilenceErrors = true, true
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w (see `%s --help`)", err, cmd.CommandPath())
	})
	root.SetArgs(args)
	root.SetOut(c.Out)
	root.SetErr(c.Err)

	err := root.ExecuteContext(ctx)
	switch code, chosen := errors.AsType[Exit](err); {
	case err == nil:
		return 0
	case chosen:
		return int(code)
	case ctx.Err() != nil:
		c.Notice("inquest: interrupted. Nothing is left half stored, and the same command will carry on.")
	default:
		c.Notice("inquest: " + strings.TrimSpace(err.Error()))
	}
	return ExitFailed
}

// Version is the program's, or "devel" if it was built from no tag or commit.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version
	}
	return "devel"
}
