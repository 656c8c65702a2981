package worker

import (
	"context"
	"errors"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/temporal"

	"github.com/inquest-ci/inquest/internal/flake"
)

// faults reports each activity that panics, or that fails for no fault of its caller's.
type faults struct {
	interceptor.WorkerInterceptorBase
	report func(flake.Fault)
}

func (f *faults) InterceptActivity(_ context.Context, next interceptor.ActivityInboundInterceptor) interceptor.ActivityInboundInterceptor {
	return &activityFaults{interceptor.ActivityInboundInterceptorBase{Next: next}, f.report}
}

type activityFaults struct {
	interceptor.ActivityInboundInterceptorBase
	report func(flake.Fault)
}

func (f *activityFaults) ExecuteActivity(ctx context.Context, in *interceptor.ExecuteActivityInput) (any, error) {
	info := activity.GetInfo(ctx)
	fault := flake.Fault{Activity: info.ActivityType.Name}
	if info.WorkflowType != nil {
		fault.Workflow = info.WorkflowType.Name
	}
	defer func() {
		if fault.Cause = recover(); fault.Cause != nil {
			fault.Panicked = true
			f.report(fault)
			panic(fault.Cause) // for the SDK to fail the attempt with
		}
	}()
	result, err := f.Next.ExecuteActivity(ctx, in)
	if _, refused := errors.AsType[*temporal.ApplicationError](err); err != nil && !refused && ctx.Err() == nil {
		fault.Cause = err
		f.report(fault)
	}
	return result, err
}
