package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// In this package's queries, "column + 0" keeps a planner from using an index on
// that column where another is far more selective.

// querier is a database or a transaction.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// each runs a query, and for each row scans it into dest and calls fn. Fn must
// not query: it holds a connection.
func each(ctx context.Context, q querier, query string, args, dest []any, fn func() error) error {
	rows, err := q.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(dest...); err != nil {
			return err
		}
		if err := fn(); err != nil {
			return err
		}
	}
	return rows.Err()
}

// eachIn is each for a query that ends in "IN", with any number of ids.
func eachIn(ctx context.Context, q querier, query string, ids []int64, args, dest []any, fn func() error) error {
	for chunk := range slices.Chunk(ids, idsPerQuery) {
		if err := each(ctx, q, query+" "+idList(chunk), args, dest, fn); err != nil {
			return err
		}
	}
	return nil
}

const idsPerQuery = 1000

// idList writes one or more ids as SQL.
func idList(ids []int64) string {
	list := []byte("(")
	for _, id := range ids {
		list = append(strconv.AppendInt(list, id, 10), ',')
	}
	list[len(list)-1] = ')'
	return string(list)
}

// found turns "no rows" into false.
func found(err error) (bool, error) {
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	}
	return err == nil, err
}

// changed reports whether a statement affected any row.
func changed(result sql.Result, err error) (bool, error) {
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	return rows > 0, err
}

func fromMicros(micros int64) time.Time { return time.UnixMicro(micros).UTC() }

// tx is a write to one project.
type tx struct {
	*sql.Tx
	store      *Store
	project    int64
	inBulk     bool                 // see openForBulk
	statements map[string]*sql.Stmt // closed with the transaction
}

// prepared returns a statement that is parsed only once in the transaction.
func (t *tx) prepared(ctx context.Context, query string) (*sql.Stmt, error) {
	if t.statements[query] == nil {
		statement, err := t.PrepareContext(ctx, query)
		if err != nil {
			return nil, err
		}
		if t.statements == nil {
			t.statements = map[string]*sql.Stmt{}
		}
		t.statements[query] = statement
	}
	return t.statements[query], nil
}

// table adds a project's rows to one table, several to a statement.
type table struct {
	tx      *tx
	name    string
	columns []string
	// parents are flushed first, as this table's rows may refer to theirs.
	parents []*table
	pending []any
	// storedID is the last id from before the transaction, once counted.
	storedID, added int64
	counted         bool
	batch           string // the statement for a full batch
}

func (t *tx) table(name, columns string, parents ...*table) *table {
	return &table{tx: t, name: name, columns: strings.Fields("project_id " + columns), parents: parents}
}

// wasEmpty reports whether the project had no rows here before this transaction.
func (t *table) wasEmpty(ctx context.Context) (bool, error) {
	if !t.counted {
		query := `SELECT COALESCE(MAX(id), 0) FROM ` + t.name + ` WHERE project_id = $1`
		if err := t.tx.QueryRowContext(ctx, query, t.tx.project).Scan(&t.storedID); err != nil {
			return false, err
		}
		t.counted = true
	}
	return t.storedID == 0, nil
}

// nextID returns an id that is free in the project.
func (t *table) nextID(ctx context.Context) (int64, error) {
	_, err := t.wasEmpty(ctx)
	t.added++
	return t.storedID + t.added, err
}

// add queues a row. It is written by the time that flush returns.
func (t *table) add(ctx context.Context, values ...any) error {
	t.pending = append(t.pending, t.tx.project)
	return t.addRow(ctx, values)
}

func (t *table) addRow(ctx context.Context, values []any) error {
	t.pending = append(t.pending, values...)
	if len(t.pending) < t.batchRows()*len(t.columns) {
		return nil
	}
	return t.flush(ctx)
}

// append writes one row at once, under the next id, which is its first column.
func (t *table) append(ctx context.Context, values ...any) (int64, error) {
	id, err := t.nextID(ctx)
	if err == nil {
		err = t.add(ctx, append([]any{id}, values...)...)
	}
	if err != nil {
		return 0, err
	}
	return id, t.flush(ctx)
}

// batchRows is large where a statement costs a round trip. While SQLite checks foreign keys it is fastest
// with one row, as for more it journals each statement. Its driver binds values in the square of their number.
func (t *table) batchRows() int {
	switch {
	case t.tx.store.postgres:
		return 200
	case t.tx.inBulk:
		return 6
	default:
		return 1
	}
}

func (t *table) flush(ctx context.Context) error {
	for _, parent := range t.parents {
		if err := parent.flush(ctx); err != nil {
			return err
		}
	}
	rows := len(t.pending) / len(t.columns)
	if rows == 0 {
		return nil
	}
	query := t.batch
	if rows != t.batchRows() {
		query = t.insert(rows)
	} else if query == "" {
		query = t.insert(rows)
		t.batch = query
	}
	statement, err := t.tx.prepared(ctx, query)
	if err == nil {
		// The transaction already ends with ctx. To watch it again, SQLite's driver
		// would start a goroutine for each row.
		_, err = statement.ExecContext(context.WithoutCancel(ctx), t.pending...)
	}
	t.pending = t.pending[:0]
	if err != nil {
		return fmt.Errorf("add %s: %w", t.name, err)
	}
	return nil
}

func (t *table) insert(rows int) string {
	var query strings.Builder
	verb := "INSERT"
	if t.tx.inBulk {
		verb = "INSERT OR FAIL" // which needs no journal. Any error undoes the whole transaction.
	}
	fmt.Fprintf(&query, "%s INTO %s (%s) VALUES (", verb, t.name, strings.Join(t.columns, ", "))
	for i := range rows * len(t.columns) {
		if i > 0 && i%len(t.columns) == 0 {
			query.WriteString("), (")
		} else if i > 0 {
			query.WriteString(", ")
		}
		if t.tx.store.postgres {
			query.WriteString("$" + strconv.Itoa(i+1))
		} else {
			query.WriteString("?") // bound by position, which is faster
		}
	}
	query.WriteString(")")
	return query.String()
}

// dictionary is a table that holds each distinct value once, under its digest.
// Its first columns are id and digest.
type dictionary struct {
	*table
	ids map[digest]int64
}

type digest [16]byte

func (t *tx) dictionary(name, columns string) dictionary {
	return dictionary{t.table(name, "id digest "+columns), map[digest]int64{}}
}

// id returns the id of the value with this digest. If there is none yet, it adds
// one with the remaining columns from values.
func (d dictionary) id(ctx context.Context, key digest, values func() ([]any, error)) (int64, error) {
	if id, ok := d.ids[key]; ok {
		return id, nil
	}
	id, ok, err := d.stored(ctx, key)
	if err != nil {
		return 0, err
	}
	if !ok {
		rest, err := values()
		if err != nil {
			return 0, err
		}
		if id, err = d.nextID(ctx); err != nil {
			return 0, err
		}
		if err := d.add(ctx, append([]any{id, key[:]}, rest...)...); err != nil {
			return 0, err
		}
	}
	d.ids[key] = id
	return id, nil
}

func (d dictionary) stored(ctx context.Context, key digest) (id int64, ok bool, err error) {
	if empty, err := d.wasEmpty(ctx); empty || err != nil {
		return 0, false, err
	}
	lookup, err := d.tx.prepared(ctx, `SELECT id FROM `+d.name+` WHERE project_id = $1 AND digest = $2`)
	if err != nil {
		return 0, false, err
	}
	ok, err = found(lookup.QueryRowContext(ctx, d.tx.project, key[:]).Scan(&id))
	return id, ok, err
}
