package store

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/inquest-ci/inquest/internal/flake"
)

func TestAFrozenWindowIsItsJSON(t *testing.T) {
	tricky := `"histories":[`
	history := flake.History{Test: flake.NewTest("", tricky, "<a>"), Packed: bytes.Repeat([]byte{4}, 300_000)}
	runs, tables := []flake.Run{{ID: tricky}}, &flake.Tables{Cells: []flake.UploadCell{{Tags: map[string]string{"histories": "["}}}}
	for _, histories := range [][]flake.History{nil, {}, {history}, {history, {}, history}} {
		w := &flake.Window{DefaultBranch: tricky, Runs: runs, Tables: tables, Histories: histories}
		want, err := json.Marshal(w)
		if err != nil {
			t.Fatal(err)
		}
		var keys keyring
		stored, hash, err := keys.freeze(w)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := keys.unpack(stored); err != nil || !bytes.Equal(got, want) || hash != fmt.Sprintf("%x", sha256.Sum256(want)) {
			t.Errorf("with %d histories, got %.200s with the hash %s, and %v", len(histories), got, hash, err)
		}
	}
}
