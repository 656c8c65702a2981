package worker

import (
	"context"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/interceptor"

	"github.com/inquest-ci/inquest/internal/service/metrics"
)

// counts adds each try of an activity to the metrics.
type counts struct {
	interceptor.WorkerInterceptorBase
	metrics *metrics.Metrics
}

func (c *counts) InterceptActivity(_ context.Context, next interceptor.ActivityInboundInterceptor) interceptor.ActivityInboundInterceptor {
	return &activityCounts{interceptor.ActivityInboundInterceptorBase{Next: next}, c.metrics}
}

type activityCounts struct {
	interceptor.ActivityInboundInterceptorBase
	metrics *metrics.Metrics
}

func (c *activityCounts) ExecuteActivity(ctx context.Context, in *interceptor.ExecuteActivityInput) (any, error) {
	began, failed := time.Now(), true // as it stays after a panic
	defer func() { c.metrics.CountActivity(activity.GetInfo(ctx).ActivityType.Name, failed, time.Since(began)) }()
	result, err := c.Next.ExecuteActivity(ctx, in)
	failed = err != nil
	return result, err
}
