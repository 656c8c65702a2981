package main

import (
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	commonpb "go.temporal.io/api/common/v1"
	enumspb "go.temporal.io/api/enums/v1"
	historypb "go.temporal.io/api/history/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/temporal"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/testenv"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/starter"
)

const allStages = 7

var runOne = starter.Request{Project: "default", Run: "1"}

func TestEveryWayOfAskingGivesTheSameInvestigation(t *testing.T) {
	s := newFolder(t).serve("0s")
	s.ingestRedRun("1", "linux")
	first := s.waitForOnly(investigation.StatusCompleted, allStages)
	if first.Provenance.StartedBy != "dispatcher" || first.Tests[0].Verdict != flake.Flaky || first.Hypotheses[0].Cause != "timeout" {
		t.Errorf("got %+v", first)
	}

	joined := s.start(runOne)
	for way, id := range map[string]string{
		"command": result[investigation.Investigation](s.folder, s.command("investigate", "1")).ID,
		"API":     s.post(`{"run":"1"}`, "key", http.StatusOK).ID,
		"starter": s.await(joined).ID,
	} {
		if id != first.ID {
			t.Errorf("the %s gave %s, not %s", way, id, first.ID)
		}
	}
	s.await(first.WorkflowID)
	s.keep("completed", first.WorkflowID)
	s.keep("joined", joined)

	t.Run("Temporal CLI", func(t *testing.T) {
		cli := testenv.Program(t, "temporal", "temporalio-cli from conda-forge")
		out, err := exec.CommandContext(t.Context(), cli, "workflow", "start", "--address", s.Temporal, "--workflow-id", "by-hand",
			"--type", "Investigate", "--task-queue", "inquest", "--input", `{"project":"default","run":"1"}`).CombinedOutput()
		if err != nil || s.await("by-hand").ID != first.ID {
			t.Errorf("%v: %s", err, out)
		}
	})

	s.ingestRedRun("1", "macos")
	s.waitFor("a second revision", func() bool { return len(s.investigations()) == 2 })
	if second := s.post(`{"run":"1"}`, "", http.StatusOK); second.Previous != first.ID || second.Revision != 2 {
		t.Errorf("after another upload: %+v", second.InvestigationSummary)
	}
	if repeated := s.post(`{"run":"1"}`, "key", http.StatusOK); repeated.ID != first.ID || len(repeated.Failures) != 1 {
		t.Errorf("a repeated key gave %+v", repeated)
	}
	s.post(`{"run":"1","again":true}`, "key", http.StatusConflict)
	s.post(`{"run":"1","again":true}`, "new key", http.StatusAccepted)
}

func TestWorkflowsStartedAtOnceShareOneInvestigation(t *testing.T) {
	s := newFolder(t).serve(never)
	s.ingestRedRun("1", "linux")
	var workflows []string
	for range 5 {
		workflows = append(workflows, s.start(runOne))
	}
	inv := s.waitForOnly(investigation.StatusCompleted, allStages)
	for _, workflow := range workflows {
		if got := s.await(workflow); got.ID != inv.ID || got.Verdicts["flaky"] != 1 {
			t.Errorf("got %+v", got)
		}
	}
}

func TestTheHistoryExplainsItselfWithoutTestOutput(t *testing.T) {
	s := newFolder(t).serve(never)
	s.ingestRedRun("1", "linux")
	workflow := s.start(runOne)
	s.await(workflow)

	var story []string
	for _, event := range s.history(workflow) {
		if scheduled := event.GetActivityTaskScheduledEventAttributes(); scheduled != nil {
			story = append(story, scheduled.GetActivityType().GetName())
			if len(event.GetUserMetadata().GetSummary().GetData()) == 0 {
				t.Errorf("%s has no summary", scheduled.GetActivityType().GetName())
			}
		}
		if event.GetEventType() == enumspb.EVENT_TYPE_ACTIVITY_TASK_COMPLETED {
			story = append(story, "done")
		}
		if strings.Contains(event.String(), testOutput) {
			t.Errorf("test output in %s", event)
		}
	}
	const want = "collect done verdict done research done browse done hypothesize done prioritize done brief done record done"
	if got := strings.Join(story, " "); got != want {
		t.Errorf("got %s", got)
	}
	s.waitFor("the workflow to be found by its attributes", func() bool {
		const query = `InquestOrg = "default" AND InquestProject = "default" AND InquestRun = "1" AND InquestVerdicts = "flaky"`
		return len(must(s.temporal.ListWorkflow(t.Context(), &workflowservice.ListWorkflowExecutionsRequest{Query: query})).GetExecutions()) == 1
	})
}

