package brief_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/brief"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

func TestAHeadlineDoesNotBlameTheDefaultBranchForAnotherTarget(t *testing.T) {
	got := brief.Headline([]flake.Finding{{}}, []flake.Failure{{Decision: flake.Inherited, Reason: flake.ReasonOnTargetBranch}})
	if !strings.HasPrefix(got, "This run fails only as other branches do.") {
		t.Errorf("got %q", got)
	}
}

func TestASummaryTellsWhereTheGatesLastWordDiffers(t *testing.T) {
	failure := func(env string, decision flake.Decision) flake.Failure {
		return flake.Failure{Test: flake.Test{ID: "t"}, Env: env, Decision: decision}
	}
	answers := []flake.Answer{
		{Job: &flake.Job{}, Failures: []flake.Failure{failure("linux", flake.Blocking), failure("mac", flake.Excused)}},
		{Job: &flake.Job{}, Failures: []flake.Failure{failure("linux", flake.Excused)}},
		{Failures: []flake.Failure{failure("mac", flake.Blocking)}},
	}
	summary := func(now ...flake.Failure) string {
		return brief.Summary(investigation.Investigation{Tests: []flake.Finding{{}}, Failures: now, Answers: answers})
	}
	if got := summary(failure("linux", flake.Excused), failure("ungated", flake.Blocking)); strings.Contains(got, "otherwise") {
		t.Errorf("they agree, and got %q", got)
	}
	if got := summary(failure("mac", flake.Blocking)); !strings.HasSuffix(got, "decided 1 failure otherwise: 1 excused.") {
		t.Errorf("got %q", got)
	}
}

func TestTheHeadlineCountsASharedErrorWithoutQuotingIt(t *testing.T) {
	var failures []flake.Failure
	for i := range 12 {
		failures = append(failures, flake.Failure{Test: flake.NewTest("", "s", fmt.Sprint(i)), Decision: flake.Blocking, Signature: "disk full"})
	}
	got := brief.Headline([]flake.Finding{{Verdict: flake.Inconclusive}}, failures)
	if !strings.Contains(got, "12 tests fail with one error") || strings.Contains(got, "disk") {
		t.Errorf("got %s", got)
	}
}

func TestIncidentsJoinBreaksByOnsetAndNewFailuresByError(t *testing.T) {
	var inv investigation.Investigation
	inv.Run = "9"
	for i, c := range []struct {
		verdict     flake.Verdict
		since, text string
		decision    flake.Decision
	}{
		{flake.Inconclusive, "9", "KeyError: 'a'", flake.Blocking}, {flake.Inconclusive, "9", "KeyError: 'b'", flake.Blocking}, {flake.Inconclusive, "9", "no route", flake.Blocking},
		{flake.Regression, "3", "old API", flake.Blocking}, {flake.EnvironmentBreak, "3", "old API", flake.Blocking}, {flake.Regression, "3", "bad dtype", flake.Blocking},
		{flake.Regression, "5", "Failed", flake.Inherited}, {flake.Regression, "6", "Failed", flake.Inherited}, {flake.Flaky, "9", "no route", flake.Excused},
	} {
		test := flake.NewTest("", "s", fmt.Sprint(i))
		inv.Tests = append(inv.Tests, flake.Finding{Test: test, Verdict: c.verdict, FailingSince: c.since, Signature: c.text})
		inv.Failures = append(inv.Failures, flake.Failure{Test: test, Decision: c.decision, Signature: c.text})
	}
	var got []string
	for _, in := range brief.Incidents(inv, flake.Run{ID: "9"}, nil) {
		got = append(got, fmt.Sprintf("%s %s %d+%d %s %t", in.Decision, in.Verdict, len(in.Tests), in.OtherErrors, in.Error, in.New))
	}
	want := "blocking environment_break 3+1 old API false; blocking inconclusive 2+0 KeyError: 'a' true; blocking inconclusive 1+0 no route true; " +
		"inherited regression 1+0 Failed false; inherited regression 1+0 Failed false"
	if strings.Join(got, "; ") != want {
		t.Errorf("got %q", got)
	}
}

func TestOnlyWhatOutranksAPassKeepsARecoveredFailureAProblem(t *testing.T) {
	for reason, want := range map[string]int{flake.ReasonNoFlakeHistory: 0, flake.ReasonNewFlake: 1} {
		inv := investigation.Investigation{
			Tests:    []flake.Finding{{Verdict: flake.Flaky}},
			Failures: []flake.Failure{{Decision: flake.Excused, Reason: flake.ReasonRecovered}},
			Answers:  []flake.Answer{{Failures: []flake.Failure{{Decision: flake.Blocking, Reason: reason}}}},
		}
		inv.Run = "1"
		if got := brief.Incidents(inv, flake.Run{}, nil); len(got) != want {
			t.Errorf("%s: got %+v", reason, got)
		}
	}
}
