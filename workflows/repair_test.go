package workflows_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/testsuite"

	"github.com/inquest-ci/inquest/activities"
	"github.com/inquest-ci/inquest/starter"
	"github.com/inquest-ci/inquest/workflows"
)

// repair runs the workflow on suspects that are named after their kinds.
func repair(suspects []string, failure error) (result starter.RepairResult, cleaned bool, err error) {
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(quiet)
	env := suite.NewTestWorkflowEnvironment()
	for name, fn := range map[string]any{
		activities.PrepareName: func(context.Context, starter.RepairRequest) (activities.Bench, error) { return activities.Bench{}, nil },
		activities.DetectName: func(context.Context, activities.Bench) (activities.Detected, error) {
			return activities.Detected{Suspects: suspects}, failure
		},
		activities.ReproduceName: func(_ context.Context, s activities.Suspect) (starter.Flake, error) {
			return starter.Flake{Kind: s.Test}, nil
		},
		activities.CleanUpName: func(context.Context, activities.Bench) error { cleaned = true; return nil },
	} {
		env.RegisterActivityWithOptions(fn, activity.RegisterOptions{Name: name})
	}
	env.ExecuteWorkflow(workflows.Repair, starter.RepairRequest{})
	err = env.GetWorkflowResult(&result)
	return result, cleaned, err
}

func TestARepairSortsItsSuspectsAndExaminesOnlySoMany(t *testing.T) {
	r, cleaned, err := repair(strings.Fields("always_fails not_reproduced"+strings.Repeat(" victim", 21)), nil)
	if got := fmt.Sprint(len(r.Failing), len(r.NotReproduced), len(r.Flaky), len(r.Unexamined), cleaned, err); got != "1 1 18 3 true <nil>" {
		t.Errorf("got %s", got)
	}
}

func TestARepairThatFailsCleansUp(t *testing.T) {
	if _, cleaned, err := repair(nil, temporal.NewNonRetryableApplicationError("no tests", "Permanent", nil)); !cleaned || !strings.Contains(fmt.Sprint(err), "no tests") {
		t.Errorf("got %v, cleaned %t", err, cleaned)
	}
}
