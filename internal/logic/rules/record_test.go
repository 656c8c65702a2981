package rules

import (
	"math"
	"testing"
)

func TestBinomialTail(t *testing.T) {
	// 3 × 0.1² × 0.9 + 0.1³
	if got := binomialTail(3, 2, 0.1); math.Abs(got-0.028) > 1e-12 {
		t.Errorf("got %v", got)
	}
}
