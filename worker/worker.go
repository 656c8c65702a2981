// Package worker registers Inquest's workflows and activities on a task queue.
// It exports only what Inquest's own wiring needs, and is no API for other programs.
package worker

import (
	"context"
	"fmt"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/operatorservice/v1"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/inquest-ci/inquest/activities"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/triage"
	"github.com/inquest-ci/inquest/starter"
	"github.com/inquest-ci/inquest/workflows"
)

// Start polls a task queue until stop is called. It refuses to start unless the
// namespace has the search attributes, or they can be added.
func Start(ctx context.Context, c client.Client, namespace, taskQueue string, service *triage.Service) (stop func(), err error) {
	if err := ensureSearchAttributes(ctx, c.OperatorService(), namespace); err != nil {
		return nil, err
	}
	options := options()
	options.Interceptors = []interceptor.WorkerInterceptor{&faults{report: service.Fault}}
	w := worker.New(c, taskQueue, options)
	w.RegisterWorkflowWithOptions(workflows.Investigate, workflow.RegisterOptions{Name: starter.InvestigateWorkflow})

	a := &activities.Investigation{Triage: service}
	register := func(name flake.StageName, fn any) {
		w.RegisterActivityWithOptions(fn, activity.RegisterOptions{Name: string(name)})
	}
	register(flake.StageCollect, a.Collect)
	register(flake.StageVerdict, a.Verdict)
	register(flake.StageResearch, a.Research)
	register(flake.StageBrowse, a.Browse)
	register(flake.StageHypothesize, a.Hypothesize)
	register(flake.StagePrioritize, a.Prioritize)
	register(flake.StageBrief, a.Brief)
	register(activities.RecordName, a.Record)

	if err := w.Start(); err != nil {
		return nil, fmt.Errorf("start the worker: %w", err)
	}
	return w.Stop, nil
}

func options() worker.Options {
	return worker.Options{
		MaxHeartbeatThrottleInterval: time.Second, // how soon a cancellation is noticed
		WorkerStopTimeout:            5 * time.Second,
	}
}

func ensureSearchAttributes(ctx context.Context, operator operatorservice.OperatorServiceClient, namespace string) error {
	existing, err := operator.ListSearchAttributes(ctx, &operatorservice.ListSearchAttributesRequest{Namespace: namespace})
	if err != nil {
		return fmt.Errorf("list the search attributes of namespace %s: %w", namespace, err)
	}
	missing := map[string]enumspb.IndexedValueType{}
	for _, key := range workflows.SearchAttributes() {
		switch kind, ok := existing.GetCustomAttributes()[key.GetName()]; {
		case !ok:
			missing[key.GetName()] = key.GetValueType()
		case kind != key.GetValueType():
			return fmt.Errorf("the search attribute %s is a %s, and workflows would stall unless it is a %s: remove it from namespace %s", key.GetName(), kind, key.GetValueType(), namespace)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	if _, err := operator.AddSearchAttributes(ctx, &operatorservice.AddSearchAttributesRequest{Namespace: namespace, SearchAttributes: missing}); err != nil {
		return fmt.Errorf("namespace %s lacks the search attributes %v, without which workflows stall; have an operator add them: %w", namespace, missing, err)
	}
	return nil
}
