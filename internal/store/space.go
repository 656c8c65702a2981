package store

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/inquest-ci/inquest/internal/flake"
)

// spaceCheck remembers whether there is room to write.
type spaceCheck struct {
	mu    sync.Mutex
	err   error
	until time.Time
}

// explain names the cause of a write that failed for want of room or of permission.
func (s *Store) explain(err error) error {
	const diskFull, remembered = "53100", 10 * time.Second
	postgres, _ := errors.AsType[*pgconn.PgError](err)
	switch {
	case hasSQLiteCode(err, sqlite3.SQLITE_READONLY):
		return errReadOnly
	case hasSQLiteCode(err, sqlite3.SQLITE_FULL), postgres != nil && postgres.Code == diskFull:
		s.space.mu.Lock()
		defer s.space.mu.Unlock()
		s.space.err, s.space.until = flake.Errorf(flake.ErrUnavailable, "the database's disk is full, so nothing was stored: free some space"), time.Now().Add(remembered)
		return s.space.err
	default:
		return err
	}
}

// CheckWritable fails if an upload could not be stored: one has just found the disk full, or
// there is no room beside the database or in the temporary folder, where uploads wait.
func (s *Store) CheckWritable(ctx context.Context) error {
	s.space.mu.Lock()
	defer s.space.mu.Unlock()
	if time.Now().Before(s.space.until) {
		return s.space.err
	}
	var err error
	readOnly := s.file == nil
	if s.postgres {
		err = s.db.QueryRowContext(ctx, `SELECT current_setting('transaction_read_only') = 'on'`).Scan(&readOnly)
	} else if !readOnly {
		err = tryWriting(filepath.Dir(s.file.path), "the data folder")
	}
	if readOnly && err == nil {
		err = flake.Errorf(flake.ErrUnavailable, "the database is read-only")
	}
	s.space.err, s.space.until = errors.Join(err, tryWriting(os.TempDir(), "the temporary folder")), time.Now().Add(time.Second)
	return s.space.err
}

func tryWriting(dir, name string) error {
	const enough = 1 << 20
	file, err := os.CreateTemp(dir, "inquest-probe-")
	if err == nil {
		_, err = file.Write(make([]byte, enough))
		err = errors.Join(err, file.Close(), os.Remove(file.Name()))
	}
	if err != nil {
		return flake.Errorf(flake.ErrUnavailable, "%s is full or cannot be written: free some space", name)
	}
	return nil
}
