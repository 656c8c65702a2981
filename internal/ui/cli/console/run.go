package console

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
)

// The exit codes other than 0.
const (
	ExitNo     = 1 // the answer is no
	ExitFailed = 2 // bad usage or input, or the job could not be done
)

// Exit is the error by which a command that has said all it has to sets its exit code.
type Exit int

func (e Exit) Error() string { return fmt.Sprintf("exit code %d", int(e)) }

// Run runs a root command that has been bound, and returns the exit code.
func (c *Console) Run(ctx context.Context, root *cobra.Command, args []string) int {
	root.SilenceUsage, root.SilenceErrors = true, true
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w (see `%s --help`)", err, cmd.CommandPath())
	})
	root.SetArgs(args)
	if len(args) > 0 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) { // it visits every flag, which other commands need not wait for
		offerPaths(root)
	}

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
