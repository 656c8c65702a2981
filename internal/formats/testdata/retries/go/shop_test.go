package shop

import (
	"os"
	"path/filepath"
	"testing"
)

// attempt counts a test's runs in a file, as each rerun is a new process.
func attempt(t *testing.T) int {
	path := filepath.Join(os.Getenv("ATTEMPTS"), filepath.Base(t.Name()))
	marks, _ := os.ReadFile(path)
	if err := os.WriteFile(path, append(marks, '.'), 0o600); err != nil {
		t.Fatal(err)
	}
	return len(marks) + 1
}

func TestAdds(t *testing.T) {}

func TestRecovers(t *testing.T) {
	if n := attempt(t); n < 3 {
		t.Errorf("timeout on attempt %d", n)
	}
}

func TestNeverPasses(t *testing.T) { t.Errorf("wrong total on attempt %d", attempt(t)) }

func TestCart(t *testing.T) {
	t.Run("empty", func(t *testing.T) {})
	t.Run("full", func(t *testing.T) {
		if attempt(t) == 1 {
			t.Error("no stock yet")
		}
	})
}
