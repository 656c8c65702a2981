package cart

import "testing"

func TestEmpty(t *testing.T) {
	if got := Total(); got != 0 {
		t.Errorf("Total() = %d, want 0", got)
	}
}

func TestTotal(t *testing.T) {
	if got := Total("tea", "mug"); got != 1650 {
		t.Errorf("Total() = %d, want 1650", got)
	}
}
