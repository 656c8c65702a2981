package rules

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/inquest-ci/inquest/internal/flake"
)

// mapHistories applies a function to each of a window's histories, and returns the results in their order.
// It uses a few cores, and no more, as each holds one test's unpacked chains. A panic comes back to the caller.
func mapHistories[T any](w *flake.Window, fn func(h *flake.History) T) []T {
	const mostWorkers, historiesPerWorker = 4, 8
	results := make([]T, len(w.Histories))
	var next atomic.Int64
	work := func() {
		for i := next.Add(1) - 1; i < int64(len(results)); i = next.Add(1) - 1 {
			results[i] = fn(&w.Histories[i])
		}
	}
	var helpers sync.WaitGroup
	panics := make([]any, min(mostWorkers, runtime.GOMAXPROCS(0), 1+len(results)/historiesPerWorker)-1)
	for i := range panics {
		helpers.Go(func() {
			defer func() { panics[i] = recover() }()
			work()
		})
	}
	work()
	helpers.Wait()
	for _, cause := range panics {
		if cause != nil {
			panic(cause)
		}
	}
	return results
}
