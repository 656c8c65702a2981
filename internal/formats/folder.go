package formats

import (
	"fmt"
	"path"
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
	name = strings.ToLower(path.Base(name))
	if strings.HasPrefix(name, "._") { // a Mac's metadata for another file
		return Unrelated
	}
	switch path.Ext(strings.TrimSuffix(name, ".gz")) {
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

// Takes reports whether a file of this naming and kind is read. A damaged one is,
// so that it is refused and its failures are not lost.
func (n Naming) Takes(kind Kind) bool {
	return kind == Report || kind == Unclear && (n == LikeReport || n == LikeArchive)
}

// HoldsNoReports reports whether a folder with this name is passed over.
func HoldsNoReports(folder string) bool {
	return slices.Contains([]string{".git", "node_modules"}, strings.ToLower(folder))
}

// LeftOutWarning tells of files that are named like reports, and are none.
func LeftOutWarning(names []string) string {
	return fmt.Sprintf("left out %s in no format that Inquest reads: %s", flake.Plural(len(names), "file"), flake.Some(names, 3))
}
