// Package heap sets the pace of the garbage collector for a command, unless GOGC does.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"
)

// The collector's paces, as values of GOGC.
const (
	off = -1
	// usual lets the heap grow to twice what is in use.
	usual = 100
	small = 8
)

// floor is the memory in bytes below which the collector does not run. Most commands end below it.
const floor = 80 << 20

var isOwnPace = os.Getenv("GOGC") == ""

// This runs before the large libraries set themselves up, which would otherwise take four collections.
var endStart = start()

// start collects only at the floor, until the usual pace would be slower or end is called. A busy process may
// learn of a collection late, so this sets a limit: a slow pace would let the heap grow many times over.
func start() (end func()) {
	if !isOwnPace {
		return func() {}
	}
	limit := debug.SetMemoryLimit(-1) // which only reads it
	debug.SetMemoryLimit(min(limit, floor))
	debug.SetGCPercent(off)
	var ended atomic.Bool
	end = sync.OnceFunc(func() {
		ended.Store(true)
		debug.SetGCPercent(usual)
		debug.SetMemoryLimit(limit)
	})
	afterCollections(func() bool {
		heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/heap/goal:bytes"}}
		metrics.Read(heap)
		if usualGoal, goal := 2*heap[0].Value.Uint64(), heap[1].Value.Uint64(); usualGoal >= goal {
			end()
		}
		return !ended.Load()
	})
	return end
}

// afterCollections calls a function after each one, until it returns false.
func afterCollections(goOn func() bool) {
	runtime.AddCleanup(new(*int), func(goOn func() bool) {
		if goOn() {
			afterCollections(goOn)
		}
	}, goOn)
}

// KeepSmall has the collector work harder until restore is called, so that the heap is little more than what is in use.
func KeepSmall() (restore func()) {
	if !isOwnPace {
		return func() {}
	}
	endStart()
	debug.SetGCPercent(small)
	return func() { debug.SetGCPercent(usual) }
}
