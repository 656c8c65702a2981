package parallel

import (
	"context"
	"iter"
)

// batches is how many are filled, waiting or in use at once.
const batches = 4

// Ahead works out some values on another goroutine while they are being used, and returns once the first
// are ready. They are handed over in batches, each of which ends once it has a weight.
// Range over ready once, and call stop. That waits for the other goroutine, which ends with the batch that it is filling.
func Ahead[T any](values iter.Seq[T], weigh func(T) int, weight int) (ready iter.Seq[T], stop func()) {
	full, empty := make(chan []T, batches), make(chan []T, batches)
	stopped, cancel := context.WithCancel(context.Background())
	for range batches - 1 {
		empty <- nil
	}
	var failure any
	go func() {
		defer close(full)
		defer func() { failure = recover() }()
		var batch []T
		held := 0
		for value := range values {
			if batch, held = append(batch, value), held+weigh(value); held < weight {
				continue
			}
			full <- batch
			select {
			case batch = <-empty:
			case <-stopped.Done():
			}
			if held = 0; stopped.Err() != nil {
				return
			}
		}
		full <- batch
	}()

	first := <-full
	ready = func(yield func(T) bool) {
		for batch, more := first, true; more; batch, more = <-full {
			for _, value := range batch {
				if !yield(value) {
					return
				}
			}
			clear(batch)
			empty <- batch[:0]
		}
		if failure != nil {
			panic(failure)
		}
	}
	return ready, func() {
		cancel()
		for range full {
		}
	}
}
