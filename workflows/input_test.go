package workflows_test

import (
	"encoding/json"
	"strings"
	"testing"

	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/workflow"

	"github.com/inquest-ci/inquest/workflows"
)

func TestAMisspeltFieldStartsNothing(t *testing.T) {
	for _, c := range []struct {
		workflow     any
		input, field string
	}{
		{workflows.Investigate, `{"projcet":"shop","run":1}`, "projcet"},
		{workflows.Repair, `{"test":"a","fix":true}`, "test"},
		{workflows.Upkeep, `{"job":"apply_retention","dry_run":true}`, "dry_run"},
	} {
		env := new(testsuite.WorkflowTestSuite).NewTestWorkflowEnvironment()
		env.RegisterWorkflowWithOptions(c.workflow, workflow.RegisterOptions{Name: "typed"})
		env.ExecuteWorkflow("typed", json.RawMessage(c.input))
		if err := env.GetWorkflowError(); err == nil || !strings.Contains(err.Error(), `unknown field "`+c.field+`"`) {
			t.Errorf("%s: got %v", c.input, err)
		}
	}
}
