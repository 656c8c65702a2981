package parallel_test

import (
	"iter"
	"slices"
	"testing"

	"github.com/inquest-ci/inquest/internal/parallel"
)

func one(int) int { return 1 }

// counting yields the numbers below an end, and notes how many it has made and that it has ended.
type counting struct {
	made  int
	ended bool
}

func (c *counting) upTo(end int) iter.Seq[int] {
	return func(yield func(int) bool) {
		defer func() { c.ended = true }()
		for c.made < end {
			if c.made++; !yield(c.made - 1) {
				return
			}
		}
	}
}

func TestEveryValueComesOnceAndInOrder(t *testing.T) {
	for _, end := range []int{0, 1, 9, 10, 11, 40, 1000} {
		values, stop := parallel.Ahead(new(counting).upTo(end), one, 10)
		got := slices.Collect(values)
		if stop(); !slices.Equal(got, slices.Collect(new(counting).upTo(end))) {
			t.Errorf("up to %d: got %v", end, got)
		}
	}
}

func TestStoppingEndsTheWorkAFewBatchesAhead(t *testing.T) {
	var c counting
	values, stop := parallel.Ahead(c.upTo(1_000_000), one, 10)
	for value := range values {
		if value == 25 {
			break
		}
	}
	if stop(); !c.ended || c.made > 60 {
		t.Errorf("got %+v", c)
	}
}

func TestAPanicComesBackToTheCaller(t *testing.T) {
	values, stop := parallel.Ahead(func(yield func(int) bool) { yield(1); panic("broken") }, one, 1)
	defer stop()
	defer func() {
		if cause := recover(); cause != "broken" {
			t.Errorf("got %v", cause)
		}
	}()
	for range values {
	}
}
