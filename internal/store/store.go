// Package store keeps results and investigations, in SQLite or PostgreSQL, with
// one set of queries.
//
// Writes to a project take turns. That makes its ids dense and its uploads
// ordered, so "every upload up to id N" is a snapshot that needs no transaction.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"sync"

	_ "github.com/jackc/pgx/v5/stdlib" // registers the driver "pgx"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/signature"
	"github.com/inquest-ci/inquest/schema"
)

// Store is an open database. It is safe for concurrent use, also beside other
// processes.
type Store struct {
	db       *sql.DB
	postgres bool
	file     *sqliteFile // nil for PostgreSQL, and for a read-only file
	space    spaceCheck
	// queues holds a chan struct{} for each project. This process's writes wait
	// their turn there, not on a connection that other projects need.
	queues sync.Map

	keys keyring

	signatureVersion int64
	signature        func(signature.Texts) flake.Signature
}

// OpenPostgres connects to a PostgreSQL database. It gives an empty one its schema,
// and migrates any other only with upgrade, since that shuts out older processes.
func OpenPostgres(ctx context.Context, databaseURL string, upgrade bool) (*Store, error) {
	turn, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 600))
	if err != nil {
		return nil, err
	}
	s, err := open(ctx, "pgx", databaseURL, goose.DialectPostgres, "postgres", upgrade, goose.WithSessionLocker(turn))
	if err != nil {
		return nil, fmt.Errorf("open PostgreSQL: %w", err)
	}
	s.postgres = true
	return s, nil
}

func open(ctx context.Context, driver, source string, dialect goose.Dialect, folder string, upgrade bool, options ...goose.ProviderOption) (*Store, error) {
	db, err := sql.Open(driver, source)
	if err != nil {
		return nil, err
	}
	const connections = 16
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	if err := migrate(ctx, db, dialect, folder, upgrade, options); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &Store{db: db, signatureVersion: signature.Version, signature: signature.Of}, nil
}

func migrate(ctx context.Context, db *sql.DB, dialect goose.Dialect, folder string, upgrade bool, options []goose.ProviderOption) error {
	files, err := fs.Sub(schema.Migrations, folder)
	if err != nil {
		return err
	}
	migrations, err := goose.NewProvider(dialect, db, files, append(options, goose.WithTableName("schema_versions"))...)
	if err != nil {
		return err
	}
	sources := migrations.ListSources()
	known := sources[len(sources)-1].Version
	switch current, err := migrations.GetDBVersion(ctx); {
	case err != nil:
		return err
	case current > known:
		return flake.Errorf(flake.ErrConflict, "its schema is version %d and this Inquest knows only %d: upgrade Inquest", current, known)
	case current < known && current > 0 && !upgrade:
		return flake.Errorf(flake.ErrConflict, "its schema is version %d and this Inquest needs %d: run `inquest migrate`", current, known)
	case current < known:
		_, err = migrations.Up(ctx)
		return err
	default:
		return nil
	}
}

// Close closes the database.
func (s *Store) Close() error {
	if s.file == nil {
		return s.db.Close()
	}
	return s.file.close()
}

// Ping checks that the database answers, and that this process has the keys to it.
func (s *Store) Ping(ctx context.Context) error { return s.checkKeys(ctx, s.db) }

// write runs fn in a transaction, as the project's only writer. Project 0 means
// that fn touches none.
func (s *Store) write(ctx context.Context, project int64, fn func(*tx) error) error {
	return s.writeThrough(ctx, s.db, project, fn)
}

func (s *Store) writeThrough(ctx context.Context, db *sql.DB, project int64, fn func(*tx) error) (err error) {
	defer func() { err = s.explain(err) }()
	// Each statement must see what the project's last writer did.
	key, options := project, &sql.TxOptions{Isolation: sql.LevelReadCommitted}
	if !s.postgres { // SQLite has one writer for all projects
		key, options = 0, nil
	}
	stored, _ := s.queues.LoadOrStore(key, make(chan struct{}, 1))
	queue := stored.(chan struct{})
	if s.file != nil {
		s.file.writers.Add(1)
		defer s.file.afterWrite(ctx)
	}
	select {
	case queue <- struct{}{}:
		defer func() { <-queue }()
	case <-ctx.Done():
		return ctx.Err()
	}
	// SQLite's own wait cannot be cancelled, so it is short and repeated.
	sqlTx, err := db.BeginTx(ctx, options)
	for isBusy(err) {
		sqlTx, err = db.BeginTx(ctx, options)
	}
	if err != nil {
		return err
	}
	defer sqlTx.Rollback() //nolint:errcheck // after a commit it has nothing to do

	t := &tx{Tx: sqlTx, store: s, project: project, inBulk: db != s.db}
	if s.postgres && project != 0 { // even with no row, it would hold up a lock of the table
		if _, err := t.ExecContext(ctx, `SELECT FROM projects WHERE id = $1 FOR NO KEY UPDATE`, project); err != nil {
			return err
		}
	}
	if err := fn(t); err != nil {
		return err
	}
	if s.file != nil {
		if err := stamp(ctx, sqlTx); err != nil {
			return err
		}
	}
	return sqlTx.Commit()
}
