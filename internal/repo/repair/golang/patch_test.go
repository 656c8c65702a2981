package golang_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/inquest-ci/inquest/internal/repo/checkout"
	"github.com/inquest-ci/inquest/internal/repo/repair"
	"github.com/inquest-ci/inquest/internal/repo/repair/golang"
	"github.com/inquest-ci/inquest/internal/testenv"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

const source = `package shop

import (
	"math/rand"
	"testing"
	"time"
)

var stock = 3

func TestDraws(t *testing.T) {
	if rand.Intn(10) == 0 {
		t.Error("unlucky")
	}
}

func TestWaits(t *testing.T) {
	done := false
	go func() { done = true }()
	time.Sleep(time.Millisecond)
	if !done {
		t.Error("late")
	}
}

func TestSells(t *testing.T) { stock = 0 }

func TestCounts(t *testing.T) {
	if stock != 3 {
		t.Error("sold")
	}
}
`

// No test is run here: whether a patch works is for the verifier to say.
func TestEachCauseGetsAPatchThatKeepsTheAssertions(t *testing.T) {
	testenv.Program(t, "go", "Go")
	w := checkout.Workspace(must(filepath.EvalSymlinks(t.TempDir())))
	must(0, os.CopyFS(w.Path("tree"), fstest.MapFS{"go.mod": {Data: []byte("module shop\n\ngo 1.22\n")}, "shop_test.go": {Data: []byte(source)}}))
	must(0, os.Mkdir(w.Path("tmp"), 0o700))
	r := must(golang.New(t.Context(), w.Path("tree"), "base", w))
	listed, _, err := r.List(t.Context())
	units := map[string]repair.Unit{}
	for _, unit := range must(listed, err) {
		units[unit.Name] = unit
	}
	for _, c := range []struct{ test, cause, want string }{
		{"TestDraws", repair.Randomness, "rand.Seed("},
		{"TestWaits", repair.FixedSleep, ".Wait()"},
		{"TestCounts", repair.SharedState, "t.Cleanup("},
		{"TestCounts", repair.Unordered, ""},
	} {
		told := repair.Case{Unit: units[c.test], Causes: []string{c.cause}, Seeds: []int{1}, Culprits: []repair.Culprit{{Unit: units["TestSells"]}}}
		proposals := must(r.Propose(t.Context(), told))
		if (len(proposals) == 0) != (c.want == "") {
			t.Errorf("%s for %s: got %d proposals", c.test, c.cause, len(proposals))
		} else if len(proposals) > 0 {
			patched := string(proposals[0].Files["shop_test.go"])
			if !strings.Contains(patched, c.want) || strings.Count(patched, "t.Error(") != 3 {
				t.Errorf("%s for %s lacks %s, or an assertion:\n%s", c.test, c.cause, c.want, patched)
			}
		}
	}
}
