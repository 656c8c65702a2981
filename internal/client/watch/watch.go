// Package watch stores test reports as they appear in a folder.
//
// It polls, since events are lost on network file systems and while it is not
// running. A whole report is first copied to an outbox, from which it is sent. So
// the server may be down while the runner overwrites the original.
package watch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/client/feed"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/formats"
	"github.com/inquest-ci/inquest/internal/provider"
)

// Config says what to watch.
type Config struct {
	Dir string
	// State is the folder for the outbox, and for the record of what has been sent.
	State string
	// Settle is how long a file must stay unchanged before it is read.
	Settle time.Duration
	// Layout, if set, picks files by their paths below Dir, and labels them.
	Layout *feed.Layout
	// Origin is what all the reports have in common.
	Origin flake.Origin
	// Detect fills in the rest of an origin, from how things stand now.
	Detect func(context.Context, flake.Origin) flake.Origin
	Log    *slog.Logger
}

// Run watches until ctx ends.
func Run(ctx context.Context, config Config, to *client.Client) error {
	box, err := openOutbox(config.State, config.Log)
	if err != nil {
		return err
	}
	defer box.sent.Close()
	w := &watcher{Config: config, box: box, began: time.Now().Add(-2 * time.Second)} // some file systems round times down
	config.Log.InfoContext(ctx, "watching", "dir", config.Dir)

	interval := min(max(config.Settle/2, 10*time.Millisecond), time.Second)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return box.deliver(ctx, to.WithoutRetries(), interval) })
	group.Go(func() error {
		for w.scan(ctx, time.Now()); provider.Pause(ctx, interval) == nil; {
			w.scan(ctx, time.Now())
		}
		return nil
	})
	return group.Wait()
}

type watcher struct {
	Config
	box   *outbox
	began time.Time
	files map[string]*sighting
	// problems are those of the last scan, by path. Each is logged when it first appears.
	problems map[string]string
}

// sighting is one version of a file. Its age is by our own clock, which another
// machine's file times need not agree with.
type sighting struct {
	info fs.FileInfo
	// due is when to read it, and is zero once it has been dealt with.
	due time.Time
}

func sameVersion(a, b fs.FileInfo) bool {
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

// scan looks at every file once. No problem with one keeps it from the others.
func (w *watcher) scan(ctx context.Context, now time.Time) {
	files, problems := map[string]*sighting{}, map[string]string{}
	state, _ := os.Stat(w.State) // it may be inside the folder
	dir := os.DirFS(w.Dir)
	_ = fs.WalkDir(dir, ".", func(name string, entry fs.DirEntry, err error) error { // it fails only when ctx ends
		var info fs.FileInfo
		if err == nil && (entry.IsDir() || entry.Type().IsRegular() && formats.NamingOf(name) != formats.Unrelated) {
			info, err = entry.Info()
		}
		switch {
		case info == nil:
		case info.IsDir() && name != "." && (isHidden(entry) || formats.HoldsNoReports(entry.Name()) || os.SameFile(info, state)):
			return fs.SkipDir
		case !info.IsDir() && !isHidden(entry):
			s := w.files[name]
			if s == nil || !sameVersion(s.info, info) {
				s = &sighting{info, now.Add(w.Settle)}
			}
			if files[name] = s; !s.due.IsZero() && !now.Before(s.due) {
				err = w.take(ctx, name, s, now)
			}
		}
		if err != nil && (name == "." || !errors.Is(err, fs.ErrNotExist)) {
			if problems[name] = err.Error(); problems[name] != w.problems[name] {
				w.Log.WarnContext(ctx, "not stored", "file", filepath.Join(w.Dir, name), "error", err)
			}
		}
		return ctx.Err()
	})
	w.files, w.problems = files, problems
}

// isHidden is true of the drafts that rsync and editors write.
func isHidden(entry fs.DirEntry) bool { return strings.HasPrefix(entry.Name(), ".") }

// take puts a file in the outbox, if it is a whole report and a new one.
func (w *watcher) take(ctx context.Context, name string, s *sighting, now time.Time) error {
	origin, inPath, wanted := w.Origin, flake.Origin{}, true
	if w.Layout != nil {
		origin, wanted = w.Layout.Match(name, origin)
		inPath, _ = w.Layout.Match(name, inPath)
	}
	file, err := os.Open(filepath.Join(w.Dir, name))
	if err != nil {
		return err
	}
	defer file.Close()
	if isBeingWritten(file) {
		return nil
	}
	if !formats.Takes(name, formats.KindOf(file)) {
		s.due = time.Time{}
		return nil
	} else if !wanted {
		s.due = time.Time{}
		return fmt.Errorf("its path below the folder does not match --layout %s", w.Layout)
	}

	d, err := w.box.copy(file, inPath)
	if err != nil {
		return err
	}
	defer d.discard()
	if after, err := file.Stat(); err != nil || !sameVersion(s.info, after) {
		return err // the next scan sees the new version
	}
	if w.box.has(d.id) {
		s.due = time.Time{}
		return nil
	}
	if err := d.check(name); flake.Permanent(err) {
		s.due = time.Time{}
		return fmt.Errorf("%w (it is read again when it changes)", err)
	} else if err != nil {
		return err
	}
	if err := w.box.post(d, envelope{name, w.complete(ctx, origin, s.info.ModTime(), now)}); err != nil {
		return err
	}
	s.due = time.Time{}
	return nil
}

// complete settles an origin once and for all, so that sending it again changes nothing.
func (w *watcher) complete(ctx context.Context, given flake.Origin, written, now time.Time) flake.Origin {
	o := w.Detect(ctx, given)
	if written.Before(w.began) {
		// The checkout may have moved on. A failure and its fix, filed under one commit, would look like a flake.
		o.Run.Commit = given.Run.Commit
	}
	if o.Run.StartedAt.IsZero() && written.Before(now) { // else the server's own time serves
		o.Run.StartedAt = written
	}
	return o
}
