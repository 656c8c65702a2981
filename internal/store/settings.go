package store

import (
	"bytes"
	"context"
	"encoding/json"
)

// editJSON reads a row's column of JSON over the defaults in settings, edits them, and
// writes them back if that changed any. The transaction must hold the row's lock.
func editJSON[T any](ctx context.Context, t *tx, table, column string, id int64, settings *T, edit func(*T) error) (changed bool, err error) {
	var stored []byte
	if err := t.QueryRowContext(ctx, `SELECT `+column+` FROM `+table+` WHERE id = $1`, id).Scan(&stored); err != nil {
		return false, err
	}
	if err := json.Unmarshal(stored, settings); err != nil {
		return false, err
	}
	before, err := json.Marshal(settings)
	if err != nil {
		return false, err
	}
	if err := edit(settings); err != nil {
		return false, err
	}
	after, err := json.Marshal(settings)
	if err != nil || bytes.Equal(before, after) {
		return false, err
	}
	_, err = t.ExecContext(ctx, `UPDATE `+table+` SET `+column+` = $2 WHERE id = $1`, id, string(after))
	return err == nil, err
}
