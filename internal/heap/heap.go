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
	// starting puts the first collection at a heap of 64 MB, and not 4. Most commands end before that.
	starting = 1600
	// usual lets the heap grow to twice what is in use.
	usual = 100
	small = 8
)

func setPace(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}

var endStart = sync.OnceFunc(func() { setPace(usual) })

// This runs before the large libraries set themselves up, which would otherwise take four collections.
func init() {
	setPace(starting)
	runtime.AddCleanup(new(*int), func(struct{}) { endStart() }, struct{}{}) // at the first collection
}

// KeepSmall has the collector work harder until restore is called, so that the heap is little more than what is in use.
func KeepSmall() (restore func()) {
	endStart()
	setPace(small)
	return func() { setPace(usual) }
}
