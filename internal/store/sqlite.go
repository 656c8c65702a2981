package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/inquest-ci/inquest/internal/flake"
)

// OpenSQLite opens the database in a file, creating or migrating it as needed.
// One in a folder that cannot be written is opened for reading.
func OpenSQLite(ctx context.Context, path string) (*Store, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	s, err := openWritable(ctx, path)
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) || hasSQLiteCode(err, sqlite3.SQLITE_READONLY) {
		return openReadOnly(ctx, path)
	}
	return s, err
}

func openWritable(ctx context.Context, path string) (_ *Store, err error) {
	// SQLite does not wait its turn to switch a new file to WAL, nor goose to migrate.
	turn := flock.New(path+".lock", flock.SetFlag(os.O_CREATE|os.O_RDWR))
	if _, err := turn.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return nil, fmt.Errorf("lock %s: %w", path, err)
	}
	defer func() { err = errors.Join(err, turn.Unlock()) }()

	inUse, err := markInUse(path)
	if err != nil {
		return nil, err
	}
	s, err := open(ctx, "sqlite", writableSource(path, "foreign_keys(on)"), goose.DialectSQLite3, "sqlite", true)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), inUse.Close())
	}
	s.file = newSQLiteFile(path, s.db, inUse)
	return s, nil
}

func writableSource(path, foreignKeys string) string {
	return sqliteSource(path, url.Values{
		"_txlock": {"immediate"},
		"_pragma": {"busy_timeout(2000)", "journal_mode(wal)", "synchronous(full)", foreignKeys, "cache_size(-4000)", "journal_size_limit(4000000)"},
	})
}

// openForBulk opens the file again, without checks of foreign keys, which take two fifths of the time to add many rows.
func (f *sqliteFile) openForBulk() (*sql.DB, error) {
	return sql.Open("sqlite", writableSource(f.path, "foreign_keys(off)"))
}

func sqliteSource(path string, settings url.Values) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: settings.Encode()}).String()
}

func openReadOnly(ctx context.Context, path string) (*Store, error) {
	const advice = "copy the folder to where it can be written, and give that as --data"
	if log, err := os.Stat(path + "-wal"); err == nil && log.Size() > 0 {
		return nil, fmt.Errorf("%s is read-only, and its newest results are still in %s: %s", filepath.Dir(path), log.Name(), advice)
	}
	s, err := open(ctx, "sqlite", sqliteSource(path, url.Values{"mode": {"ro"}, "immutable": {"1"}}), goose.DialectSQLite3, "sqlite", false)
	if err != nil {
		return nil, fmt.Errorf("%s is read-only, and cannot be opened as it is (%s): %s", filepath.Dir(path), err.Error(), advice)
	}
	return s, nil
}

// markInUse takes a lock that all who have the file open share. The first of them checks the log.
func markInUse(path string) (*flock.Flock, error) {
	inUse := flock.New(path + ".in-use")
	first, err := inUse.TryLock()
	if first {
		err = errors.Join(checkLog(path), inUse.Unlock())
	}
	if err == nil {
		err = inUse.RLock()
	}
	return inUse, err
}

// sqliteFile keeps all results in the database's own file whenever nothing is being
// written, so that the file alone can be cached, and an old log is an empty one.
type sqliteFile struct {
	path    string
	db      *sql.DB
	inUse   *flock.Flock
	writers atomic.Int64
	rested  *time.Timer
}

const restAfter = 200 * time.Millisecond

func newSQLiteFile(path string, db *sql.DB, inUse *flock.Flock) *sqliteFile {
	f := &sqliteFile{path: path, db: db, inUse: inUse}
	f.rested = time.AfterFunc(time.Hour, func() {
		// To empty the log it must hold off writers until readers are done, so it does so only when none is behind.
		if f.writers.Load() == 0 && (f.isBehind(context.Background(), "PASSIVE") || f.isBehind(context.Background(), "TRUNCATE")) {
			f.rested.Reset(5 * restAfter)
		}
	})
	return f
}

func (f *sqliteFile) afterWrite(ctx context.Context) {
	if f.writers.Add(-1) == 0 {
		f.isBehind(ctx, "PASSIVE")
		f.rested.Reset(restAfter)
	}
}

// isBehind copies the log into the file, and reports whether readers kept some from that.
// After an error the log still has it, and the next write tries again.
func (f *sqliteFile) isBehind(ctx context.Context, mode string) bool {
	var busy, frames, copied int
	err := f.db.QueryRowContext(ctx, `PRAGMA wal_checkpoint(`+mode+`)`).Scan(&busy, &frames, &copied)
	return err == nil && (busy != 0 || copied < frames)
}

func (f *sqliteFile) close() error {
	f.rested.Stop()
	return errors.Join(f.db.Close(), f.inUse.Close())
}

func hasSQLiteCode(err error, code int) bool {
	const primaryCode = 0xff
	e, ok := errors.AsType[*sqlite.Error](err)
	return ok && e.Code()&primaryCode == code
}

func isBusy(err error) bool { return hasSQLiteCode(err, sqlite3.SQLITE_BUSY) }

var errReadOnly = flake.Errorf(flake.ErrUnavailable, "the data folder is read-only, so nothing was stored: make it writable, or give another with --data")
