package workflows

import (
	"cmp"
	"fmt"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/inquest-ci/inquest/activities"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/starter"
)

// mostReproduced bounds a repair of a suite in which everything fails.
const mostReproduced = 20

// Repair finds a checkout's flaky tests, and what makes each fail.
func Repair(ctx workflow.Context, req starter.RepairRequest) (starter.RepairResult, error) {
	var bench activities.Bench
	if err := work(ctx, activities.PrepareName, "Make a disposable workspace", req, &bench); err != nil {
		return starter.RepairResult{}, err
	}
	result, err := hunt(ctx, bench)
	if err != nil && ctx.Err() == nil { // without the activity's wrapping, the UI leads with what to do about it
		err = temporal.NewNonRetryableApplicationError(cause(err), "RepairFailed", nil)
	}

	ctx, cancel := workflow.NewDisconnectedContext(ctx)
	defer cancel()
	return result, cmp.Or(err, work(ctx, activities.CleanUpName, "Remove the workspace", bench, nil))
}

func hunt(ctx workflow.Context, bench activities.Bench) (starter.RepairResult, error) {
	var found activities.Detected
	if err := work(ctx, activities.DetectName, "Run the suite repeated, shuffled and under load", bench, &found); err != nil {
		return starter.RepairResult{}, err
	}
	examined := min(mostReproduced, len(found.Suspects))
	result := starter.RepairResult{
		Commit: bench.Request.Commit, Seed: bench.Request.Seed, Runner: found.Runner, Tests: found.Tests, Runs: found.Runs, Catches: found.Catches, EvidenceRun: found.EvidenceRun,
		Flaky: []starter.Flake{}, NotReproduced: []starter.Flake{}, Failing: []string{}, LeftOut: found.LeftOut,
		Unexamined: append([]string{}, found.Suspects[examined:]...),
	}
	for _, test := range found.Suspects[:examined] {
		var f starter.Flake
		if err := work(ctx, activities.ReproduceName, "Find what makes one test fail, and where in the source", activities.Suspect{Bench: bench, Test: test}, &f); err != nil {
			return starter.RepairResult{}, err
		}
		switch f.Kind {
		case starter.AlwaysFails:
			result.Failing = append(result.Failing, test)
		case starter.NotReproduced:
			result.NotReproduced = append(result.NotReproduced, f)
		default:
			result.Flaky = append(result.Flaky, f)
		}
	}

	runs := fmt.Sprintf("%s of %s", flake.Plural(result.Runs, "run"), flake.Plural(result.Tests, "test"))
	if result.Summary = fmt.Sprintf("Reproduced %s, from %s.", flake.Plural(len(result.Flaky), "flaky test"), runs); len(result.Flaky) == 0 {
		result.Summary = fmt.Sprintf("No flake was reproduced from %s. They would show, 19 times in 20, a test that fails %s of runs or more.", runs, flake.Percent(result.Catches))
	}
	return result, nil
}

// work runs an activity that takes as long as the tests do. Its heartbeat is what bounds it.
func work(ctx workflow.Context, activity, summary string, input, result any) error {
	return executeWithin(ctx, 24*time.Hour, activity, summary, essentialAttempts, input, result)
}
