package triage

import (
	"strconv"
	"testing"
)

func TestABranchInUseKeepsItsSurveyWhileOthersComeAndGo(t *testing.T) {
	var s surveys
	busy, idle := s.place(branchOf{branch: "busy"}), s.place(branchOf{branch: "idle"})
	for i := range 40 {
		s.place(branchOf{branch: strconv.Itoa(i)})
		if s.place(branchOf{branch: "busy"}) != busy {
			t.Fatalf("it was dropped after %d others", i+1)
		}
	}
	if s.place(branchOf{branch: "idle"}) == idle {
		t.Error("one that nobody asked for was kept")
	}
}
