package activities

import (
	"fmt"
	"slices"
	"testing"

	"github.com/inquest-ci/inquest/internal/flake"
)

func TestPassingJobsDoNotPushAnExcuseOutOfTheHistory(t *testing.T) {
	excused := flake.Answer{Pass: true, Failures: slices.Repeat([]flake.Failure{{Decision: flake.Excused}}, 5)}
	answers := []flake.Answer{excused, {Summary: "cut short"}}
	for i := range 30 {
		answers = append(answers, flake.Answer{Pass: true, Summary: fmt.Sprint(i)})
	}
	got := publicAnswers(answers)
	if len(got) != quotedAnswers || len(got[0].Decisions) != 5 || got[1].Summary != "cut short" || got[2].Summary != "12" {
		t.Errorf("got %+v", got)
	}

	got = publicAnswers(append([]flake.Answer{{Summary: "blocked"}}, slices.Repeat([]flake.Answer{excused}, 30)...))
	if len(got) != quotedAnswers || got[0].Summary != "blocked" || len(got[1].Decisions) != 2 {
		t.Errorf("got %+v", got)
	}
}
