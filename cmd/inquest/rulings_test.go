package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"go.temporal.io/api/workflowservice/v1"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/testenv"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/views"
	"github.com/inquest-ci/inquest/starter"
)

// decided returns the gate's present answer on the first failure of a run.
func (m *team) decided(run string) string {
	var answer flake.Answer
	_, reply := m.request(http.MethodPost, m.API+"/v1/projects/default/gate", `{"run":"`+run+`","preview":true}`)
	must(0, json.Unmarshal(reply, &answer))
	return fmt.Sprint(answer.Pass, " ", answer.Failures[0].Reason)
}

func (m *team) wantDecided(run, want string) {
	m.Helper()
	if got := m.decided(run); got != want {
		m.Errorf("run %s: got %s, want %s", run, got, want)
	}
}

// investigated starts an investigation and waits for it, in one request.
func (s *server) investigated(run string) (inv investigation.Investigation) {
	s.Helper()
	status, reply := s.request(http.MethodPost, s.API+"/v1/projects/default/investigations?wait=120", `{"run":"`+run+`"}`)
	if must(0, json.Unmarshal(reply, &inv)); status != http.StatusOK || inv.Status != investigation.StatusCompleted {
		s.Fatalf("got %d %s", status, reply)
	}
	return inv
}

func (s *server) waitForListed(query string, want int) (ids []string) {
	s.Helper()
	s.waitFor(fmt.Sprint(want, " workflows with ", query), func() bool {
		ids = nil
		for _, e := range must(s.temporal.ListWorkflow(s.Context(), &workflowservice.ListWorkflowExecutionsRequest{Query: query})).GetExecutions() {
			ids = append(ids, fmt.Sprintf("%s %s", e.GetExecution().GetWorkflowId(), e.GetMemo().GetFields()["answer"].GetData()))
		}
		return len(ids) == want
	})
	return ids
}

func TestPeopleRuleInEveryWayAndEachRulingIsOnRecord(t *testing.T) {
	t.Parallel()
	m := newTeam(t, `^$`)
	m.run("branch=main", "cart", "adds~race", "sums")
	m.run("branch=main", "cart", "adds", "sums")
	m.run("branch=main", "cart", "adds:race", "sums")
	m.wantDecided("r3", "true known_flake")
	excused := m.investigated("r3")

	isReal := result[flake.IncidentRuling](m.folder, m.command("rulings", "add", excused.ID, "real", "--reason", "two carts share a lock"))
	m.wantDecided("r3", "false ruled_real")
	m.wantRefusal(m.command("rulings", "add", excused.ID, "flaky", "--reason", "x"), "first undo ruling 1")
	shown := m.show(excused.ID)
	wantAll(t, shown.Brief, "Every failure is excused", "On cart::adds, ", "ruled it real (ruling 1, ", "two carts share a lock")
	wantAll(t, m.investigated("r3").Brief, "1. blocking, flaky: cart::adds", "Ruling: ", "Owner: by CODEOWNERS, @bo")
	if e := result[views.Explanation](m.folder, m.command("explain", "adds")); e.Verdict != flake.Flaky || len(e.Rulings) != 1 {
		t.Errorf("got %s, with %v", e.Verdict, e.Rulings)
	}

	undone := must(starter.Rule(t.Context(), m.temporal, starter.Ruling{Kind: "undo", Undoes: isReal.ID, By: "ann", Reason: "it was the runner"}, starter.Options{}))
	wantAll(t, undone.Summary, "ann (temporal:", "undid ruling 1")
	m.wantDecided("r3", "true known_flake")
	m.wantRefusal(m.command("rulings", "undo", "1", "--reason", "again"), "already been undone")
	if _, err := starter.Rule(t.Context(), m.temporal, starter.Ruling{Investigation: excused.ID, Kind: "real", Reason: "x"}, starter.Options{}); err == nil || !strings.Contains(err.Error(), "say who rules") {
		t.Errorf("with no name: %v", err)
	}

	m.run("branch=main", "cart", "adds", "sums:the disk is full")
	blocked := m.investigated("r4")
	m.wantRefusal(m.command("rulings", "add", blocked.ID, "flaky", "--incident", "2", "--reason", "x"), "has 1 incident")
	m.wantRefusal(m.command("rulings", "add", blocked.ID, "flaky", "--expires", "20w", "--reason", "x"), "over 90 days")
	b := newBrowser(t, m.API)
	b.open(projectPage + "/investigations/" + blocked.ID)
	b.sees("the disk is full", "Run it again")
	b.unfold("Rule on this, or add a note")
	b.submit("#incident-1 [value=add-ruling]", "kind", "infrastructure", "reason", "a full runner")
	b.sees("ruled it infrastructure until", "a full runner")
	m.wantDecided("r4", "false ruled_infrastructure")
	b.unfold("Undo")
	b.submit("[value=undo-ruling]", "reason", "it happens on all")
	b.sees("undid ruling 3")

	cli := exec.CommandContext(t.Context(), testenv.Program(t, "temporal", "temporalio-cli from conda-forge"), "workflow", "execute", "--address", m.Temporal, "--workflow-id", "by-hand",
		"--type", "Rule", "--task-queue", "inquest", "--input", `{"investigation":"`+blocked.ID+`","kind":"flaky","by":"bo","reason":"known"}`)
	if out, err := cli.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	m.keep("ruled", "by-hand")
	m.wantDecided("r4", "true ruled_flaky")
	m.run("branch=main", "cart", "adds", "sums:the total is wrong")
	m.wantDecided("r5", "false no_flake_history")

	wantAll(t, string(result[json.RawMessage](m.folder, m.command("audit"))), `"ruling_add"`, `"ruling_undo"`, "1, real: cart::adds, in "+excused.ID, "a full runner")
	wantAll(t, fmt.Sprint(m.waitForListed(`InquestDecisions = "ruling"`, 5)), "ruling/default/default/1-real-", "two carts share a lock", "a full runner", "it happens on all")
	wantAll(t, fmt.Sprint(m.waitForListed(`InquestTests = "cart::adds" AND InquestBranch = "main" AND InquestDecisions = "known_flake" AND WorkflowId = "`+excused.WorkflowID+`"`, 1)),
		"default-run-r3-inv-", "Every failure is excused")

	for flags, want := range map[string]bool{"--run r4": true, "--run r3": false, "--test sums": true, "--test adds": false, "--status failed": false, "--verdict flaky": false, "--test sums --verdict inconclusive --status completed": true} {
		listed := result[json.RawMessage](m.folder, m.command(strings.Fields("investigations list "+flags)...))
		if strings.Contains(string(listed), `"id": "`+blocked.ID) != want {
			t.Errorf("%s lists %s", flags, listed)
		}
	}
}

