// Package process runs other programs: without Inquest's keys, and so that nothing that
// they start outlives them.
package process

import (
	"errors"
	"os/exec"
	"time"
)

// RunGroup runs a command made with a context. When the command or its context ends,
// its whole process group does.
func RunGroup(cmd *exec.Cmd) error {
	isolate(cmd)
	cmd.Cancel, cmd.WaitDelay = func() error { return kill(cmd) }, time.Second
	err := cmd.Run()
	if cmd.Process != nil {
		_ = kill(cmd) // usually nothing is left
	}
	if errors.Is(err, exec.ErrWaitDelay) { // it succeeded, and a child held its output open
		return nil
	}
	return err
}

// Output keeps the start of what a command prints.
type Output struct {
	Limit int
	Bytes []byte
}

func (o *Output) Write(data []byte) (int, error) {
	o.Bytes = append(o.Bytes, data[:min(len(data), o.Limit-len(o.Bytes))]...)
	return len(data), nil
}
