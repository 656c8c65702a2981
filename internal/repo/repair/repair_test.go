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

func TestRunsThatMakeAPatch99PercentSure(t *testing.T) {
	// ln 0.01 / ln (1 − rate), rounded up: 28.3 at 15%, and 458.2 at 1%.
	for r, want := range map[[2]int]int{{5, 5}: 10, {10, 20}: 10, {3, 20}: 29, {3, 300}: 459} {
		if got := (Tally{Failures: r[0], Runs: r[1]}).sureRuns(); got != want {
			t.Errorf("%d of %d: got %d, want %d", r[0], r[1], got, want)
		}
	}
}
