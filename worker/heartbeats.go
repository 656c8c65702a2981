package worker

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/temporal"
)

// heartbeats beats for each activity while it makes progress. The beats tell Temporal that
// the worker is alive, and their replies are how a cancellation arrives.
//
// An activity shows progress by recording a heartbeat of its own, whose details are then repeated.
// If they are a duration, its next step may take that much longer.
type heartbeats struct {
	interceptor.WorkerInterceptorBase
	every time.Duration
	// silence is how long an activity may show no progress before it is stopped.
	silence time.Duration
}

func (h *heartbeats) InterceptActivity(_ context.Context, next interceptor.ActivityInboundInterceptor) interceptor.ActivityInboundInterceptor {
	return &beating{ActivityInboundInterceptorBase: interceptor.ActivityInboundInterceptorBase{Next: next}, settings: h}
}

type beating struct {
	interceptor.ActivityInboundInterceptorBase
	settings *heartbeats
	progress progress
}

// progress is the latest heartbeat that an activity has recorded itself.
type progress struct {
	interceptor.ActivityOutboundInterceptorBase
	mu      sync.Mutex
	details []any
	due     time.Time // of the next
}

func (b *beating) Init(next interceptor.ActivityOutboundInterceptor) error {
	b.progress.Next, b.progress.due = next, time.Now()
	return b.Next.Init(&b.progress)
}

func (p *progress) RecordHeartbeat(ctx context.Context, details ...any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.details, p.due = details, time.Now(); len(details) == 1 {
		step, _ := details[0].(time.Duration)
		p.due = p.due.Add(step)
	}
	p.Next.RecordHeartbeat(ctx, details...)
}

// repeat beats, unless progress is overdue by more than some time.
func (p *progress) repeat(ctx context.Context, silence time.Duration) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Since(p.due) > silence {
		return false
	}
	p.Next.RecordHeartbeat(ctx, p.details...)
	return true
}

// ExecuteActivity cancels an activity that has stalled. One that ignores that too gets no
// more beats, so Temporal times it out.
func (b *beating) ExecuteActivity(ctx context.Context, in *interceptor.ExecuteActivityInput) (any, error) {
	stalled := temporal.NewNonRetryableApplicationError(fmt.Sprintf("the step %s made no progress for %s, so it was stopped: check what hangs",
		activity.GetInfo(ctx).ActivityType.Name, b.settings.silence), "Stalled", nil)
	running, stop := context.WithCancelCause(ctx)
	var beats sync.WaitGroup
	defer beats.Wait()
	defer stop(nil)
	ended := make(chan struct{})
	defer close(ended)
	beats.Go(func() {
		for ticks := time.Tick(b.settings.every); ; { // also once it is cancelled, while it cleans up
			select {
			case <-ended:
				return
			case <-ticks:
				if !b.progress.repeat(ctx, b.settings.silence) {
					stop(stalled)
					return
				}
			}
		}
	})
	result, err := b.Next.ExecuteActivity(running, in)
	if err != nil && errors.Is(context.Cause(running), stalled) {
		return nil, stalled
	}
	return result, err
}
