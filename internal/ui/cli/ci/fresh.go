package ci

import (
	"io/fs"
	"os"
	"time"
)

// watch is the reports at some paths as they stood before a command began.
type watch struct {
	paths  []string
	since  time.Time
	before map[string]fs.FileInfo
}

func watchReports(paths []string) watch {
	w := watch{paths: paths, before: map[string]fs.FileInfo{}}
	found := &reports{seen: map[string]bool{}}
	for _, path := range paths {
		_ = found.expand(path) // there need be none yet
	}
	for _, path := range found.paths {
		w.before[path], _ = os.Stat(path) // nil if it has gone
	}
	w.since = time.Now()
	return w
}

// fresh returns the reports that the command has written, and the paths of the others.
func (w watch) fresh() (_ *reports, stale []string, err error) {
	found, err := findReports(w.paths)
	if err != nil {
		return nil, nil, err
	}
	all := found.paths
	found.paths = nil
	for _, path := range all {
		if w.isStale(path) {
			stale = append(stale, path)
		} else {
			found.paths = append(found.paths, path)
		}
	}
	return found, stale, nil
}

// isStale reports whether a file is as it was, or was put there with an old date,
// as from a cache. Some file systems keep time only to two seconds.
func (w watch) isStale(path string) bool {
	const coarsest = 2 * time.Second
	now, err := os.Stat(path)
	return path != stdin && err == nil && (w.unchanged(path) || now.ModTime().Before(w.since.Add(-coarsest)))
}

func (w watch) unchanged(path string) bool {
	now, err := os.Stat(path)
	old := w.before[path]
	return err == nil && old != nil && os.SameFile(old, now) && old.ModTime().Equal(now.ModTime()) && old.Size() == now.Size()
}
