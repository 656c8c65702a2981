package worker

import (
	"time"

	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/workflow"

	"github.com/inquest-ci/inquest/starter"
)

// steps has each workflow say what it is doing, by the summaries of its activities and
// timers: in answer to a query, and in the Temporal UI's details.
type steps struct {
	interceptor.WorkerInterceptorBase
}

func (*steps) InterceptWorkflow(_ workflow.Context, next interceptor.WorkflowInboundInterceptor) interceptor.WorkflowInboundInterceptor {
	return &queried{WorkflowInboundInterceptorBase: interceptor.WorkflowInboundInterceptorBase{Next: next}}
}

type queried struct {
	interceptor.WorkflowInboundInterceptorBase
	noted notedSteps
}

func (q *queried) Init(next interceptor.WorkflowOutboundInterceptor) error {
	q.noted.Next = next
	return q.Next.Init(&q.noted)
}

func (q *queried) ExecuteWorkflow(ctx workflow.Context, in *interceptor.ExecuteWorkflowInput) (any, error) {
	if err := workflow.SetQueryHandler(ctx, starter.ProgressQuery, func() (starter.Progress, error) { return q.noted.progress, nil }); err != nil {
		return nil, err
	}
	result, err := q.Next.ExecuteWorkflow(ctx, in)
	q.noted.begin(ctx, "Nothing: it has ended")
	return result, err
}

type notedSteps struct {
	interceptor.WorkflowOutboundInterceptorBase
	progress starter.Progress
}

func (n *notedSteps) begin(ctx workflow.Context, step string) {
	const kept = 10
	p := &n.progress
	if p.Doing != "" {
		p.Steps, p.Done = p.Steps+1, append(p.Done[max(0, len(p.Done)-kept+1):], p.Doing)
	}
	p.Doing, p.Since = step, workflow.Now(ctx).UTC()
	workflow.SetCurrentDetails(ctx, step)
}

func (n *notedSteps) ExecuteActivity(ctx workflow.Context, name string, args ...any) workflow.Future {
	n.begin(ctx, workflow.GetActivityOptions(ctx).Summary)
	return n.Next.ExecuteActivity(ctx, name, args...)
}

func (n *notedSteps) NewTimerWithOptions(ctx workflow.Context, d time.Duration, options workflow.TimerOptions) workflow.Future {
	n.begin(ctx, options.Summary)
	return n.Next.NewTimerWithOptions(ctx, d, options)
}
