package store

import (
	"context"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

const commitKind, packagesKind, ownershipKind, bisectionKind = "commit", "packages", "ownership", "bisection"

// SaveSources stores them. The first word on a commit stands, unless it lacked the parent; of owners
// and of a bisection the last does, except that only a culprit replaces a culprit.
func (p Project) SaveSources(ctx context.Context, s flake.Sources, now time.Time) error {
	return p.write(ctx, "store the commits and packages", func(t *tx) error {
		save := func(kind, name string, whole int, value any) error {
			body, err := p.store.keys.packJSON(value)
			if err != nil {
				return err
			}
			_, err = t.ExecContext(ctx, `
				INSERT INTO sources (project_id, kind, name, whole, body, sent_at) VALUES ($1, $2, $3, $4, $5, $6)
				ON CONFLICT (project_id, kind, name) DO UPDATE SET sent_at = excluded.sent_at,
					body = CASE WHEN sources.whole = 0 THEN excluded.body ELSE sources.body END,
					whole = CASE WHEN sources.whole = 0 THEN excluded.whole ELSE sources.whole END`,
				p.id, kind, name, whole, body, now.UnixMicro())
			return err
		}
		for _, c := range s.Commits {
			if err := save(commitKind, c.ID, min(1, len(c.Parent)), c); err != nil {
				return err
			}
		}
		var err error
		if len(s.Packages) > 0 {
			err = save(packagesKind, s.Packages.Digest(), 1, s.Packages)
		}
		if s.Ownership != nil && err == nil {
			err = save(ownershipKind, "", 0, s.Ownership)
		}
		if b := s.Bisection; b != nil && err == nil {
			name, blames := b.Test+"/"+b.Bad, 0
			if b.Culprit != nil {
				blames = 1
				if _, err := t.ExecContext(ctx, `DELETE FROM sources WHERE project_id = $1 AND kind = $2 AND name = $3`, p.id, bisectionKind, name); err != nil {
					return err
				}
			}
			err = save(bisectionKind, name, blames, b)
		}
		return err
	})
}

// Commit finds one by its id, which may be short.
func (p Project) Commit(ctx context.Context, id string) (c flake.Commit, ok bool, err error) {
	ok, err = p.source(ctx, commitKind, id, &c)
	return c, ok && flake.SameCommit(id, c.ID), err
}

// Packages finds a list by its digest, and returns nil if there is none.
func (p Project) Packages(ctx context.Context, digest string) (list flake.Packages, err error) {
	if ok, err := p.source(ctx, packagesKind, digest, &list); !ok || list.Digest() != digest {
		return nil, err
	}
	return list, nil
}

// Ownership returns the latest that was sent, or the zero one.
func (p Project) Ownership(ctx context.Context) (o flake.Ownership, err error) {
	_, err = p.source(ctx, ownershipKind, "", &o)
	return o, err
}

// OwnershipSentAt returns when that was, or the zero time.
func (p Project) OwnershipSentAt(ctx context.Context) (at time.Time, err error) {
	err = p.store.db.QueryRowContext(ctx, `SELECT MAX(sent_at) FROM sources WHERE project_id = $1 AND kind = $2`, p.id, ownershipKind).Scan((*instant)(&at))
	return at, err
}

// Bisection finds that of a test whose range ends at a commit, whose id may be short.
func (p Project) Bisection(ctx context.Context, test, bad string) (b flake.Bisection, ok bool, err error) {
	ok, err = p.source(ctx, bisectionKind, test+"/"+bad, &b)
	return b, ok && b.Test == test && flake.SameCommit(b.Bad, bad), err
}

// source reads the first of a kind whose name is not before a given one.
func (p Project) source(ctx context.Context, kind, name string, into any) (bool, error) {
	var body []byte
	ok, err := found(p.store.db.QueryRowContext(ctx, `SELECT body FROM sources WHERE project_id = $1 AND kind = $2 AND name >= $3 ORDER BY name LIMIT 1`, p.id, kind, name).Scan(&body))
	if !ok {
		return false, err
	}
	return true, p.store.keys.unpackJSON(body, into)
}
