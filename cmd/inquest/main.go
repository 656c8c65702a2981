// Inquest tells whether a failed CI test is real or flaky, and shows the evidence.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/inquest-ci/inquest/internal/ui/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(cli.Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr, os.Getenv))
}
