package ci

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"

	"github.com/inquest-ci/inquest/internal/formats"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
)

// keepStreams copies the reports that can be read only once, which are standard input
// and pipes, so that an upload can be sent again. After it the reports' size is known.
func (r *reports) keepStreams(ctx context.Context, c *console.Console) (discard func(), err error) {
	var dir string
	discard = func() { _ = os.RemoveAll(dir) } // the system clears what is left
	if r.copies == nil {
		r.copies = map[string]string{}
	}
	r.size = 0
	for i, path := range r.paths {
		if r.copies[path] == "" && isStream(path) {
			if dir == "" {
				if dir, err = os.MkdirTemp("", "inquest-reports-"); err != nil {
					return nil, fmt.Errorf("cannot keep %s in the temporary folder (%w): set TMPDIR, or give a file", DisplayName(path), err)
				}
			}
			r.copies[path] = filepath.Join(dir, strconv.Itoa(i))
			if err := copyStream(ctx, c, r.copies[path], path); err != nil {
				discard()
				return nil, fmt.Errorf("%s: %w", DisplayName(path), err)
			}
		}
		if info, err := os.Stat(r.source(path)); err == nil { // or else sending it will say
			r.size += info.Size()
		}
	}
	return discard, nil
}

// source is where to read a report from.
func (r *reports) source(path string) string {
	if kept, ok := r.copies[path]; ok {
		return kept
	}
	return path
}

func isStream(path string) bool {
	info, err := os.Stat(path)
	return path == stdin || err == nil && !info.Mode().IsRegular()
}

// copyStream returns when the context ends, even if the stream never does.
func copyStream(ctx context.Context, c *console.Console, to, from string) error {
	done := make(chan error, 1)
	go func() {
		done <- console.WriteFile(to, func(w io.Writer) error {
			stream, err := Open(c, from)
			if err != nil {
				return err
			}
			defer stream.Close()
			n, err := io.Copy(w, io.LimitReader(stream, formats.MaxUploadBytes+1))
			if n > formats.MaxUploadBytes {
				return formats.TooLarge(formats.MaxUploadBytes)
			}
			return err
		})
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
