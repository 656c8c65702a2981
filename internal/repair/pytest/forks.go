package pytest

import (
	"bufio"
	"context"
	"io"
	"os/exec"
	"runtime"

	"github.com/inquest-ci/inquest/internal/procgroup"
	"github.com/inquest-ci/inquest/internal/repair"
)

// mostForkers bounds the memory that they hold, about 30 MB each. It covers the seeds
// of a measurement of the usual length.
const mostForkers = 20

// forker is a Python that has loaded pytest, which is most of a short run, and that
// forks for each. A fork cannot change how strings hash, so each seed has its own.
type forker struct {
	requests io.WriteCloser
	replies  *bufio.Scanner
	ended    chan struct{}
}

// fork runs the plan in a fork if it can. If not, the plan has not been run.
func (r *Runner) fork(ctx context.Context, seed int64) bool {
	f := r.forkers[seed]
	if f == nil {
		// Elsewhere, system libraries do not survive a fork.
		if runtime.GOOS != "linux" || r.unforkable || len(r.forkers) == mostForkers {
			return false
		}
		f = startForker(repair.Command(context.WithoutCancel(ctx), r.dir, r.env(seed), r.python, r.script("drive.py"), r.workspace.Path(planFile), r.workspace.Path(outputFile)))
		r.forkers[seed] = f
	}
	stop := context.AfterFunc(ctx, func() { _ = f.requests.Close() })
	_, _ = f.requests.Write([]byte{'\n'}) // if it has ended, so have its replies
	done := false
	for !done && f.replies.Scan() {
		done = f.replies.Text() == "inquest: done"
	}
	if !stop() || !done {
		f.close()
		delete(r.forkers, seed)
		r.unforkable = ctx.Err() == nil
	}
	return done || ctx.Err() != nil
}

func startForker(cmd *exec.Cmd) *forker {
	requests, _ := cmd.StdinPipe() // without it, the command ends at once
	replies, out := io.Pipe()
	f := &forker{requests: requests, replies: bufio.NewScanner(replies), ended: make(chan struct{})}
	cmd.Stdout = out
	go func() {
		defer close(f.ended)
		_ = out.CloseWithError(procgroup.Run(cmd))
	}()
	return f
}

func (f *forker) close() {
	_ = f.requests.Close()
	for f.replies.Scan() {
	}
	<-f.ended
}

// Close ends the forkers.
func (r *Runner) Close() {
	for seed, f := range r.forkers {
		f.close()
		delete(r.forkers, seed)
	}
}
