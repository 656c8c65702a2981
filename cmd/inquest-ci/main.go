// Inquest-ci is ingest and gate alone, for CI jobs that have a server: small, with
// no database or Temporal inside.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/inquest-ci/inquest/internal/ui/cli/ci"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(ci.Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr, os.Getenv))
}
