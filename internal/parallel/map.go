// Package parallel spreads work over a few goroutines, and brings their panics back to the caller.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// mostWorkers is few, as each may hold much memory or a connection.
const mostWorkers = 4

// Map returns a function's results for each index up to n, in order. It adds a worker only for so many items.
func Map[T any](n, itemsPerWorker int, fn func(i int) T) []T {
	results := make([]T, n)
	var next atomic.Int64
	work := func() {
		for i := int(next.Add(1) - 1); i < n; i = int(next.Add(1) - 1) {
			results[i] = fn(i)
		}
	}
	var helpers sync.WaitGroup
	panics := make([]any, min(mostWorkers, runtime.GOMAXPROCS(0), max(1, n/itemsPerWorker))-1)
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
