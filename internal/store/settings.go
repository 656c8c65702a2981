package store

import (
	"bytes"
	"context"
	"encoding/json"
)

// editJSON reads a row's column of JSON over the defaults in settings, edits them, and
// writes them back if that changed any. Only then does it return what they were before.
// The transaction must hold the row's lock.
func editJSON[T any](ctx context.Context, t *tx, table, column string, id int64, settings *T, edit func(*T) error) (old *T, err error) {
	var stored []byte
	if err := t.QueryRowContext(ctx, `SELECT `+column+` FROM `+table+` WHERE id = $1`, id).Scan(&stored); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(stored, settings); err != nil {
		return nil, err
	}
	before, err := json.Marshal(settings)
	if err != nil {
		return nil, err
	}
	if err := edit(settings); err != nil {
		return nil, err
	}
	after, err := json.Marshal(settings)
	if err != nil || bytes.Equal(before, after) {
		return nil, err
	}
	if _, err := t.ExecContext(ctx, `UPDATE `+table+` SET `+column+` = $2 WHERE id = $1`, id, string(after)); err != nil {
		return nil, err
	}
	err = json.Unmarshal(before, &old)
	return old, err
}
