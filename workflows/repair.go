package workflows

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/inquest-ci/inquest/activities"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/repairs"
	"github.com/inquest-ci/inquest/starter"
)

// mostReproduced bounds a repair of a suite in which everything fails.
const mostReproduced = 20

// Repair finds a checkout's flaky tests and what makes each fail; and, if asked to,
// patches each and proves the patch. An error in the work on one test ends only that.
func Repair(ctx workflow.Context, in Input[starter.RepairRequest]) (starter.RepairResult, error) {
	req := in.Request
	r := &repair{problems: map[string]error{}}
	if err := work(ctx, activities.PrepareName, "Check the request, and make a disposable workspace", req, &r.bench); err != nil {
		return starter.RepairResult{}, plainly(ctx, "RepairFailed", err)
	}
	err := r.hunt(ctx)
	if err == nil && req.Fix {
		err = r.fixAll(ctx)
	}
	err = plainly(ctx, "RepairFailed", err)

	ctx, cancel := workflow.NewDisconnectedContext(ctx)
	defer cancel()
	return r.result, cmp.Or(err, work(ctx, activities.CleanUpName, "Remove the workspace", r.bench, nil))
}

type repair struct {
	bench  activities.Bench
	result starter.RepairResult
	// problems has the error, by test, that kept it from being reproduced.
	problems map[string]error
}

// plainly drops an activity's wrapping, so that the UI leads with what to do about an error.
func plainly(ctx workflow.Context, kind string, err error) error {
	if err == nil || ctx.Err() != nil {
		return err
	}
	return temporal.NewNonRetryableApplicationError(cause(err), kind, nil)
}

func (r *repair) hunt(ctx workflow.Context) error {
	var found activities.Detected
	if err := work(ctx, activities.DetectName, "Run the suite repeated, shuffled and under load", r.bench, &found); err != nil {
		return err
	}
	req, examined := r.bench.Request, found.Suspects[:min(mostReproduced, len(found.Suspects))]
	r.result = starter.RepairResult{
		Commit: req.Commit, Seed: req.Seed, Runner: found.Runner, Tests: found.Tests, Runs: found.Runs, Catches: found.Catches, EvidenceRun: found.EvidenceRun,
		Flaky: []starter.Flake{}, NotReproduced: []starter.Flake{}, Failing: []string{}, LeftOut: found.LeftOut,
		Unexamined: append([]string{}, found.Suspects[len(examined):]...),
	}
	for _, test := range examined {
		f, err := reproduce(ctx, activities.Suspect{Bench: r.bench, Test: test})
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			r.problems[test] = err
			f = starter.Flake{Test: test, Kind: starter.NotReproduced, Why: cutShort(err), Polluters: []string{}, Diagnoses: []starter.Diagnosis{}}
		}
		switch f.Kind {
		case starter.AlwaysFails:
			r.result.Failing = append(r.result.Failing, test)
		case starter.NotReproduced:
			r.result.NotReproduced = append(r.result.NotReproduced, f)
		default:
			r.result.Flaky = append(r.result.Flaky, f)
		}
	}
	if len(examined) > 0 && len(r.problems) == len(examined) && !req.Fix { // or it would end as if it had found nothing
		return r.problems[examined[0]]
	}
	r.result.Summary = r.findings()
	return nil
}

func (r *repair) findings() string {
	runs := fmt.Sprintf("%s of %s", flake.Plural(r.result.Runs, "run"), flake.Plural(r.result.Tests, "test"))
	reproduced := fmt.Sprintf("Reproduced %s, from %s.", flake.Plural(len(r.result.Flaky), "flaky test"), runs)
	switch {
	case len(r.problems) > 0:
		return fmt.Sprintf("%s An error kept %s from being examined.", reproduced, flake.Plural(len(r.problems), "test"))
	case len(r.result.Flaky) == 0:
		return fmt.Sprintf("No flake was reproduced from %s. They would show, 19 times in 20, a test that fails %s of runs or more.", runs, flake.Percent(r.result.Catches))
	default:
		return reproduced
	}
}

func cutShort(err error) string {
	if temporal.IsCanceledError(err) || temporal.IsTerminatedError(err) {
		return "The work on it was cancelled."
	}
	return "An error ended the work on it: " + cause(err) + "."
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
	return f, nil
}

