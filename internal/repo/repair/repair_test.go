package repair

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/inquest-ci/inquest/internal/flake"
)

func TestShrinkingFindsExactlyTheUnitsThatMatter(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var units, needed []Unit
		count := 1 + random.IntN(500)
		for i := range count {
			units = append(units, Unit{ID: fmt.Sprint(i)})
		}
		for _, i := range slices.Sorted(slices.Values(random.Perm(count)[:min(count, 1+random.IntN(3))])) {
			needed = append(needed, units[i])
		}
		questions := 0
		got := shrink(units, func(some []Unit) bool {
			questions++
			return !slices.ContainsFunc(needed, func(u Unit) bool { return !slices.Contains(some, u) })
		})
		if !slices.Equal(got, needed) || questions > 2*9*len(needed) {
			t.Fatalf("of %d, got %v after %d questions, want %v", count, got, questions, needed)
		}
	}
}

func TestTheClosestMatchNamesATest(t *testing.T) {
	units := []Unit{
		{ID: "tests/a.py::test_add", Suite: "tests.a", Name: "test_add"}, {ID: "tests/a.py::test_add_twice", Suite: "tests.a", Name: "test_add_twice"},
		{ID: "m/p::TestCart", Suite: "m/p", Name: "TestCart"},
	}
	for query, want := range map[string]string{
		"test_add": "tests/a.py::test_add", "tests.a::test_add": "tests/a.py::test_add", "twice": "tests/a.py::test_add_twice",
		"TestCart/is empty/x": "m/p::TestCart/is_empty/x", "test_a": "matches 2 tests", "nothing": "no test matches",
	} {
		if test, err := FindTest(units, query); err == nil && test.ID() != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %s, %v", query, test.ID(), err)
		}
	}
}

func TestWhatSoManyRunsWouldCatch(t *testing.T) {
	if got := fmt.Sprintf("%.4f %.4f", flake.Catches(1), flake.Catches(20)); got != "0.9500 0.1391" {
		t.Errorf("got %s", got)
	}
}

func TestAProofHoldsAtTheLowestRateThatFitsTheFailures(t *testing.T) {
	// One failure in 50 fits a rate of 1 − 0.95^(1/50), or 1 in 975, and so a true one of 1 in 720.
	for r, want := range map[[2]int]int{{5, 5}: 20, {10, 20}: 20, {3, 20}: 107, {1, 50}: 4490, {1, 300}: 5000} {
		if got := (Tally{Failures: r[0], Runs: r[1]}).proofRuns(); got != want {
			t.Errorf("%d of %d: got %d, want %d", r[0], r[1], got, want)
		}
	}
}

func TestAConditionIsBlamedOnlyOnEvidence(t *testing.T) {
	for failures, want := range map[int]string{1: "too seldom to tell", 8: "but only under load"} {
		unit := Unit{ID: "a"}
		s := &study{Lab: &Lab{Runner: commandOnly{}}, CaseFile: &CaseFile{Test: Test{Unit: unit}}}
		loaded := Tally{TestRun{Units: []Unit{unit}, Conditions: Conditions{Load: true}}, failures, 50}
		if s.blameIfShown(loaded, Tally{Runs: 100}); !strings.Contains(s.Flake.Why, want) || s.Flake.Load != (failures > 1) {
			t.Errorf("%d failures: got %+v", failures, s.Flake)
		}
	}
}

type commandOnly struct{ Runner }

func (commandOnly) Command(TestRun) string { return "" }
