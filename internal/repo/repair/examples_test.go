package repair_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/inquest-ci/inquest/internal/repo/checkout"
	"github.com/inquest-ci/inquest/internal/repo/repair"
	"github.com/inquest-ci/inquest/internal/repo/repair/golang"
	"github.com/inquest-ci/inquest/internal/repo/repair/pytest"
	"github.com/inquest-ci/inquest/internal/testenv"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func example(t *testing.T, name string) (dir string, w checkout.Workspace) {
	w = checkout.Workspace(must(filepath.EvalSymlinks(t.TempDir())))
	if err := os.CopyFS(w.Path("tree"), os.DirFS("../../../examples/"+name)); err != nil {
		t.Fatal(err)
	}
	return w.Path("tree"), w
}

// wantDiagnoses takes each test, or "victim after polluter", with what it should get.
func wantDiagnoses(t *testing.T, r repair.Runner, want map[string]string) {
	units, unloadable, err := r.List(t.Context())
	if err != nil || len(unloadable) > 0 {
		t.Fatal(err, unloadable)
	}
	read := func(name string) []repair.Site {
		return must(r.Read(t.Context(), must(repair.FindTest(units, name)).Unit, ""))
	}
	for test, want := range want {
		var polluter []repair.Site
		victim, before, ok := strings.Cut(test, " after ")
		if ok {
			polluter = read(before)
		}
		if got := repair.Likeliest(read(victim), polluter); got != want {
			t.Errorf("%s: got %q, want %q", test, got, want)
		}
	}
}

func TestThePytestExamplesCauses(t *testing.T) {
	testenv.Program(t, "pytest-3", "python3-pytest")
	dir, w := example(t, "pytest")
	runner := must(pytest.New(t.Context(), dir, dir, w))
	defer runner.Close()
	wantDiagnoses(t, runner, map[string]string{
		"customer":              "unseeded_randomness calls random.choice",
		"tickets":               "live_clock calls time.time_ns",
		"test_total after sale": "shared_state changes PRICES",
		"dollars after euros":   "ambient_environment changes the environment",
		"labels":                "unordered_collection takes a set in its own order",
		"receipt":               "fixed_sleep calls time.sleep",
		"invoice":               "unjoined_thread makes a threading.Timer that is never joined",
		"test_total":            "",
	})
}

func TestTheGoExamplesCauses(t *testing.T) {
	testenv.Program(t, "go", "Go")
	dir, w := example(t, "go")
	wantDiagnoses(t, must(golang.New(t.Context(), dir, "", w)), map[string]string{
		"Customer":             "unseeded_randomness calls rand.IntN",
		"Tickets":              "live_clock calls time.Now",
		"TestTotal after Sale": "shared_state changes prices",
		"Dollars after Euros":  "ambient_environment calls os.Setenv",
		"Labels":               "unordered_collection ranges over a map",
		"Receipt":              "fixed_sleep calls time.Sleep",
		"Invoice":              "unjoined_thread starts a goroutine that nothing here waits for",
		"Visits":               "",
	})
}
