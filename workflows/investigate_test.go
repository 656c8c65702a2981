package workflows_test

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/inquest-ci/inquest/activities"
	"github.com/inquest-ci/inquest/internal/service/launch"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/starter"
	"github.com/inquest-ci/inquest/workflows"
)

var quiet = log.NewStructuredLogger(slog.New(slog.DiscardHandler))

// fixture runs the workflow, in skipped time, on activities that only take notes.
type fixture struct {
	env *testsuite.TestWorkflowEnvironment
	// fail gives an activity's error on an attempt.
	fail func(name string, attempt int32) error
	// busy is how many claims find another workflow at work.
	busy int

	mu     sync.Mutex
	events []string // "name(" when an activity starts, and ")" when it returns
	ending activities.Ending
}

func newFixture() *fixture {
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(quiet)
	tr := &fixture{env: suite.NewTestWorkflowEnvironment(), fail: func(string, int32) error { return nil }}
	note := func(event string) {
		tr.mu.Lock()
		defer tr.mu.Unlock()
		tr.events = append(tr.events, event)
	}
	for _, name := range append(investigation.StageNames(), activities.RecordName) {
		tr.env.RegisterActivityWithOptions(func(ctx context.Context, input activities.Ending, awaited string) (activities.Collected, error) {
			note(string(name) + "(")
			defer note(")")
			if name == activities.RecordName {
				tr.ending = input
			}
			var result activities.Collected
			if name == investigation.StageCollect && tr.busy > 0 {
				tr.busy, result.Await = tr.busy-1, "inv-other"
			}
			note(awaited)
			return result, tr.fail(string(name), activity.GetInfo(ctx).Attempt)
		}, activity.RegisterOptions{Name: string(name)})
	}
	return tr
}

func (tr *fixture) run(t *testing.T, wantEvents string, wantStatus investigation.Status) error {
	t.Helper()
	tr.env.ExecuteWorkflow(workflows.Investigate, starter.Request{Run: "1"})
	if got := strings.Join(tr.events, ""); got != strings.ReplaceAll(wantEvents, " ", "") || tr.ending.Status != wantStatus {
		t.Errorf("got %s, recorded as %s\nwant %s, recorded as %s", got, tr.ending.Status, wantEvents, wantStatus)
	}
	return tr.env.GetWorkflowError()
}

func failing(stage string, times int32, err error) func(string, int32) error {
	return func(name string, attempt int32) error {
		if name == stage && attempt <= times {
			return err
		}
		return nil
	}
}

const advice = "research() browse() hypothesize() prioritize() brief()"

func TestTheVerdictCompletesBeforeAnyAdvice(t *testing.T) {
	if err := newFixture().run(t, "collect() verdict() "+advice+" record()", investigation.StatusCompleted); err != nil {
		t.Error(err)
	}
}

func TestADuplicateWaitsOnATimerAndClaimsAgain(t *testing.T) {
	tr := newFixture()
	tr.busy = 2
	tr.env.SetOnTimerFiredListener(func(string) { tr.events = append(tr.events, "wait") })
	if err := tr.run(t, "collect() wait collect(inv-other) wait collect(inv-other) verdict() "+advice+" record()", investigation.StatusCompleted); err != nil {
		t.Error(err)
	}
}

func TestATransientErrorIsRetried(t *testing.T) {
	tr := newFixture()
	tr.fail = failing("verdict", 2, errors.New("database is restarting"))
	if err := tr.run(t, "collect() verdict() verdict() verdict() "+advice+" record()", investigation.StatusCompleted); err != nil {
		t.Error(err)
	}
}

func TestRetriesAreBounded(t *testing.T) {
	tr := newFixture()
	tr.fail = failing("verdict", 1000, errors.New("database is gone"))
	if err := tr.run(t, "collect()"+strings.Repeat("verdict()", 10)+"record()", investigation.StatusFailed); err == nil || tr.ending.Error != "database is gone" {
		t.Errorf("got %v, recorded with %q", err, tr.ending.Error)
	}
}

func TestAPermanentErrorRunsOnce(t *testing.T) {
	tr := newFixture()
	tr.fail = failing("collect", 1000, temporal.NewNonRetryableApplicationError("no such run", "Permanent", nil))
	if err := tr.run(t, "collect() record()", investigation.StatusFailed); err == nil || !strings.Contains(err.Error(), "no such run") {
		t.Errorf("got %v", err)
	}
}

func TestAnAdvisoryStageCannotFailTheInvestigation(t *testing.T) {
	tr := newFixture()
	tr.fail = failing("research", 1000, errors.New("down"))
	err := tr.run(t, "collect() verdict() research() research() research() "+advice+" record()", investigation.StatusCompleted)
	want := investigation.Stage{Name: investigation.StageResearch, Status: investigation.StageSkipped, Reason: investigation.StageError, Summary: "It failed: down"}
	if err != nil || len(tr.ending.Skipped) != 1 || tr.ending.Skipped[0] != want {
		t.Errorf("got %v, with %+v skipped", err, tr.ending.Skipped)
	}
}

func TestCancellingIsRecorded(t *testing.T) {
	tr := newFixture()
	tr.fail = failing("browse", 1000, errors.New("slow"))
	tr.env.RegisterDelayedCallback(tr.env.CancelWorkflow, 500*time.Millisecond) // before its first retry
	if err := tr.run(t, "collect() verdict() research() browse() record()", investigation.StatusCancelled); !temporal.IsCanceledError(err) {
		t.Errorf("got %v", err)
	}
}

func TestRecordedHistoriesReplay(t *testing.T) {
	histories, err := filepath.Glob("testdata/*.json")
	if err != nil || len(histories) == 0 {
		t.Fatalf("no histories: %v", err)
	}
	replayer := worker.NewWorkflowReplayer()
	replayer.RegisterWorkflowWithOptions(workflows.Investigate, workflow.RegisterOptions{Name: starter.InvestigateWorkflow})
	replayer.RegisterWorkflowWithOptions(workflows.RepairTest, workflow.RegisterOptions{Name: workflows.RepairTestName})
	replayer.RegisterWorkflowWithOptions(workflows.Repair, workflow.RegisterOptions{Name: starter.RepairWorkflow})
	replayer.RegisterWorkflowWithOptions(workflows.Upkeep, workflow.RegisterOptions{Name: launch.UpkeepWorkflow})
	replayer.RegisterWorkflowWithOptions(workflows.Write, workflow.RegisterOptions{Name: launch.WriteWorkflow})
	replayer.RegisterWorkflowWithOptions(workflows.Rule, workflow.RegisterOptions{Name: starter.RuleWorkflow})
	replayer.RegisterWorkflowWithOptions(workflows.Bisect, workflow.RegisterOptions{Name: starter.BisectWorkflow})
	for _, path := range histories {
		text, unread := os.ReadFile(path)
		history, err := client.HistoryFromJSON(bytes.NewReader(text), client.HistoryJSONOptions{})
		if err := errors.Join(unread, err); err != nil {
			t.Fatal(err)
		}
		// A child's id is made of its parent's.
		original := workflow.Execution{ID: history.GetEvents()[0].GetWorkflowExecutionStartedEventAttributes().GetWorkflowId()}
		if err := replayer.ReplayWorkflowHistoryWithOptions(quiet, history, worker.ReplayWorkflowHistoryOptions{OriginalExecution: original}); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
}
