//go:build !unix

package agent

import "os/exec"

// endWithChildren has no process groups to use here, so only the command itself ends.
func endWithChildren(*exec.Cmd) {}
