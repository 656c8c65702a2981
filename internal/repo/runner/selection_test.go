package runner

import (
	"os"
	"strings"
	"testing"

	"github.com/inquest-ci/inquest/internal/flake"
)

func TestARerunsPassCountsOnlyAfterTheTestsThatRanBefore(t *testing.T) {
	// Each word is a test, with ! if it failed and ? if it was skipped.
	results := func(words string) (all []flake.Result) {
		for _, word := range strings.Fields(words) {
			outcome := map[string]flake.Outcome{"": flake.Passed, "!": flake.Failed, "?": flake.Skipped}[word[1:]]
			all = append(all, flake.Result{Name: word[:1], Outcome: outcome})
		}
		return all
	}
	needed := []flake.Test{{Name: "a"}, {Name: "b"}, {Name: "t"}, {Name: "z"}}
	for _, c := range []struct {
		again   string
		ordered bool
		want    flake.Outcome
	}{
		{"a t", true, flake.Passed},
		{"a! t", true, flake.Passed},
		{"t!", true, flake.Failed},
		{"a", true, 0},
		{"a t?", true, 0},
		{"t", true, 0},
		{"a? t", true, 0},
		{"t a", true, 0},
		{"t z a", false, flake.Passed},
		{"t a", false, 0},
	} {
		r := Rerun{Needed: needed, Ordered: c.ordered}
		if got := r.Outcome(needed[2], results("a b? t! z"), results(c.again)); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestANamesakesPassDoesNotCount(t *testing.T) {
	first := []flake.Result{{Name: "a", Outcome: flake.Passed}, {Name: "a #2", Outcome: flake.Failed}}
	swapped := []flake.Result{{Name: "a", Outcome: flake.Failed}, {Name: "a #2", Outcome: flake.Passed}}
	if got := (Rerun{}).Outcome(flake.Test{Name: "a #2"}, first, swapped); got != 0 {
		t.Errorf("after they changed places, got %v", got)
	}
	if got := (Rerun{}).Outcome(flake.Test{Name: "a"}, swapped, first[:1]); got != 0 {
		t.Errorf("when only one ran, got %v", got)
	}
}

func TestOnlyPlainPathsPassThroughAScript(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("package.json", []byte(`{"scripts": {"test": "tsc && vitest run", "all": "vitest run && eslint ."}}`), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ command, file, want string }{
		{"npm test", "a.test.js", "npm test -- a.test.js --coverage.enabled=false"},
		{"pnpm run test", "a.test.js", "pnpm run test a.test.js --coverage.enabled=false"},
		{"npm test", "$(x).test.js", "npm test"},
		{"npm run all", "a.test.js", "npm run all"},
		{"pnpm -r test", "a.test.js", "pnpm -r test"},
	} {
		p, err := NewPlanner("", Auto, strings.Fields(c.command), noVariables)
		if err != nil {
			t.Fatal(err)
		}
		p.Reports = []Report{{}}
		if reruns, err := p.WithPredecessors([]flake.Test{{Suite: c.file, Name: "a"}}); err != nil || strings.Join(reruns[0].Args, " ") != c.want {
			t.Errorf("%+v: got %+v, %v", c, reruns, err)
		}
	}
}
