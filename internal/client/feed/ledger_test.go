package feed_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/inquest-ci/inquest/internal/client/feed"
	"github.com/inquest-ci/inquest/internal/flake"
)

func TestALedgerOutlivesATornLineAndHasOneHolder(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "done"), []byte("run 1\nrun 2"), 0o600); err != nil { // it was to be run 23
		t.Fatal(err)
	}
	first, err := feed.OpenLedger(dir)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := feed.OpenLedger(dir); !errors.Is(err, flake.ErrConflict) {
		t.Errorf("a second holder got %v", err)
	}
	if err := errors.Join(first.Add("run 3"), first.Close()); err != nil {
		t.Fatal(err)
	}
	second, err := feed.OpenLedger(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer second.Close()
	for entry, want := range map[string]bool{"run 1": true, "run 2": false, "run 3": true} {
		if second.Has(entry) != want {
			t.Errorf("%s: want %t", entry, want)
		}
	}
}
