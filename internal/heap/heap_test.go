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

func TestOnlyTheFirstCollectionWaits(t *testing.T) {
	skipIfPaced(t)
	endStart()
	limit := debug.SetMemoryLimit(-1)
	start()
	if got := debug.SetMemoryLimit(-1); got > firstCollection || pace() == usual {
		t.Errorf("at the start, the limit is %d and the pace %d", got, pace())
	}
	runtime.GC()
	for deadline := time.Now().Add(time.Minute); pace() != usual || debug.SetMemoryLimit(-1) != limit; time.Sleep(time.Millisecond) {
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
