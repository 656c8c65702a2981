package engine

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/server/common/config"
	sqliteplugin "go.temporal.io/server/common/persistence/sql/sqlplugin/sqlite"
	"go.temporal.io/server/schema/sqlite"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/inquest-ci/inquest/internal/flake"
)

// retention is how long the history of a closed workflow is kept. It is the
// audit trail, so Temporal's default of a day will not do.
const retention = 400 * 24 * time.Hour

// schemaVersion is recorded in the database, as Temporal records none for SQLite.
// A server with another version needs a migration here first; a test holds that.
const schemaVersion = sqlite.Version + "/" + sqlite.VisibilityVersion

// DatabaseFile is the name of an engine's database in its folder.
const DatabaseFile = "temporal.db"

// Copy copies one folder's database, which may be in use, to a folder that has none.
func Copy(ctx context.Context, fromDir, toDir string) error {
	from, err := filepath.Abs(filepath.Join(fromDir, DatabaseFile))
	if err != nil {
		return err
	}
	db, err := sql.Open("sqlite", fileURL(from)+"?_pragma=busy_timeout(30000)")
	if err != nil {
		return err
	}
	defer db.Close()
	return saveAs(ctx, db, filepath.Join(toDir, DatabaseFile))
}

// emptyLog moves all that a stopped server wrote into the database's own file, so that the folder is safe to cache.
func emptyLog(path string) error {
	db, err := sql.Open("sqlite", fileURL(path)+"?mode=rw&_pragma=busy_timeout(2000)")
	if err != nil {
		return err
	}
	_, err = db.ExecContext(context.Background(), `PRAGMA wal_checkpoint(TRUNCATE)`)
	return errors.Join(err, db.Close())
}

func fileConfig(path string) *config.SQL {
	return &config.SQL{
		PluginName:   sqliteplugin.PluginName,
		DatabaseName: strings.TrimPrefix(fileURL(path), "file:"),
		// In WAL mode, "normal" survives a crash of the process. A power cut may lose
		// the last steps of a workflow, which are then repeated.
		ConnectAttributes: map[string]string{"mode": "rw", "journal_mode": "wal", "synchronous": "normal"},
	}
}

func fileURL(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

func prepareDatabase(ctx context.Context, path string, attributes map[string]enumspb.IndexedValueType) error {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return createDatabase(ctx, path, attributes)
	}
	db, err := sql.Open("sqlite", fileURL(path))
	if err != nil {
		return err
	}
	defer db.Close()
	var version string
	if err := db.QueryRowContext(ctx, `SELECT version FROM inquest_schema`).Scan(&version); err != nil {
		return fmt.Errorf("it is damaged, or not Inquest's; move it away to start with no workflow histories: %w", err)
	}
	if version != schemaVersion {
		return flake.Errorf(flake.ErrConflict, "it has Temporal's schema %s, which this Inquest (%s) does not know: upgrade Inquest", version, schemaVersion)
	}
	return nil
}

// createDatabase builds the database in memory and then puts it in place whole,
// so that a crash cannot leave half a schema.
func createDatabase(ctx context.Context, path string, attributes map[string]enumspb.IndexedValueType) error {
	// Temporal sets up the schema of a database in memory by itself.
	memory := &config.SQL{
		PluginName: sqliteplugin.PluginName, DatabaseName: rand.Text(),
		ConnectAttributes: map[string]string{"mode": "memory", "cache": "shared"},
	}
	namespace, err := sqlite.NewNamespaceConfig(clusterName, Namespace, false, attributes)
	if err != nil {
		return err
	}
	namespace.Detail.Config.Retention = durationpb.New(retention)
	if err := sqlite.CreateNamespaces(memory, namespace); err != nil {
		return err
	}

	db, err := sql.Open("sqlite", "file:"+memory.DatabaseName+"?mode=memory&cache=shared")
	if err != nil {
		return err
	}
	defer db.Close()
	if _, err := db.ExecContext(ctx, `CREATE TABLE inquest_schema AS SELECT ? AS version`, schemaVersion); err != nil {
		return err
	}
	return saveAs(ctx, db, path)
}

func saveAs(ctx context.Context, db *sql.DB, path string) error {
	draft := path + ".new"
	for _, leftover := range []string{draft, path + "-wal", path + "-shm"} {
		if err := os.RemoveAll(leftover); err != nil {
			return err
		}
	}
	if _, err := db.ExecContext(ctx, `VACUUM INTO ?`, draft); err != nil {
		return err
	}
	return os.Rename(draft, path)
}
