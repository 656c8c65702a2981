package workflows_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/workflow"

	"github.com/inquest-ci/inquest/activities"
	"github.com/inquest-ci/inquest/internal/wire/repairs"
	"github.com/inquest-ci/inquest/starter"
	"github.com/inquest-ci/inquest/workflows"
)

// repair runs the workflow on suspects that are named after their kinds, or after the
// activities that fail for them.
func repair(req starter.RepairRequest, suspects string) (result starter.RepairResult, cleaned bool, err error) {
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(quiet)
	env := suite.NewTestWorkflowEnvironment()
	failure := func(test, name string) error {
		if slices.Contains(strings.Split(test, "+"), name) {
			return temporal.NewNonRetryableApplicationError(name+" broke", "Permanent", nil)
		}
		return nil
	}
	for name, fn := range map[string]any{
		activities.PrepareName: func(_ context.Context, req starter.RepairRequest) (activities.Bench, error) {
			return activities.Bench{Request: req}, nil
		},
		activities.DetectName: func(context.Context, activities.Bench) (activities.Detected, error) {
			return activities.Detected{Suspects: strings.Fields(suspects)}, failure(suspects, activities.DetectName)
		},
		activities.ReproduceName: func(_ context.Context, s activities.Suspect) (starter.Flake, error) {
			return starter.Flake{Test: s.Test, Kind: s.Test}, failure(s.Test, activities.ReproduceName)
		},
		activities.PatchName: func(_ context.Context, at activities.PatchRef) (activities.Proposed, error) {
			return activities.Proposed{Source: starter.ByRules}, failure(at.Test, activities.PatchName)
		},
		activities.VerifyName: func(_ context.Context, at activities.PatchRef) (activities.Checked, error) {
			return activities.Checked{Outcome: repairs.Verified}, failure(at.Test, activities.VerifyName)
		},
		activities.DeliverName: func(_ context.Context, d activities.Delivery) (starter.Repair, error) {
			r := starter.Repair{ID: "rep-1", Test: d.Test, Outcome: string(repairs.Verified), Why: d.Problem}
			if d.Problem != "" {
				r.Outcome = string(repairs.CouldNotVerify)
			}
			return r, failure(d.Test, activities.DeliverName)
		},
		activities.CleanUpName: func(context.Context, activities.Bench) error { cleaned = true; return nil },
	} {
		env.RegisterActivityWithOptions(fn, activity.RegisterOptions{Name: name})
	}
	env.RegisterWorkflowWithOptions(workflows.Repair, workflow.RegisterOptions{Name: starter.RepairWorkflow})
	env.RegisterWorkflowWithOptions(workflows.RepairTest, workflow.RegisterOptions{Name: workflows.RepairTestName})
	env.SetOnChildWorkflowStartedListener(func(info *workflow.Info, _ workflow.Context, _ converter.EncodedValues) {
		if strings.HasPrefix(suspects, "cancelled") && strings.HasSuffix(info.WorkflowExecution.ID, "-test-1") {
			env.CancelWorkflowByID(info.WorkflowExecution.ID, info.WorkflowExecution.RunID)
		}
	})
	env.ExecuteWorkflow(starter.RepairWorkflow, req)
	err = env.GetWorkflowResult(&result)
	return result, cleaned, err
}

func TestARepairSortsItsSuspectsAndExaminesOnlySoMany(t *testing.T) {
	r, cleaned, err := repair(starter.RepairRequest{}, "always_fails not_reproduced"+strings.Repeat(" victim", 21))
	if got := fmt.Sprint(len(r.Failing), len(r.NotReproduced), len(r.Flaky), len(r.Unexamined), cleaned, err); got != "1 1 18 3 true <nil>" {
		t.Errorf("got %s", got)
	}
}

func TestAHuntThatCanExamineNothingFailsAndCleansUp(t *testing.T) {
	for _, failing := range []string{activities.DetectName, activities.ReproduceName} {
		if _, cleaned, err := repair(starter.RepairRequest{}, failing); !cleaned || !strings.Contains(fmt.Sprint(err), failing+" broke") {
			t.Errorf("%s: got %v, cleaned %t", failing, err, cleaned)
		}
	}
}

func TestAHuntGoesOnPastATestThatItCannotExamine(t *testing.T) {
	r, _, err := repair(starter.RepairRequest{}, "reproduce victim")
	if err != nil || len(r.Flaky) != 1 || len(r.NotReproduced) != 1 || !strings.Contains(r.NotReproduced[0].Why, "reproduce broke") || !strings.Contains(r.Summary, "An error kept 1 test") {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestAnErrorEndsTheRepairOfOnlyOneTest(t *testing.T) {
	r, cleaned, err := repair(starter.RepairRequest{Fix: true}, "reproduce patch verify deliver patch+deliver victim")
	var got []string
	for _, each := range r.Repairs {
		got = append(got, fmt.Sprintf("%s|%s|%s|%s", each.Test, each.ID, each.Outcome, strings.TrimPrefix(each.Why, "An error ended the work on it: ")))
	}
	want := []string{
		"patch|rep-1|could_not_verify|patch broke.",
		"verify|rep-1|could_not_verify|verify broke.",
		"deliver||could_not_verify|deliver broke.",
		"patch+deliver||could_not_verify|patch broke.",
		"victim|rep-1|verified|",
		"reproduce|rep-1|could_not_verify|reproduce broke.",
	}
	if err != nil || !cleaned || !slices.Equal(got, want) {
		t.Errorf("got %q, %v, cleaned %t", got, err, cleaned)
	}
}

func TestOneTestsRepairCanBeCancelledAlone(t *testing.T) {
	r, _, err := repair(starter.RepairRequest{Fix: true}, "cancelled victim")
	if err != nil || len(r.Repairs) != 2 || r.Repairs[0].Why != "The work on it was cancelled." || r.Repairs[1].Outcome != "verified" {
		t.Errorf("got %+v, %v", r, err)
	}
}
