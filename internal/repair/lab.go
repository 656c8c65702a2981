package repair

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"time"
)

// Lab runs trials in a workspace.
type Lab struct {
	Runner
	Workspace Workspace
	// Say tells whoever is watching what is going on.
	Say func(format string, args ...any)
	// patience bounds a trial. A test that is running when it ends has failed.
	patience time.Duration
}

// run runs a trial on the files as they are committed, so that no trial depends on the one before.
func (l *Lab) run(ctx context.Context, t Trial) (Outcome, error) {
	if err := l.Workspace.Reset(ctx); err != nil {
		return Outcome{}, err
	}
	if err := l.Prepare(ctx, t); err != nil {
		return Outcome{}, err
	}
	if t.Load {
		defer keepBusy()()
	}
	bounded, cancel := context.WithTimeout(ctx, l.patience)
	defer cancel()
	outcome, err := l.Run(bounded, t)
	if ctx.Err() != nil {
		return Outcome{}, ctx.Err()
	}
	return outcome, err
}

// pace sets the patience from how long the whole suite takes, or has yet to.
func (l *Lab) pace(suite time.Duration) {
	const slowdown = 20 // the race detector and load together
	if l.patience = max(time.Minute, slowdown*suite); suite == 0 {
		l.patience = time.Hour
	}
}

// save writes a note whole, for a step that may be repeated after a crash.
func (w Workspace) save(name string, value any) error {
	text, err := json.Marshal(value)
	if err == nil {
		err = os.WriteFile(w.Path(name+".new"), text, 0o600)
	}
	if err != nil {
		return err
	}
	return os.Rename(w.Path(name+".new"), w.Path(name))
}

// load leaves value as it is if there is no such note.
func (w Workspace) load(name string, value any) error {
	text, err := os.ReadFile(w.Path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return json.Unmarshal(text, value)
}