func TestAnUnknownRunFailsAtTheFirstAttempt(t *testing.T) {
	s := newFolder(t).serve(never)
	workflow := s.start(runOne)
	if _, err := starter.Await(t.Context(), s.temporal, workflow); err == nil || !strings.Contains(err.Error(), `has no run "1"`) {
		t.Errorf("got %v", err)
	}
	for _, event := range s.history(workflow) {
		if event.GetActivityTaskStartedEventAttributes().GetAttempt() > 1 {
			t.Errorf("retried: %s", event)
		}
	}
	s.keep("failed", workflow)
}

func TestCancellingIsRecordedAndAskingAgainTakesItUp(t *testing.T) {
	s := newFolder(t).serve(never)
	s.ingestRedRun("1", "linux")
	release := s.stall()
	s.post(`{"run":"1"}`, "", http.StatusAccepted)
	inv := s.waitForOnly(investigation.StatusRunning, 1)

	waiting := s.start(runOne)
	s.waitFor("the second workflow to wait for the first", func() bool {
		for events := s.temporal.GetWorkflowHistory(t.Context(), waiting, "", false, enumspb.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
			if must(events.Next()).GetEventType() == enumspb.EVENT_TYPE_TIMER_STARTED {
				return true
			}
		}
		return false
	})
	err := starter.Cancel(t.Context(), s.temporal, waiting)
	if err == nil {
		_, err = starter.Await(t.Context(), s.temporal, waiting)
	}
	if !temporal.IsCanceledError(err) || s.show(inv.ID).Status != investigation.StatusRunning {
		t.Errorf("cancelling the second workflow: %v", err)
	}

	if p := must(starter.ProgressOf(t.Context(), s.temporal, inv.WorkflowID)); !strings.HasPrefix(p.Doing, "Apply the rules") || p.Steps != 1 {
		t.Errorf("its progress is %+v", p)
	}
	s.request(http.MethodPost, s.API+"/v1/projects/default/investigations/"+inv.ID+"/cancel", "", "Inquest-Actor", "ann")
	cancelled := result[investigation.Investigation](s.folder, s.command("investigations", "cancel", inv.ID))
	_, err = starter.Await(t.Context(), s.temporal, inv.WorkflowID)
	if cancelled.Status != investigation.StatusCancelled || cancelled.Error != "cancelled by ann" || cancelled.Provenance == nil || !temporal.IsCanceledError(err) {
		t.Errorf("got %+v, and the workflow %v", cancelled, err)
	}
	s.keep("cancelled", inv.WorkflowID)

	release()
	s.post(`{"run":"1"}`, "", http.StatusOK)
	s.waitForOnly(investigation.StatusCompleted, allStages)
}

func TestTerminationIsRecordedAndASecondWorkflowTakesOver(t *testing.T) {
	s := newFolder(t).serve(never)
	s.ingestRedRun("1", "linux")
	release := s.stall()
	first := s.start(runOne)
	s.waitForOnly(investigation.StatusRunning, 1)
	if err := s.temporal.TerminateWorkflow(t.Context(), first, "", "by an operator"); err != nil {
		t.Fatal(err)
	}
	wantAll(t, s.waitForOnly(investigation.StatusTerminated, 1).Error, "terminated by temporal:")

	release()
	second := s.start(runOne)
	if inv := s.waitForOnly(investigation.StatusCompleted, allStages); inv.WorkflowID != second {
		t.Errorf("completed by %s", inv.WorkflowID)
	}
}

func TestAResetMakesALinkedRevision(t *testing.T) {
	s := newFolder(t).serve(never)
	s.ingestRedRun("1", "linux")
	workflow := s.start(runOne)
	previous := s.await(workflow)

	for _, activitiesKept := range []int{3, 1, 0} {
		tasks := slices.DeleteFunc(s.history(workflow), func(e *historypb.HistoryEvent) bool {
			return e.GetEventType() != enumspb.EVENT_TYPE_WORKFLOW_TASK_COMPLETED
		})
		must(s.temporal.ResetWorkflowExecution(t.Context(), &workflowservice.ResetWorkflowExecutionRequest{
			Namespace: "default", WorkflowExecution: &commonpb.WorkflowExecution{WorkflowId: workflow},
			WorkflowTaskFinishEventId: tasks[activitiesKept].GetEventId(), Reason: "test",
		}))
		next := s.await(workflow)
		if inv := s.show(next.ID); inv.Previous != previous.ID || inv.Status != investigation.StatusCompleted || len(inv.Stages) != allStages || len(inv.Tests) != 1 {
			t.Errorf("reset after %d activities: %+v", activitiesKept, inv)
		}
		previous = next
	}
}

