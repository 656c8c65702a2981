package store

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/testenv"
	"github.com/inquest-ci/inquest/internal/wire/audit"
)

// fixture is one empty database, and its default project.
type fixture struct {
	*testing.T
	// open connects again, as another process would.
	open    func() (*Store, error)
	store   *Store
	project Project
}

// conform runs a test on each database.
func conform(t *testing.T, test func(f *fixture)) {
	t.Parallel()
	run := func(t *testing.T, open func() (*Store, error)) {
		f := &fixture{T: t, open: open}
		f.store = f.connect()
		f.project = must(f.store.Project(t.Context(), defaultRef))
		test(f)
	}
	t.Run("sqlite", func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "odd name?#%20.db")
		run(t, func() (*Store, error) { return OpenSQLite(t.Context(), path) })
	})
	t.Run("postgres", func(t *testing.T) {
		url := testenv.Postgres(t)
		run(t, func() (*Store, error) { return OpenPostgres(t.Context(), url, false) })
	})
}

var (
	defaultRef = flake.ProjectRef{Org: flake.DefaultOrg, Project: flake.DefaultProject}
	epoch      = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	note       = audit.Note{At: epoch, Actor: "ci", Why: "a reason"}
	farFuture  = epoch.AddDate(100, 0, 0)
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (f *fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) wantError(err, kind error) {
	f.Helper()
	if !errors.Is(err, kind) {
		f.Errorf("got error %v, want %v", err, kind)
	}
}

func want[T comparable](f *fixture, what string, got, want T) {
	f.Helper()
	if got != want {
		f.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func (f *fixture) connect() *Store {
	s := must(f.open())
	f.Cleanup(func() { f.check(s.Close()) })
	return s
}

// upload builds an upload of run n, which starts n hours after the epoch. Each
// result is "name" for a pass, or "name=message" for a failure.
func upload(n int, results ...string) flake.Upload {
	u := flake.Upload{Origin: flake.Origin{Attempt: 1, Run: flake.Run{
		ID: fmt.Sprint("r", n), Commit: fmt.Sprint("c", n), Branch: "main", StartedAt: epoch.Add(time.Duration(n) * time.Hour),
	}}}
	for i, result := range results {
		name, message, failed := strings.Cut(result, "=")
		r := flake.Result{Suite: "s", Name: name, Outcome: flake.Passed, Position: int32(i), Duration: flake.NoDuration}
		if failed {
			r.Outcome, r.Attempts = flake.Failed, []flake.Attempt{{Outcome: flake.Failed, Message: message, Output: "trace of " + message}}
		}
		u.Results = append(u.Results, r)
	}
	slices.SortFunc(u.Results, flake.CompareResults)
	return with(u, func(*flake.Upload) {})
}

// with changes an upload, and with it its digest.
func with(u flake.Upload, change func(*flake.Upload)) flake.Upload {
	change(&u)
	u.Digest = digestOf(fmt.Append(nil, u.Origin, u.Results))
	return u
}

func (f *fixture) save(uploads ...flake.Upload) Saved {
	return must(f.project.SaveUploads(f.Context(), uploads, epoch))
}

func (f *fixture) snapshot() Snapshot { return must(f.project.Snapshot(f.Context())) }

func (f *fixture) window(s Snapshot, name string) *flake.Window {
	tests := slices.DeleteFunc(must(s.Tests(f.Context())), func(t Test) bool { return t.Name != name })
	return must(s.Window(f.Context(), tests, must(s.Newest(f.Context(), farFuture)), Outcomes))
}

// strip writes a test's outcomes in order, a letter each.
func (f *fixture) strip(s Snapshot, name string) string {
	var letters []byte
	w := f.window(s, name)
	for _, h := range w.Histories {
		for _, chain := range w.ChainsOf(&h) {
			letters = append(letters, byte(chain.Outcome))
		}
	}
	return string(letters)
}

func (f *fixture) count(table string) int {
	var n int
	f.check(f.store.db.QueryRowContext(f.Context(), `SELECT COUNT(*) FROM `+table).Scan(&n))
	return n
}

func firstChains(w *flake.Window) []flake.Chain { return w.ChainsOf(&w.Histories[0]) }
