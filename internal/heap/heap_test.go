package heap

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"testing"
	"time"
)

func read(name string) uint64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func pace() uint64 { return read("/gc/gogc:percent") }

func skipIfPaced(t *testing.T) {
	if !isOwnPace {
		t.Skip("GOGC sets the pace")
	}
}

func TestOnlyASmallHeapWaitsForTheFloor(t *testing.T) {
	skipIfPaced(t)
	endStart()
	limit := debug.SetMemoryLimit(-1)
	start()
	for range 3 {
		runtime.GC()
		if got := debug.SetMemoryLimit(-1); got > floor || pace() == usual {
			t.Errorf("with a small heap, the limit is %d and the pace %d", got, pace())
		}
	}
	large := make([]byte, floor/2)
	defer runtime.KeepAlive(large)
	for deadline := time.Now().Add(time.Minute); pace() != usual || debug.SetMemoryLimit(-1) != limit; runtime.GC() {
		if time.Now().After(deadline) {
			t.Fatalf("the pace is still %d, and the limit %d", pace(), debug.SetMemoryLimit(-1))
		}
	}
}

func TestTheHeapIsKeptSmallUntilRestored(t *testing.T) {
	skipIfPaced(t)
	restore := KeepSmall()
	if runtime.GC(); pace() != small {
		t.Errorf("the pace is %d while the heap is kept small", pace())
	}
	if restore(); pace() != usual {
		t.Errorf("the pace is %d afterwards", pace())
	}
}
