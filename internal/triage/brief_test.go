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
