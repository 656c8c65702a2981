package heap

import (
	"os"
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
)

func pace() uint64 {
	sample := []metrics.Sample{{Name: "/gc/gogc:percent"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func TestOnlyTheFirstCollectionWaits(t *testing.T) {
	if os.Getenv("GOGC") != "" {
		t.Skip("GOGC sets the pace")
	}
	runtime.GC()
	for deadline := time.Now().Add(time.Minute); pace() != usual; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("the pace is still %d", pace())
		}
	}
	restore := KeepSmall()
	if runtime.GC(); pace() != small {
		t.Errorf("the pace is %d while the heap is kept small", pace())
	}
	if restore(); pace() != usual {
		t.Errorf("the pace is %d afterwards", pace())
	}
}
