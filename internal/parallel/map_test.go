package parallel_test

import (
	"errors"
	"sync/atomic"
	"testing"

	"github.com/inquest-ci/inquest/internal/parallel"
)

func TestResultsKeepTheirOrder(t *testing.T) {
	for _, n := range []int{0, 1, 1000} {
		squares := parallel.Map(n, 1, func(i int) int { return i * i })
		for i := range n {
			if squares[i] != i*i {
				t.Fatalf("result %d of %d is %d", i, n, squares[i])
			}
		}
	}
}

func TestAnyWorkersPanicComesBackToTheCaller(t *testing.T) {
	defer func() {
		if cause := recover(); cause != "broken" {
			t.Errorf("got %v", cause)
		}
	}()
	parallel.Map(1000, 1, func(i int) int {
		if i == 999 {
			panic("broken")
		}
		return i
	})
}

func TestAnErrorEndsTheWork(t *testing.T) {
	broken := errors.New("broken")
	var begun atomic.Int64
	err := parallel.Each(1000, 1, func(int) error { begun.Add(1); return broken })
	if !errors.Is(err, broken) || begun.Load() > 4 {
		t.Errorf("got %v after %d items", err, begun.Load())
	}
}
