package subtests

import "testing"

func TestBlameless(t *testing.T) {
	t.Run("bad", func(t *testing.T) { t.Parallel(); t.Error("got 1\nwant 2") })
	t.Run("good", func(t *testing.T) { t.Parallel() })
}

func TestOwnError(t *testing.T) {
	t.Run("bad", func(t *testing.T) { t.Fail() })
	t.Error("the parent's own")
}

func TestSkips(t *testing.T) { t.Skip("not today") }