// fixAll repairs each flake. A test that was asked for by name, or met an error, gets an answer even if it is none.
func (r *repair) fixAll(ctx workflow.Context) error {
	var tests []string
	asked := len(r.bench.Request.Tests) > 0
	for _, f := range slices.Concat(r.result.Flaky, r.result.NotReproduced) {
		if f.Kind != starter.NotReproduced || asked || r.problems[f.Test] != nil {
			tests = append(tests, f.Test)
		}
	}
	if asked {
		tests = append(tests, r.result.Failing...)
	}
	outcomes := map[repairs.Proof]int{}
	inChildren := workflow.GetVersion(ctx, "a child for each test", workflow.DefaultVersion, 1) == 1
	for i, test := range tests {
		s, ended, err := activities.Suspect{Bench: r.bench, Test: test}, starter.Repair{}, r.problems[test]
		if err == nil && inChildren {
			ended, err = fixInChild(ctx, s, i+1)
		} else if err == nil {
			ended, err = RepairTest(ctx, s)
		}
		if err != nil && ctx.Err() == nil {
			ended = giveUp(ctx, s, err)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		r.result.Repairs = append(r.result.Repairs, ended)
		outcomes[repairs.Proof(ended.Outcome)]++
	}
	if len(tests) > 0 {
		r.result.Summary += " Repairs: " + flake.Tally(repairs.Proofs(), outcomes) + "."
	}
	return nil
}

// RepairTestName is that of the child workflow which repairs one test.
const RepairTestName = "RepairTest"

func fixInChild(ctx workflow.Context, s activities.Suspect, number int) (r starter.Repair, err error) {
	ctx = workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{
		WorkflowID: fmt.Sprintf("%s-test-%d", workflow.GetInfo(ctx).WorkflowExecution.ID, number), StaticSummary: flake.Clip(s.Test, 180),
		WaitForCancellation: true, // tests that share a machine can fail one another
	})
	err = workflow.ExecuteChildWorkflow(ctx, RepairTestName, s).Get(ctx, &r)
	return r, err
}

// RepairTest tries patches until one is verified. Rules and models each have only so many.
func RepairTest(ctx workflow.Context, s activities.Suspect) (r starter.Repair, err error) {
	for at := (activities.PatchRef{Suspect: s, Number: 1}); ; at.Number++ {
		var patch activities.Proposed
		if err := work(ctx, activities.PatchName, "Make the next patch: by rules, or else by a model", at, &patch); err != nil {
			return r, err
		} else if patch.Source == "" {
			break
		}
		var checked activities.Checked
		if err := work(ctx, activities.VerifyName, "Prove that the patch fixes the flake and hides nothing", at, &checked); err != nil {
			return r, err
		} else if checked.Outcome == repairs.Verified || checked.Outcome == repairs.NotReproduced || s.OwnPatch {
			break
		}
	}
	if err := work(ctx, activities.DeliverName, "Record the outcome, and put a patch that works on a new branch", activities.Delivery{Suspect: s}, &r); err != nil {
		return r, err
	}
	if s.Request.PullRequest && r.Branch != "" && (s.Request.Issue == "" || r.Outcome == string(repairs.Verified)) {
		// The branch stands, whatever GitHub does.
		if err := execute(ctx, activities.PullRequestName, "Push the branch, and open a pull request", advisoryAttempts, &r.PullRequest, s); err != nil {
			r.PullRequestError = cause(err)
		}
	}
	return r, nil
}

// giveUp gives a test its answer even if that cannot be recorded.
func giveUp(ctx workflow.Context, s activities.Suspect, problem error) (r starter.Repair) {
	d := activities.Delivery{Suspect: s, Problem: cutShort(problem)}
	if execute(ctx, activities.DeliverName, "Record that an error has ended the repair", advisoryAttempts, &r, d) != nil {
		return starter.Repair{Test: s.Test, Outcome: string(repairs.CouldNotVerify), Why: d.Problem}
	}
	return r
}

// work runs an activity that takes as long as the tests do. The worker ends one that makes no progress.
func work(ctx workflow.Context, activity, summary string, input, result any) error {
	return executeWithin(ctx, 24*time.Hour, activity, summary, essentialAttempts, result, input)
}
