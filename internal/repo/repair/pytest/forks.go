package pytest

import (
	"bufio"
	"context"
	"io"
	"runtime"

	"github.com/inquest-ci/inquest/internal/repo/process"
)

// mostForkers bounds the memory that they hold, about 30 MB each. It covers the seeds
// of a measurement of the usual length.
const mostForkers = 20

// mostLoading bounds those that start together, since a short hunt has no use for many.
const mostLoading = 4

// forker is a Python that has loaded pytest, which is most of a short run, and that
// forks for each. A fork cannot change how strings hash, so each seed has its own.
type forker struct {
	requests io.WriteCloser
	replies  *bufio.Scanner
	ended    chan struct{}
	// kill is for one that is still loading. Later it would miss the fork, which has a process group of its own.
	kill func()
}

// fork runs the plan in a fork if it can. If not, the plan has not been run.
func (r *Runner) fork(ctx context.Context, seed int64) bool {
	// Elsewhere, system libraries do not survive a fork.
	if r.forkers[seed] == nil && runtime.GOOS == "linux" && !r.unforkable {
		r.startForkers(ctx, seed)
	}
	f := r.forkers[seed]
	if f == nil {
		return ctx.Err() != nil
	}
	_, _ = f.requests.Write([]byte{'\n'}) // if it has ended, so have its replies
	if f.await(ctx, "inquest: done", func() { _ = f.requests.Close() }) {
		return true
	}
	r.drop(ctx, seed)
	return ctx.Err() != nil
}

// startForkers starts a seed's. Where seeds are being taken in turn, the other processors
// load the next ones' meanwhile. It waits for all, so that no test has to compete with them.
func (r *Runner) startForkers(ctx context.Context, first int64) {
	batch := 1
	if r.forkers[first-1] != nil {
		batch = min(runtime.GOMAXPROCS(0), mostLoading)
	}
	var loading []int64
	for seed := first; len(loading) < batch && len(r.forkers) < mostForkers && r.forkers[seed] == nil; seed++ {
		r.forkers[seed], loading = r.startForker(ctx, seed), append(loading, seed)
	}
	for _, seed := range loading {
		if f := r.forkers[seed]; !f.await(ctx, "inquest: ready", f.kill) {
			r.drop(ctx, seed)
		}
	}
}

func (r *Runner) startForker(ctx context.Context, seed int64) *forker {
	ctx, kill := context.WithCancel(context.WithoutCancel(ctx))
	cmd := process.Command(ctx, r.dir, r.env(seed), r.python, r.script("drive.py"), r.workspace.Path(planFile), r.workspace.Path(outputFile))
	requests, _ := cmd.StdinPipe() // without it, the command ends at once
	replies, out := io.Pipe()
	f := &forker{requests: requests, replies: bufio.NewScanner(replies), ended: make(chan struct{}), kill: kill}
	cmd.Stdout = out
	go func() {
		defer close(f.ended)
		defer kill()
		_ = out.CloseWithError(process.RunGroup(cmd))
	}()
	return f
}

// await reports whether a reply comes before ctx ends. If that is first, it calls stop.
func (f *forker) await(ctx context.Context, reply string, stop func()) bool {
	inTime, came := context.AfterFunc(ctx, stop), false
	for !came && f.replies.Scan() {
		came = f.replies.Text() == reply
	}
	return inTime() && came
}

// drop ends a forker that has failed. Unless it only ran out of time, so would any other.
func (r *Runner) drop(ctx context.Context, seed int64) {
	r.forkers[seed].close()
	delete(r.forkers, seed)
	r.unforkable = ctx.Err() == nil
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
