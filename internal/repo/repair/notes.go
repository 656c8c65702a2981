package repair

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"

	"github.com/inquest-ci/inquest/internal/repo/checkout"
)

// saveNote writes a note whole, for a step that may be repeated after a crash.
func saveNote(w checkout.Workspace, name string, value any) error {
	text, err := json.Marshal(value)
	if err == nil {
		err = os.WriteFile(w.Path(name+".new"), text, 0o600)
	}
	if err != nil {
		return err
	}
	return os.Rename(w.Path(name+".new"), w.Path(name))
}

// loadNote leaves value as it is if there is no such note.
func loadNote(w checkout.Workspace, name string, value any) error {
	text, err := os.ReadFile(w.Path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return json.Unmarshal(text, value)
}
