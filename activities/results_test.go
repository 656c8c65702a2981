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

	got = publicAnswers(append(slices.Repeat([]flake.Answer{excused}, 30), flake.Answer{Summary: "newest"}))
	if len(got) != quotedAnswers || len(got[0].Decisions) != 2 || got[quotedAnswers-1].Summary != "newest" {
		t.Errorf("got %+v", got)
	}
}
