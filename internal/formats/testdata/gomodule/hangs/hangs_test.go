package hangs

import (
	"testing"
	"time"
)

func TestWaits(t *testing.T) {
	t.Run("forever", func(*testing.T) { time.Sleep(time.Hour) })
}
