package worker

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/worker"
)

func TestAnActivityIsStoppedOnlyOnceItsProgressIsOverdue(t *testing.T) {
	const silence = 200 * time.Millisecond
	for expected, want := range map[time.Duration]string{0: "made no progress", time.Hour: "<nil>"} {
		step := func(ctx context.Context) error {
			activity.RecordHeartbeat(ctx, expected)
			var ends <-chan time.Time // a step that hangs never does
			if expected > 0 {
				ends = time.After(3 * silence)
			}
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-ends:
				return nil
			}
		}
		env := new(testsuite.WorkflowTestSuite).NewTestActivityEnvironment()
		env.SetWorkerOptions(worker.Options{Interceptors: []interceptor.WorkerInterceptor{&heartbeats{every: time.Millisecond, silence: silence}}})
		env.RegisterActivity(step)
		if _, err := env.ExecuteActivity(step); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("with a step of %s, got %v", expected, err)
		}
	}
}
