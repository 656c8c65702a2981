//go:build unix

package agent

import (
	"os/exec"
	"syscall"
)

// endWithChildren makes cancelling end the command's whole process group, as an
// agent's command is often a wrapper.
func endWithChildren(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
