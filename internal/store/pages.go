package store

import (
	"context"
	"math"
	"strconv"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// page reads part of a list. The query's first column is the text by which it is
// ordered, its $1 is the cursor, and its other arguments start at $3.
func page[T any](ctx context.Context, q querier, query string, fields func(*T) []any, cursor string, limit int, args ...any) (views.Page[T], error) {
	if flake.CheckLabel("cursor", cursor) != nil {
		return views.Page[T]{}, badCursor(cursor)
	}
	var items []T
	var item T
	err := each(ctx, q, query+` LIMIT $2`, append([]any{cursor, limit + 1}, args...), fields(&item), func() error { items = append(items, item); return nil })
	return views.PageOf(items, limit, func(last T) string { return *fields(&last)[0].(*string) }), err
}

// position reads the cursor of a list that runs from its greatest id down.
func position(cursor string) (int64, error) {
	if cursor == "" {
		return math.MaxInt64, nil
	}
	at, err := strconv.ParseInt(cursor, 10, 64)
	if err != nil || at < 1 {
		return 0, badCursor(cursor)
	}
	return at, nil
}

func badCursor(cursor string) error {
	return flake.Errorf(flake.ErrInvalid, "the cursor %q is not one that this list gave: start again without it", cursor)
}
