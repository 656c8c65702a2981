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
	"github.com/inquest-ci/inquest/internal/service"
	"github.com/inquest-ci/inquest/internal/service/launch"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/starter"
	"github.com/inquest-ci/inquest/workflows"
)

// Running is a worker that polls until it is stopped.
type Running struct {
	Stop func()
	// Searchable is false if the namespace lacks the optional search attributes.
	Searchable bool
	// Failed gets the error by which it has stopped itself.
	Failed <-chan error
}

// Start polls a task queue for investigations, rulings, writes and upkeep. It refuses to start unless the
// namespace has the search attributes that they need, or they can be added.
func Start(ctx context.Context, c client.Client, namespace, taskQueue string, s *service.Services) (*Running, error) {
	searchable, err := EnsureSearchAttributes(ctx, c, namespace)
	if err != nil {
		return nil, err
	}
	options, failed := options(6*time.Hour), make(chan error, 1)
	options.OnFatalError = func(err error) { failed <- fmt.Errorf("the worker has stopped: %w", err) }
	options.Interceptors = append(options.Interceptors, &faults{report: func(fault flake.Fault) { s.OnFault(fault) }}, &counts{metrics: s.Metrics})
	w := worker.New(c, taskQueue, options)

	stages := &activities.Investigation{Services: s, Searchable: searchable}
	registerWorkflow(w, starter.InvestigateWorkflow, workflows.Investigate)
	register(w, investigation.StageCollect, stages.Collect)
	register(w, investigation.StageVerdict, stages.Verdict)
	register(w, investigation.StageResearch, stages.Advise(investigation.StageResearch, s.Advice.Research))
	register(w, investigation.StageBrowse, stages.Advise(investigation.StageBrowse, s.Advice.Browse))
	register(w, investigation.StageHypothesize, stages.Advise(investigation.StageHypothesize, s.Advice.Hypothesize))
	register(w, investigation.StagePrioritize, stages.Advise(investigation.StagePrioritize, s.Advice.Prioritize))
	register(w, investigation.StageBrief, stages.Advise(investigation.StageBrief, s.Advice.Brief))
	register(w, activities.RecordName, stages.Record)

	registerWorkflow(w, starter.RuleWorkflow, workflows.Rule)
	register(w, activities.RuleName, stages.Rule)

	registerWorkflow(w, launch.UpkeepWorkflow, workflows.Upkeep)
	for _, job := range []string{launch.SyncQuarantine, launch.ApplyRetention, launch.ExportVerdicts, launch.SendReviews} {
		register(w, job, activities.Upkeep{Service: &s.Upkeep}.Do)
	}

	registerWorkflow(w, launch.WriteWorkflow, workflows.Write)
	register(w, activities.WriteName, (&activities.Outbound{Services: s}).Write)

	if err := w.Start(); err != nil {
		return nil, fmt.Errorf("start the worker: %w", err)
	}
	return &Running{w.Stop, searchable, failed}, nil
}

// options stop an activity that shows no progress for some time.
func options(silence time.Duration) worker.Options {
	return worker.Options{
		MaxHeartbeatThrottleInterval: time.Second, // how soon a cancellation is noticed
		WorkerStopTimeout:            5 * time.Second,
		Interceptors:                 []interceptor.WorkerInterceptor{&heartbeats{every: time.Second, silence: silence}, &steps{}},
	}
}

// registerWorkflow and register give names that histories hold, so that Go's own can change.
func registerWorkflow(w worker.Worker, name string, fn any) {
	w.RegisterWorkflowWithOptions(fn, workflow.RegisterOptions{Name: name})
}

func register[Name ~string](w worker.Worker, name Name, fn any) {
	w.RegisterActivityWithOptions(fn, activity.RegisterOptions{Name: string(name)})
}
