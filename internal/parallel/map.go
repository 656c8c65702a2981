// Package parallel spreads work over a few goroutines, and brings their panics back to the caller.
package parallel

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"
)

// mostWorkers is few, as each may hold much memory or a connection.
const mostWorkers = 4

// Map returns a function's results for each index up to n, in order. It adds a worker only for so many items.
func Map[T any](n, itemsPerWorker int, fn func(i int) T) []T {
	results := make([]T, n)
	_ = Each(n, itemsPerWorker, func(i int) error { results[i] = fn(i); return nil }) // it has no error to return
	return results
}

// Each is Map for a function that may fail. After an error or a panic, no more items are begun.
func Each(n, itemsPerWorker int, fn func(i int) error) error {
	workers := min(mostWorkers, runtime.GOMAXPROCS(0), max(1, n/itemsPerWorker))
	errs, panics := make([]error, workers), make([]any, workers)
	var next atomic.Int64
	work := func(worker int) {
		defer next.Store(int64(n))
		for i := int(next.Add(1) - 1); i < n && errs[worker] == nil; i = int(next.Add(1) - 1) {
			errs[worker] = fn(i)
		}
	}
	var helpers sync.WaitGroup
	defer helpers.Wait() // if the caller's own share panics
	for worker := 1; worker < workers; worker++ {
		helpers.Go(func() {
			defer func() { panics[worker] = recover() }()
			work(worker)
		})
	}
	work(0)
	helpers.Wait()
	for _, cause := range panics {
		if cause != nil {
			panic(cause)
		}
	}
	return cmp.Or(errs...)
}
