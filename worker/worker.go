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

	stages := &activities.Investigation{Triage: service}
	registerWorkflow(w, starter.InvestigateWorkflow, workflows.Investigate)
	register(w, flake.StageCollect, stages.Collect)
	register(w, flake.StageVerdict, stages.Verdict)
	register(w, flake.StageResearch, stages.Research)
	register(w, flake.StageBrowse, stages.Browse)
	register(w, flake.StageHypothesize, stages.Hypothesize)
	register(w, flake.StagePrioritize, stages.Prioritize)
	register(w, flake.StageBrief, stages.Brief)
	register(w, activities.RecordName, stages.Record)

	upkeep := &activities.Upkeep{Triage: service}
	registerWorkflow(w, flake.UpkeepWorkflow, workflows.Upkeep)
	register(w, flake.SyncQuarantine, upkeep.SyncQuarantine)
	register(w, flake.ApplyRetention, upkeep.ApplyRetention)
	register(w, flake.ExportVerdicts, upkeep.ExportVerdicts)

	registerWorkflow(w, flake.ActWorkflow, workflows.Act)
	register(w, activities.WriteName, (&activities.Act{Triage: service}).Write)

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

// registerWorkflow and register give names that histories hold, so that Go's own can change.
func registerWorkflow(w worker.Worker, name string, fn any) {
	w.RegisterWorkflowWithOptions(fn, workflow.RegisterOptions{Name: name})
}

func register[Name ~string](w worker.Worker, name Name, fn any) {
	w.RegisterActivityWithOptions(fn, activity.RegisterOptions{Name: string(name)})
}
