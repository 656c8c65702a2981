package store

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
)

// tables lists every table, each after those that it refers to.
var tables = strings.Fields(`
	orgs projects runs envs tests rosters uploads reports failure_texts signatures attempts
	wishes investigations evidence stages verdicts provenance idempotency_keys request_keys provider_calls
	answers beginnings sources rulings ruled_tests quarantine aliases audit_log searches captures repairs reviews destinations tickets stale_comments
	members tokens sessions bindings repositories org_audit_log encryption`)

// CopyFrom fills a store that has never been used with all that another holds at one
// moment, whole or not at all, and counts the rows. What is sealed stays so, and
// needs no key.
func (s *Store) CopyFrom(ctx context.Context, source *Store) (rows int, err error) {
	options := &sql.TxOptions{ReadOnly: true}
	if source.postgres {
		options.Isolation = sql.LevelRepeatableRead
	}
	moment, err := source.db.BeginTx(ctx, options)
	if err != nil {
		return 0, err
	}
	defer moment.Rollback() //nolint:errcheck // it only reads

	err = s.write(ctx, 0, func(t *tx) error {
		if err := t.clearUnused(ctx); err != nil {
			return err
		}
		for _, name := range tables {
			n, err := t.copyTable(ctx, moment, name)
			if rows += n; err != nil {
				return fmt.Errorf("copy %s: %w", name, err)
			}
		}
		if !s.postgres {
			return nil
		}
		_, err := t.ExecContext(ctx, `
			SELECT setval(pg_get_serial_sequence('orgs', 'id'), (SELECT MAX(id) FROM orgs)), setval(pg_get_serial_sequence('projects', 'id'), (SELECT MAX(id) FROM projects));
			ANALYZE `+strings.Join(tables, ", "))
		return err
	})
	return rows, err
}

// CheckUnused fails with flake.ErrConflict if CopyFrom would, as the store has been used.
func (s *Store) CheckUnused(ctx context.Context) error {
	for _, name := range slices.Backward(tables) {
		if err := checkUnused(ctx, s.db, name); err != nil {
			return err
		}
	}
	return nil
}

// rowsOfNew are those that a new database starts with.
var rowsOfNew = map[string]int{"orgs": 1, "projects": 1, "encryption": 1}

func checkUnused(ctx context.Context, q querier, table string) error {
	used, err := found(q.QueryRowContext(ctx, `SELECT 1 FROM `+table+` LIMIT 1 OFFSET $1`, rowsOfNew[table]).Scan(new(int)))
	if used {
		return flake.Errorf(flake.ErrConflict, "the database is not empty (it has %s), and nothing is ever overwritten: restore into a new data folder or an empty database", table)
	}
	return err
}

// clearUnused removes the rows that a new database starts with, and fails if it has others.
func (t *tx) clearUnused(ctx context.Context) error {
	for _, name := range slices.Backward(tables) {
		err := checkUnused(ctx, t, name)
		if err == nil && rowsOfNew[name] > 0 {
			_, err = t.ExecContext(ctx, `DELETE FROM `+name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *tx) copyTable(ctx context.Context, source querier, name string) (count int, err error) {
	columns, err := t.columns(ctx, name)
	if err != nil {
		return 0, err
	}
	to, row := &table{tx: t, name: name}, make([]any, len(columns))
	for _, c := range columns {
		to.columns = append(to.columns, c.Name())
	}
	const mostPending = 8 << 20
	pending := 0
	err = each(ctx, source, `SELECT `+strings.Join(to.columns, ", ")+` FROM `+name, nil, pointers(row), func() error {
		for i, value := range row {
			switch value := value.(type) {
			case int64:
				if columns[i].DatabaseTypeName() == "BOOL" { // SQLite has no such type
					row[i] = value != 0
				}
			case []byte:
				pending += len(value)
			}
		}
		if count++; pending > mostPending {
			pending = 0
			if err := to.flush(ctx); err != nil {
				return err
			}
		}
		return to.addRow(ctx, row)
	})
	if err != nil {
		return 0, err
	}
	return count, to.flush(ctx)
}

func (t *tx) columns(ctx context.Context, table string) ([]*sql.ColumnType, error) {
	rows, err := t.QueryContext(ctx, `SELECT * FROM `+table+` LIMIT 0`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	return rows.ColumnTypes()
}
