package formats

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Naming is what a file's name suggests that it is. Folders and archives hold
// other files than reports, so the name decides how much its content must prove.
type Naming int

// The namings.
const (
	// Unrelated files are not opened.
	Unrelated Naming = iota
	// LikeLog files are sometimes reports, but mostly not.
	LikeLog
	LikeArchive
	LikeReport
)

// NamingOf looks at the last part of a path with forward slashes.
func NamingOf(name string) Naming {
	if strings.HasPrefix(path.Base(name), "._") { // a Mac's metadata for another file
		return Unrelated
	}
	switch ending(name) {
	case ".xml", ".junit", ".json", ".jsonl", ".ndjson", ".trx", ".tap":
		return LikeReport
	case ".zip", ".tar", ".tgz":
		return LikeArchive
	case "", ".out", ".log", ".txt":
		return LikeLog
	default:
		return Unrelated
	}
}

// Takes reports whether a file of some name and kind is read. A damaged one is, so
// that it is refused and its failures are not lost. So is whatever has an ending that
// only reports have: a script that does not compile leaves just its error in its .tap.
func Takes(name string, kind Kind) bool {
	naming := NamingOf(name)
	return kind == Report || kind == Unclear && (naming == LikeReport || naming == LikeArchive) ||
		naming == LikeReport && slices.Contains([]string{".junit", ".trx", ".tap"}, ending(name))
}

func ending(name string) string { return path.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz")) }

// HoldsNoReports reports whether a folder with this name is passed over.
func HoldsNoReports(folder string) bool {
	return slices.Contains([]string{".git", "node_modules"}, strings.ToLower(folder))
}

// LeftOutWarning tells of files that are named like reports, and are none.
func LeftOutWarning(names []string) string {
	return fmt.Sprintf("left out %s in no format that Inquest reads: %s", flake.Plural(len(names), "file"), flake.Some(names, 3))
}

// WalkReports calls fn with each report at or below a path. Folders hold other files
// too: those are left out, and returned if they are named like reports.
func WalkReports(root string, fn func(path string, size int64)) (others []string, err error) {
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && HoldsNoReports(entry.Name()) {
			return fs.SkipDir
		}
		naming := NamingOf(entry.Name())
		if entry.IsDir() || naming == Unrelated || naming != LikeReport && !entry.Type().IsRegular() {
			return nil
		}
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		info, err := file.Stat()
		switch {
		case err != nil:
		case Takes(entry.Name(), KindOf(file)):
			fn(path, info.Size())
		case naming == LikeReport:
			others = append(others, path)
		}
		return err
	})
	return others, err
}
