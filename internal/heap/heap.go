// Package heap sets the pace of the garbage collector for a command, unless GOGC does.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"sync"
)

// The collector's paces, as values of GOGC.
const (
	off = -1
	// usual lets the heap grow to twice what is in use.
	usual = 100
	small = 8
)

// firstCollection is the memory in bytes at which the collector begins. Most commands end before that.
const firstCollection = 80 << 20

var isOwnPace = os.Getenv("GOGC") == ""

// This runs before the large libraries set themselves up, which would otherwise take four collections.
var endStart = start()

// start puts off collecting, until the first collection or until end is called. A busy process may
// learn of that collection only at its second, so this sets a limit: a slow pace would let the heap grow many times over.
func start() (end func()) {
	if !isOwnPace {
		return func() {}
	}
	limit := debug.SetMemoryLimit(-1) // which only reads it
	debug.SetMemoryLimit(min(limit, firstCollection))
	debug.SetGCPercent(off)
	end = sync.OnceFunc(func() {
		debug.SetGCPercent(usual)
		debug.SetMemoryLimit(limit)
	})
	runtime.AddCleanup(new(*int), func(end func()) { end() }, end)
	return end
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