func TestAKilledProcessEndsInExactlyOneInvestigation(t *testing.T) {
	for _, c := range [][2]string{{"serve", "serve"}, {"serve", "investigate"}, {"investigate", "serve"}, {"investigate", "investigate"}} {
		t.Run(c[0]+" then "+c[1], func(t *testing.T) {
			f := newFolder(t)
			start := func(command string) *exec.Cmd {
				if command == "serve" {
					return f.serve("0s").process
				}
				cmd := f.command("investigate", "1")
				if err := cmd.Start(); err != nil {
					t.Fatal(err)
				}
				return cmd
			}
			f.ingestRedRun("1", "linux")
			release := f.stall()
			victim := start(c[0])
			before := f.waitForOnly(investigation.StatusRunning, 1)
			kill(t, victim)

			release()
			if heir := start(c[1]); c[1] == "investigate" {
				if err := heir.Wait(); err != nil {
					t.Errorf("%v: %s", err, heir.Stderr)
				}
			}
			after := f.waitForOnly(investigation.StatusCompleted, allStages)
			if after.ID != before.ID || c[0] == c[1] && after.WorkflowRunID != before.WorkflowRunID {
				t.Errorf("before %+v\nafter %+v", before.InvestigationSummary, after.InvestigationSummary)
			}
		})
	}
}

func TestACommandCarriesOnWhenTheServeItUsedDies(t *testing.T) {
	s := newFolder(t).serve(never)
	s.ingestRedRun("1", "linux")
	release := s.stall()
	var command sync.WaitGroup
	command.Go(func() { result[investigation.Investigation](s.folder, s.command("investigate", "1")) })
	s.waitForOnly(investigation.StatusRunning, 1)
	kill(t, s.process)
	release()
	command.Wait()
	s.waitForOnly(investigation.StatusCompleted, allStages)
}

func kill(t *testing.T, process *exec.Cmd) {
	if err := errors.Join(process.Process.Kill(), process.Wait()); !strings.Contains(fmt.Sprint(err), "killed") {
		t.Fatalf("got %v", err)
	}
}

func TestCommandsAtOnceOnOneFolderAllSucceed(t *testing.T) {
	f := newFolder(t)
	var commands sync.WaitGroup
	for _, run := range []string{"1", "1", "2"} {
		commands.Go(func() {
			f.ingestRedRun(run, "linux")
			if inv := result[investigation.Investigation](f, f.command("investigate", run)); inv.Status != investigation.StatusCompleted {
				t.Errorf("run %s: %s", run, inv.Status)
			}
		})
	}
	commands.Wait()
	if all := f.investigations(); len(all) != 2 {
		t.Errorf("got %+v", all)
	}
}

func TestAnInvestigationOnPostgreSQL(t *testing.T) {
	f, database := newFolder(t), "INQUEST_DATABASE_URL="+testenv.Postgres(t)
	ingest, investigate := f.command("ingest", "-", "--run", "1"), f.command("investigate", "--test", "adds")
	ingest.Stdin = strings.NewReader(`<testsuite><testcase name="adds"><flakyFailure/></testcase></testsuite>`)
	ingest.Env, investigate.Env = append(ingest.Env, database), append(investigate.Env, database)

	result[flake.Receipt](f, ingest)
	if inv := result[investigation.Investigation](f, investigate); len(inv.Stages) != allStages || inv.Tests[0].Verdict != flake.Flaky {
		t.Errorf("got %+v", inv)
	}
	if inSQLite := f.investigations(); len(inSQLite) != 0 {
		t.Errorf("SQLite has %+v", inSQLite)
	}
}

func TestAnotherVersionsTemporalDatabaseIsRefused(t *testing.T) {
	f := newFolder(t)
	f.ingestRedRun("1", "linux")
	result[investigation.Investigation](f, f.command("investigate", "1"))
	// If this matches nothing, Temporal's schema has changed, and existing folders need a migration.
	f.execSQL("temporal.db", `UPDATE inquest_schema SET version = '9.9/9.9' WHERE version = '0.11/0.1'`)
	again := f.command("investigate", "1", "--again")
	if err := again.Run(); err == nil || !strings.Contains(fmt.Sprint(again.Stderr), "upgrade Inquest") {
		t.Errorf("%v: %s", err, again.Stderr)
	}
}
