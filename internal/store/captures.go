package store

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/inquest-ci/inquest/internal/flake"
)

// SaveCapture stores a page, once however often it is captured, and returns its SHA-256.
func (p Project) SaveCapture(ctx context.Context, page []byte) (string, error) {
	hash, packed := fmt.Sprintf("%x", sha256.Sum256(page)), p.store.keys.pack(page)
	return hash, p.write(ctx, "save the capture", func(t *tx) error {
		_, err := t.ExecContext(ctx, `INSERT INTO captures (project_id, sha256, body) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, p.id, hash, packed)
		return err
	})
}

// Capture returns the page with a SHA-256.
func (p Project) Capture(ctx context.Context, hash string) ([]byte, error) {
	if err := flake.CheckLabel("hash", hash); err != nil {
		return nil, err
	}
	var packed []byte
	ok, err := found(p.store.db.QueryRowContext(ctx, `SELECT body FROM captures WHERE project_id = $1 AND sha256 = $2`, p.id, hash).Scan(&packed))
	switch {
	case err != nil:
		return nil, fmt.Errorf("read the capture: %w", err)
	case !ok:
		return nil, flake.Errorf(flake.ErrNotFound, "project %q has no capture %q: use the sha256 that an investigation gives", p.Project, hash)
	}
	return p.store.keys.unpack(packed)
}
