package triage_test

import (
	"strings"
	"testing"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/triage"
)

func TestAHeadlineDoesNotBlameTheDefaultBranchForAnotherTarget(t *testing.T) {
	got := triage.Headline([]flake.Finding{{}}, []flake.Failure{{Decision: flake.Inherited, Reason: flake.ReasonOnTargetBranch}})
	if !strings.HasPrefix(got, "This run fails only as its target branch does.") {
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
		return triage.Summary(flake.Investigation{Tests: []flake.Finding{{}}, Failures: now, Answers: answers})
	}
	if got := summary(failure("linux", flake.Excused), failure("ungated", flake.Blocking)); strings.Contains(got, "otherwise") {
		t.Errorf("they agree, and got %q", got)
	}
	if got := summary(failure("mac", flake.Blocking)); !strings.HasSuffix(got, "decided 1 failure otherwise: 1 excused.") {
		t.Errorf("got %q", got)
	}
}
