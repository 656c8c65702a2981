package store

import (
	"bytes"
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
)

// column is one of a table, with the table's primary key.
type column struct{ table, key, name string }

// sealedColumns are all that may quote a test's output or a captured page.
var sealedColumns = []column{
	{"reports", "project_id, upload_id, position", "body"},
	{"failure_texts", "project_id, id", "message"},
	{"failure_texts", "project_id, id", "output"},
	{"signatures", "project_id, id", "signature"},
	{"evidence", "project_id, investigation_id", "body"},
	{"stages", "project_id, investigation_id, name", "output"},
	{"verdicts", "project_id, investigation_id, position", "finding"},
	{"answers", "project_id, id", "answer"},
	{"answers", "project_id, id", "evidence"},
	{"sources", "project_id, kind, name", "body"},
	{"rulings", "project_id, id", "record"},
	{"ruled_tests", "project_id, test_id, ruling_id", "errors"},
	{"captures", "project_id, sha256", "body"},
	{"searches", "org_id, digest", "sources"},
	{"repairs", "project_id, id", "record"},
	{"reviews", "project_id, id", "record"},
	{"destinations", "project_id", "record"},
	{"tickets", "project_id, id", "record"},
	{"encryption", "id", "index_key"},
}

// UseKeys gives the store its keys, separated by commas, before it is used. It fails
// unless they fit the database. One that is not yet encrypted becomes so, which
// shuts out every process that has no key; if it has data, only with mayShutOut.
// That also finishes an encryption that was interrupted.
func (s *Store) UseKeys(ctx context.Context, list string, mayShutOut bool) (err error) {
	if s.keys, err = parseKeys(list); err != nil {
		return err
	}
	encrypted, err := s.readIndexKey(ctx, s.db)
	if err != nil || len(s.keys.keys) == 0 {
		return err
	}
	var used, finished bool
	err = s.db.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM uploads), EXISTS (SELECT 1 FROM encryption WHERE finished)`).Scan(&used, &finished)
	switch {
	case err != nil, encrypted && (finished || !mayShutOut):
		return err
	case used && !mayShutOut:
		return flake.Errorf(flake.ErrConflict, "INQUEST_ENCRYPTION_KEY is set, and the database is not encrypted yet: run `inquest migrate` with it")
	case !encrypted:
		if err := s.write(ctx, 0, func(t *tx) error { return s.makeIndexKey(ctx, t) }); err != nil {
			return fmt.Errorf("turn encryption on: %w", err)
		}
	}
	_, err = s.Rekey(ctx)
	return err
}

// storedIndexKey returns nil if the database is not encrypted.
func (s *Store) storedIndexKey(ctx context.Context, q querier) ([]byte, error) {
	var sealed []byte
	if ok, err := found(q.QueryRowContext(ctx, `SELECT index_key FROM encryption`).Scan(&sealed)); !ok {
		return nil, err
	}
	return s.keys.unpack(sealed)
}

func (s *Store) readIndexKey(ctx context.Context, q querier) (ok bool, err error) {
	s.keys.index, err = s.storedIndexKey(ctx, q)
	return s.keys.index != nil, err
}

// makeIndexKey also keys the digests that are stored, while nothing else writes.
func (s *Store) makeIndexKey(ctx context.Context, t *tx) error {
	if s.postgres {
		if _, err := t.ExecContext(ctx, `LOCK TABLE orgs, projects IN EXCLUSIVE MODE`); err != nil {
			return err
		}
	}
	if ok, err := s.readIndexKey(ctx, t); ok || err != nil { // another process was first
		return err
	}
	s.keys.index = []byte(rand.Text())
	for _, c := range []column{{"failure_texts", "project_id, id", "digest"}, {"signatures", "project_id, id", "digest"}} {
		_, err := c.rewrite(ctx, t, everyProject, func(plain []byte) ([]byte, error) {
			keyed := s.keys.keyed(digest(plain))
			return keyed[:], nil
		})
		if err != nil {
			return err
		}
	}
	// They are only a cache, so all that is lost is the count towards today's budget.
	if _, err := t.ExecContext(ctx, `DELETE FROM searches`); err != nil {
		return err
	}
	_, err := t.ExecContext(ctx, `INSERT INTO encryption (id, index_key) VALUES (1, $1)`, s.keys.pack(s.keys.index))
	return err
}

// checkKeys keeps a process that started before the database was encrypted, rekeyed
// or restored from writing plain text, or what others could not read or match.
func (s *Store) checkKeys(ctx context.Context, q querier) error {
	index, err := s.storedIndexKey(ctx, q)
	if err == nil && !bytes.Equal(index, s.keys.index) {
		return flake.Errorf(flake.ErrUnavailable, "the database has been replaced since this process started: start it again")
	}
	return err
}

// Rekey seals with the first key every value that is not yet, and counts them. It is
// safe beside other processes, and to run again if it is stopped.
func (s *Store) Rekey(ctx context.Context) (resealed int, err error) {
	if len(s.keys.keys) == 0 {
		return 0, flake.Errorf(flake.ErrInvalid, "there is no key: set INQUEST_ENCRYPTION_KEY to the new one, a comma, and any old one")
	}
	for _, c := range sealedColumns {
		n, err := c.rewrite(ctx, s.db, everyProject, func(stored []byte) ([]byte, error) {
			if bytes.HasPrefix(stored, s.keys.keys[0].prefix) {
				return stored, nil
			}
			packed, err := s.keys.unseal(stored)
			return s.keys.seal(packed), err
		})
		if resealed += n; err != nil {
			return resealed, fmt.Errorf("encrypt %s again: %w", c.table, err)
		}
	}
	if err := s.dropOldValues(ctx); err != nil {
		return resealed, err
	}
	return resealed, s.write(ctx, 0, func(t *tx) error {
		_, err := t.ExecContext(ctx, `UPDATE encryption SET finished = TRUE`)
		return err
	})
}

// dropOldValues rewrites SQLite's files, whose free pages and log still have what was overwritten.
func (s *Store) dropOldValues(ctx context.Context) (err error) {
	for busy := !s.postgres; busy; busy = isBusy(err) {
		_, err = s.db.ExecContext(ctx, `VACUUM; PRAGMA wal_checkpoint(TRUNCATE)`)
	}
	return err
}

type executor interface {
	querier
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
}

const everyProject = 0

// rewrite passes each of a project's values in the column through change, and counts those that
// it changed. A value that another writer replaces meanwhile stands.
func (c column) rewrite(ctx context.Context, q executor, project int64, change func([]byte) ([]byte, error)) (count int, err error) {
	width := strings.Count(c.key, ",") + 1
	update := fmt.Sprintf(`UPDATE %s SET %s = $%d WHERE (%s) = (%s) AND %[2]s = $%[6]d`, c.table, c.name, width+2, c.key, placeholders(width), width+1)
	for after := []any(nil); ; {
		rows, err := c.batch(ctx, q, project, width, after)
		if err != nil || len(rows) == 0 {
			return count, err
		}
		for _, row := range rows {
			text, isText := row[width].(string)
			old, _ := row[width].([]byte)
			if isText {
				old = []byte(text)
			}
			next, err := change(old)
			args := append(row, next)
			if isText {
				args[width+1] = string(next)
			}
			for busy := err == nil && !bytes.Equal(old, next); busy; busy = isBusy(err) {
				if _, err = q.ExecContext(ctx, update, args...); err == nil {
					count++
				}
			}
			if after = row[:width]; err != nil {
				return count, err
			}
		}
	}
}

// batch reads the key and value of the next few rows.
func (c column) batch(ctx context.Context, q querier, project int64, width int, after []any) (rows [][]any, err error) {
	query := fmt.Sprintf(`SELECT %s, %s FROM %s WHERE %[2]s IS NOT NULL`, c.key, c.name, c.table)
	if project != everyProject {
		query += fmt.Sprint(` AND project_id = `, project)
	}
	if after != nil {
		query += fmt.Sprintf(` AND (%s) > (%s)`, c.key, placeholders(width))
	}
	row := make([]any, width+1)
	return rows, each(ctx, q, query+` ORDER BY `+c.key+` LIMIT 50`, after, pointers(row), func() error { rows = append(rows, append([]any{}, row...)); return nil })
}

// placeholders writes $1 to $n.
func placeholders(n int) string {
	list := make([]string, n)
	for i := range list {
		list[i] = fmt.Sprint("$", i+1)
	}
	return strings.Join(list, ", ")
}

func pointers(values []any) []any {
	dest := make([]any, len(values))
	for i := range values {
		dest[i] = &values[i]
	}
	return dest
}
