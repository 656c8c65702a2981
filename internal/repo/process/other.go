//go:build !unix

package process

import "os/exec"

// There are no process groups here, so only the command itself ends.

func isolate(*exec.Cmd) {}

func kill(cmd *exec.Cmd) error { return cmd.Process.Kill() }
