// Package worker registers Inquest's workflows and activities on a task queue.
// It exports only what Inquest's own wiring needs, and is no API for other programs.
package worker

import (
	"context"
	"fmt"
	"time"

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

// Running is a worker that polls until it is stopped.
type Running struct {
	Stop func()
	// Failed gets the error by which it has stopped itself.
	Failed <-chan error
}

// Start polls a task queue for investigations, writes and upkeep. It refuses to start unless the
// namespace has the search attributes, or they can be added.
func Start(ctx context.Context, c client.Client, namespace, taskQueue string, service *triage.Service) (*Running, error) {
	if err := EnsureSearchAttributes(ctx, c, namespace); err != nil {
		return nil, err
	}
	options, failed := options(), make(chan error, 1)
	options.OnFatalError = func(err error) { failed <- fmt.Errorf("the worker has stopped: %w", err) }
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

	w.RegisterWorkflowWithOptions(workflows.Upkeep, workflow.RegisterOptions{Name: starter.UpkeepWorkflow})
	upkeep := &activities.Upkeep{Triage: service}
	register(starter.SyncQuarantine, upkeep.SyncQuarantine)
	register(starter.ApplyRetention, upkeep.ApplyRetention)
	register(starter.ExportVerdicts, upkeep.ExportVerdicts)

	w.RegisterWorkflowWithOptions(workflows.Act, workflow.RegisterOptions{Name: starter.ActWorkflow})
	register(activities.WriteName, (&activities.Act{Triage: service}).Write)

	if err := w.Start(); err != nil {
		return nil, fmt.Errorf("start the worker: %w", err)
	}
	return &Running{w.Stop, failed}, nil
}

func options() worker.Options {
	return worker.Options{
		MaxHeartbeatThrottleInterval: time.Second, // how soon a cancellation is noticed
		WorkerStopTimeout:            5 * time.Second,
	}
}
