package pytest_test

import (
	"context"
	"testing"
	"testing/fstest"
	"time"

	"github.com/inquest-ci/inquest/internal/repo/repair"
)

func TestEachRunHashesStringsByItsOwnSeed(t *testing.T) {
	r := newRunner(t, "", fstest.MapFS{"test_it.py": {Data: []byte("def test_hash():\n    raise Exception(hash('a'))\n")}})
	outputs := map[string]int64{}
	for _, seed := range []int64{0, 1, 2, 3, 2, 1} {
		outcome, err := r.Run(t.Context(), repair.TestRun{Units: []repair.Unit{{ID: "test_it.py::test_hash"}}, Seed: seed})
		if err != nil || len(outcome.Results) != 1 {
			t.Fatalf("seed %d: got %+v, %v", seed, outcome, err)
		}
		outputs[outcome.Results[0].Output] = seed
	}
	if len(outputs) != 4 {
		t.Errorf("4 seeds gave %v", outputs)
	}
}

func TestARunEndsThoughAPluginHangsAsItLoads(t *testing.T) {
	r := newRunner(t, "", fstest.MapFS{
		"pytest.ini": {Data: []byte("[pytest]\naddopts = -p hangs\n")},
		"hangs.py":   {Data: []byte("import threading\nthreading.Event().wait()\n")},
	})
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	if outcome, err := r.Run(ctx, repair.TestRun{Units: []repair.Unit{{ID: "test_it.py::test_it"}}}); err != nil || len(outcome.Results) > 0 {
		t.Errorf("got %+v, %v", outcome, err)
	}
}
