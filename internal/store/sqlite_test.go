package store

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/inquest-ci/inquest/internal/flake"
)

// folder is one with a SQLite database.
type folder struct {
	*testing.T
	path string
}

func newFolder(t *testing.T) folder { return folder{t, filepath.Join(t.TempDir(), "inquest.db")} }

func (f folder) open() *Store {
	s := must(OpenSQLite(f.Context(), f.path))
	f.Cleanup(func() { _ = s.Close() })
	return s
}

func (f folder) project(s *Store) Project {
	return must(s.Project(f.Context(), flake.ProjectRef{Org: flake.DefaultOrg, Project: flake.DefaultProject}))
}

func (f folder) save(s *Store, run int) error {
	_, err := f.project(s).SaveUploads(f.Context(), []flake.Upload{upload(run, "a=boom")}, epoch)
	return err
}

func (f folder) uploads() int64 { return must(f.project(f.open()).Snapshot(f.Context())).Through }

// take copies a file of another folder's database, by its ending.
func (f folder) take(from folder, ending string) {
	must(0, os.WriteFile(f.path+ending, must(os.ReadFile(from.path+ending)), 0o600))
}

func TestTheDatabasesFileAloneHasEveryUploadOnceItIsStored(t *testing.T) {
	live, cached := newFolder(t), newFolder(t)
	s := live.open()
	must(0, live.save(s, 1))
	if cached.take(live, ""); cached.uploads() != 1 {
		t.Error("the copy lacks the upload")
	}
}

func TestALogIsAppliedOnlyToItsOwnDatabase(t *testing.T) {
	live, crashed, mixed, other := newFolder(t), newFolder(t), newFolder(t), newFolder(t)
	s := live.open()
	must(0, live.save(s, 1))
	reader := must(s.db.Conn(t.Context())) // it keeps the next uploads in the log
	defer reader.Close()
	must(reader.ExecContext(t.Context(), `BEGIN; SELECT COUNT(*) FROM uploads`))
	must(0, live.save(s, 2))
	must(0, live.save(s, 3))

	crashed.take(live, "")
	if crashed.take(live, "-wal"); crashed.uploads() != 3 {
		t.Error("its own log was not applied")
	}
	must(0, other.save(other.open(), 9))
	mixed.take(other, "")
	mixed.take(live, "-wal")
	if _, err := OpenSQLite(t.Context(), mixed.path); err == nil || !strings.Contains(err.Error(), "another copy") {
		t.Fatalf("got %v", err)
	}
	if must(0, os.Remove(mixed.path+"-wal")); mixed.uploads() != 1 {
		t.Error("the refusal has changed the database")
	}
}

func TestAFullDiskIsNamedAndMakesTheStoreUnready(t *testing.T) {
	f := newFolder(t)
	s := f.open()
	f.project(s)
	s.db.SetMaxOpenConns(1)
	must(s.db.ExecContext(t.Context(), `PRAGMA max_page_count = 1`)) // it cannot go below what there is
	var err error
	for run := 0; err == nil && run < 1000; run++ {
		err = f.save(s, run)
	}
	for _, err := range []error{err, s.CheckWritable(t.Context())} {
		if err == nil || !strings.Contains(err.Error(), "disk is full") {
			t.Errorf("got %v", err)
		}
	}
}

func TestAnImportBreaksNoForeignKeyAndLeavesThemChecked(t *testing.T) {
	f := newFolder(t)
	s := f.open()
	var uploads []flake.Upload
	for run := range 20 {
		uploads = append(uploads, upload(run, "a=boom", fmt.Sprint("b", run, "=bang")))
	}
	must(f.project(s).SaveEach(f.Context(), slices.Values(uploads), epoch))
	var broken int
	if must(0, s.db.QueryRowContext(f.Context(), `SELECT count(*) FROM pragma_foreign_key_check`).Scan(&broken)); broken != 0 || f.uploads() != 20 {
		t.Errorf("%d rows of %d uploads refer to nothing", broken, f.uploads())
	}
	err := f.project(s).write(f.Context(), "move", func(t *tx) error {
		_, err := t.ExecContext(f.Context(), `UPDATE uploads SET run_id = 1000`)
		return err
	})
	if err == nil || !strings.Contains(err.Error(), "FOREIGN KEY") {
		t.Errorf("a later write gave %v", err)
	}
}
