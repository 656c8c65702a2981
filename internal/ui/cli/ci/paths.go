package ci

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/formats"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
)

// stdin is the path that stands for standard input.
const stdin = "-"

// Open opens a path that a user gave.
func Open(c *console.Console, path string) (io.ReadCloser, error) {
	if path == stdin {
		return io.NopCloser(c.In), nil
	}
	return os.Open(path)
}

// DisplayName is what messages call a path that a user gave.
func DisplayName(path string) string {
	if path == stdin {
		return "standard input"
	}
	return path
}

// reports are the files that a command's paths come to.
type reports struct {
	paths    []string
	size     int64 // -1 if unknown
	warnings []string
	seen     map[string]bool
	// copies are the files that hold what came as streams, by the path that was given.
	copies map[string]string
}

// findReports expands files, folders and globs. Each must give at least one
// report, or a job whose tests never ran would pass for a clean one.
func findReports(paths []string) (*reports, error) {
	r := &reports{seen: map[string]bool{}}
	for _, path := range paths {
		if err := r.expand(path); err != nil {
			return nil, err
		}
	}
	if r.size > formats.MaxUploadBytes {
		return nil, fmt.Errorf("%s: %w", flake.Some(r.paths, 3), formats.TooLarge(formats.MaxUploadBytes))
	}
	if r.seen[stdin] {
		r.size = -1
	}
	return r, nil
}

func (r *reports) expand(path string) error {
	if path == stdin {
		r.add(path, 0)
		return nil
	}
	matches := []string{path}
	if _, err := os.Stat(path); err != nil && strings.ContainsAny(path, "*?[{") {
		if matches, err = doublestar.FilepathGlob(path, doublestar.WithFailOnIOErrors(), doublestar.WithNoFollow()); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		if len(matches) == 0 {
			return fmt.Errorf("%s: the glob matches no file: check that the tests ran, and where they write their reports", path)
		}
		slices.Sort(matches)
	}

	total := 0
	for _, match := range matches {
		info, err := os.Stat(match)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return fmt.Errorf("%s: no such file: check that the tests ran, and where they write their reports", match)
		case err != nil:
			return err
		case !info.IsDir():
			r.add(match, info.Size())
			total++
		default:
			n, err := r.walk(match)
			if total += n; err != nil {
				return err
			}
		}
	}
	if total == 0 {
		return fmt.Errorf("%s: the folder holds no test report: check that the tests ran, and where they write their reports", path)
	}
	return nil
}

// walk adds the reports below a folder, and counts them.
func (r *reports) walk(dir string) (count int, err error) {
	others, err := formats.WalkReports(dir+string(filepath.Separator), func(path string, size int64) {
		r.add(path, size)
		count++
	})
	if len(others) > 0 {
		r.warnings = append(r.warnings, formats.LeftOutWarning(others))
	}
	return count, err
}

func (r *reports) add(path string, size int64) {
	if path = filepath.Clean(path); !r.seen[path] {
		r.seen[path] = true
		r.paths, r.size = append(r.paths, path), r.size+size
	}
}