func TestRunningAJobAgainDoesNotClearAFailureThatWasRuledReal(t *testing.T) {
	t.Parallel()
	m := newTeam(t, `^$`)
	m.run("branch=main", "cart", "adds:race", "sums:timeout")
	m.run("branch=main", "cart", "adds:race", "sums:timeout")
	inv := m.investigated("r2")
	result[flake.IncidentRuling](m.folder, m.command("rulings", "add", inv.ID, "real", "--test", "adds", "--reason", "two carts share a lock"))
	result[flake.IncidentRuling](m.folder, m.command("rulings", "add", inv.ID, "note", "--test", "sums", "--reason", "asked the storage team"))

	greenJob := func(query string) string {
		var receipt flake.Receipt
		_, reply := m.request(http.MethodPost, m.API+"/v1/projects/default/uploads?branch=main&commit=c2x&"+query, junit("cart", "adds", "sums"))
		must(0, json.Unmarshal(reply, &receipt))
		var answer flake.Answer
		_, reply = m.request(http.MethodPost, m.API+"/v1/projects/default/gate", fmt.Sprintf(`{"run":%q,"upload":%d}`, receipt.Run, receipt.Upload))
		must(0, json.Unmarshal(reply, &answer))
		said := fmt.Sprint(answer.Pass)
		for _, f := range answer.Failures {
			said += " " + f.Name + " " + f.Reason
		}
		return said
	}
	for _, c := range [][2]string{{"run=r2&attempt=2", "false adds ruled_real"}, {"run=r2&attempt=3", "false adds ruled_real"}, {"run=r3", "true"}} {
		if got := greenJob(c[0]); got != c[1] {
			t.Errorf("%s: got %s, want %s", c[0], got, c[1])
		}
	}
	result[flake.IncidentRuling](m.folder, m.command("rulings", "undo", "1", "--reason", "it was the runner"))
	if got := greenJob("run=r2&attempt=4"); got != "true" {
		t.Errorf("once it is undone: got %s", got)
	}
}
