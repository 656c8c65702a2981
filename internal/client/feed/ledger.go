package feed

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gofrs/flock"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Ledger is safe for concurrent use.
type Ledger struct {
	lock *flock.Flock
	file *os.File

	mu      sync.Mutex
	entries map[string]bool
}

// OpenLedger opens the ledger in a folder, making both if need be.
func OpenLedger(dir string) (*Ledger, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, unusable(err)
	}
	l := &Ledger{lock: flock.New(filepath.Join(dir, "lock")), entries: map[string]bool{}}
	if locked, err := l.lock.TryLock(); err != nil {
		return nil, unusable(err)
	} else if !locked {
		return nil, flake.Errorf(flake.ErrConflict, "another process is already doing this, and holds %s: let it go on, or stop it first", dir)
	}
	var err error
	if l.file, err = os.OpenFile(filepath.Join(dir, "done"), os.O_RDWR|os.O_CREATE, 0o600); err != nil {
		return nil, errors.Join(unusable(err), l.lock.Close())
	}
	if err := l.read(); err != nil {
		return nil, errors.Join(unusable(err), l.Close())
	}
	return l, nil
}

// read leaves the file at the end of its last whole line. A crash may have torn the next.
func (l *Ledger) read() error {
	data, err := io.ReadAll(l.file)
	if err != nil {
		return err
	}
	text := string(data)
	text = text[:strings.LastIndexByte(text, '\n')+1]
	for line := range strings.Lines(text) {
		l.entries[strings.TrimSuffix(line, "\n")] = true
	}
	if err := l.file.Truncate(int64(len(text))); err != nil {
		return err
	}
	_, err = l.file.Seek(0, io.SeekEnd)
	return err
}

// Has reports whether an entry has been added.
func (l *Ledger) Has(entry string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.entries[entry]
}

// Add returns once an entry, which must be one line, is on disk.
func (l *Ledger) Add(entry string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	_, err := l.file.WriteString(entry + "\n")
	if err := errors.Join(err, l.file.Sync()); err != nil {
		return unusable(err)
	}
	l.entries[entry] = true
	return nil
}

// Close lets another process have the ledger.
func (l *Ledger) Close() error { return errors.Join(l.file.Close(), l.lock.Close()) }

func unusable(err error) error {
	return fmt.Errorf("cannot keep a record of what is done (%w): check the data folder, or choose another with --data", err)
}
