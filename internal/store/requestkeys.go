package store

import (
	"context"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Idempotency is a caller's name for one request.
type Idempotency struct {
	Key string
	// Request is a hash of what was asked.
	Request string
}

func (i Idempotency) reused() error {
	return flake.Errorf(flake.ErrConflict, "the Idempotency-Key %q was already used for a different request: use a new key for each", i.Key)
}

const requestKeyKept = 7 * 24 * time.Hour

// UseKey fails with flake.ErrConflict if another request has lately had the key. An empty key is nobody's.
func (p Project) UseKey(ctx context.Context, i Idempotency, now time.Time) error {
	if i.Key == "" {
		return nil
	}
	return p.write(ctx, "note the request's key", func(t *tx) error { return t.useKey(ctx, i, now) })
}

func (t *tx) useKey(ctx context.Context, i Idempotency, now time.Time) error {
	if i.Key == "" {
		return nil
	}
	var first string
	err := t.QueryRowContext(ctx, `
		INSERT INTO request_keys (project_id, name, request, created_at) VALUES ($1, $2, $3, $4)
		ON CONFLICT (project_id, name) DO UPDATE SET created_at = excluded.created_at RETURNING request`, t.project, i.Key, i.Request, now.UnixMicro()).Scan(&first)
	if err == nil && first != i.Request {
		return i.reused()
	}
	return err
}
