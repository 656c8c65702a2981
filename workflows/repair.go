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

// Repair finds a checkout's flaky tests and what makes each fail; and, if asked to,
// patches each and proves the patch.
func Repair(ctx workflow.Context, req starter.RepairRequest) (starter.RepairResult, error) {
	var bench activities.Bench
	if err := work(ctx, activities.PrepareName, "Check the request, and make a disposable workspace", req, &bench); err != nil {
		return starter.RepairResult{}, plainly(ctx, err)
	}
	result, err := hunt(ctx, bench)
	if err == nil && req.Fix {
		err = fixAll(ctx, bench, &result)
	}
	err = plainly(ctx, err)

	ctx, cancel := workflow.NewDisconnectedContext(ctx)
	defer cancel()
	return result, cmp.Or(err, work(ctx, activities.CleanUpName, "Remove the workspace", bench, nil))
}

// plainly drops an activity's wrapping, so that the UI leads with what to do about an error.
func plainly(ctx workflow.Context, err error) error {
	if err == nil || ctx.Err() != nil {
		return err
	}
	return temporal.NewNonRetryableApplicationError(cause(err), "RepairFailed", nil)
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
		f, err := reproduce(ctx, activities.Suspect{Bench: bench, Test: test})
		if err != nil {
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

func reproduce(ctx workflow.Context, s activities.Suspect) (f starter.Flake, err error) {
	err = work(ctx, activities.ReproduceName, "Find what makes one test fail, and where in the source", s, &f)
	if err != nil || !s.Model || f.Kind == starter.AlwaysFails || f.Kind == starter.NotReproduced {
		return f, err
	}
	// A model only advises, so the rules' diagnoses stand if this fails.
	var diagnosed activities.Diagnosed
	if work(ctx, activities.DiagnoseName, "Ask a model for the cause, and check the lines that it cites", s, &diagnosed) == nil {
		f.Diagnoses = diagnosed.Diagnoses
	}
	return f, ctx.Err()
}

// fixAll repairs each flake. A test that was asked for by name gets an answer even if it is none.
func fixAll(ctx workflow.Context, bench activities.Bench, result *starter.RepairResult) error {
	var tests []string
	for _, f := range result.Flaky {
		tests = append(tests, f.Test)
	}
	if len(bench.Request.Tests) > 0 {
		for _, f := range result.NotReproduced {
			tests = append(tests, f.Test)
		}
		tests = append(tests, result.Failing...)
	}
	outcomes := map[flake.Proof]int{}
	for _, test := range tests {
		r, err := fix(ctx, activities.Suspect{Bench: bench, Test: test})
		if err != nil {
			return err
		}
		result.Repairs = append(result.Repairs, r)
		outcomes[flake.Proof(r.Outcome)]++
	}
	if len(tests) > 0 {
		result.Summary += " Repairs: " + flake.Tally(flake.Proofs(), outcomes) + "."
	}
	return nil
}

// fix tries patches until one is verified. Rules and models each have only so many.
func fix(ctx workflow.Context, s activities.Suspect) (r starter.Repair, err error) {
	for attempt := (activities.Attempt{Suspect: s, Number: 1}); ; attempt.Number++ {
		var patch activities.Proposed
		if err := work(ctx, activities.PatchName, "Make the next patch: by rules, or else by a model", attempt, &patch); err != nil {
			return r, err
		} else if patch.Source == "" {
			break
		}
		var checked activities.Checked
		if err := work(ctx, activities.VerifyName, "Prove that the patch fixes the flake and hides nothing", attempt, &checked); err != nil {
			return r, err
		} else if checked.Outcome == flake.Verified || checked.Outcome == flake.NotReproduced || s.OwnPatch {
			break
		}
	}
	if err := work(ctx, activities.DeliverName, "Record the outcome, and put a patch that works on a new branch", s, &r); err != nil {
		return r, err
	}
	if s.Request.PullRequest && r.Branch != "" && (s.Request.Issue == "" || r.Outcome == string(flake.Verified)) {
		// The branch stands, whatever GitHub does.
		if err := execute(ctx, activities.PullRequestName, "Push the branch, and open a pull request", advisoryAttempts, s, &r.PullRequest); err != nil {
			r.PullRequestError = cause(err)
		}
	}
	return r, ctx.Err()
}

// work runs an activity that takes as long as the tests do. Its heartbeat is what bounds it.
func work(ctx workflow.Context, activity, summary string, input, result any) error {
	return executeWithin(ctx, 24*time.Hour, activity, summary, essentialAttempts, input, result)
}
