package store

import (
	"context"
	"time"

	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

// SearchTurn says what to do about a query.
type SearchTurn int

// The turns.
const (
	// SearchKept means that its results are stored.
	SearchKept SearchTurn = iota
	// SearchYours means that the caller is to make it, and then keep or abandon it.
	SearchYours
	// SearchBusy means that another is making it: ask again shortly.
	SearchBusy
	// SearchOverBudget means that the org has made all of today's.
	SearchOverBudget
)

const (
	searchKept = 7 * 24 * time.Hour
	// SearchLease is how long a search that was begun is waited for, in case its maker
	// died. One that lives must give up sooner.
	SearchLease = time.Minute
)

// BeginSearch charges a query to the org's budget before it is made.
func (o Org) BeginSearch(ctx context.Context, query string, now time.Time) (turn SearchTurn, sources []investigation.Source, err error) {
	key, today := o.store.keys.digest(query), now.UTC().Truncate(24*time.Hour)
	err = o.write(ctx, "begin the search", func(t *tx) error {
		var chargedAt, leasedUntil time.Time
		var packed []byte
		_, err := found(t.QueryRowContext(ctx, `SELECT charged_at, leased_until, sources FROM searches WHERE org_id = $1 AND digest = $2`, o.id, key[:]).
			Scan((*instant)(&chargedAt), (*instant)(&leasedUntil), &packed))
		switch {
		case err != nil:
			return err
		case packed != nil && now.Sub(chargedAt) < searchKept:
			turn = SearchKept
			return o.store.keys.unpackJSON(packed, &sources)
		case packed == nil && now.Before(leasedUntil):
			turn = SearchBusy
			return nil
		}

		var charges int
		err = t.QueryRowContext(ctx, `SELECT COALESCE(SUM(charges), 0) FROM searches WHERE org_id = $1 AND charged_at >= $2`, o.id, today.UnixMicro()).Scan(&charges)
		if turn = SearchOverBudget; err != nil || charges >= o.AIPolicy.DailySearches {
			return err
		}
		turn = SearchYours
		_, err = t.ExecContext(ctx, `
			INSERT INTO searches (org_id, digest, charged_at, charges, leased_until) VALUES ($1, $2, $3, 1, $4)
			ON CONFLICT (org_id, digest) DO UPDATE SET charged_at = excluded.charged_at, leased_until = excluded.leased_until, sources = NULL,
				charges = CASE WHEN searches.charged_at >= $5 THEN searches.charges + 1 ELSE 1 END`,
			o.id, key[:], now.UnixMicro(), now.Add(SearchLease).UnixMicro(), today.UnixMicro())
		return err
	})
	return turn, sources, err
}

// KeepSearch stores the results of a search that was begun.
func (o Org) KeepSearch(ctx context.Context, query string, sources []investigation.Source) error {
	packed, err := o.store.keys.packJSON(sources)
	if err != nil {
		return err
	}
	return o.changeSearch(ctx, query, `UPDATE searches SET sources = $3 WHERE org_id = $1 AND digest = $2`, packed)
}

// AbandonSearch lets another make a search that gave no results. It stays charged
// if the service may have billed it.
func (o Org) AbandonSearch(ctx context.Context, query string, mayBeBilled bool) error {
	if mayBeBilled {
		return o.changeSearch(ctx, query, `UPDATE searches SET leased_until = 0 WHERE org_id = $1 AND digest = $2`)
	}
	return o.changeSearch(ctx, query, `UPDATE searches SET leased_until = 0, charges = charges - 1 WHERE org_id = $1 AND digest = $2`)
}

func (o Org) changeSearch(ctx context.Context, query, statement string, args ...any) error {
	key := o.store.keys.digest(query)
	return o.write(ctx, "end the search", func(t *tx) error {
		if err := t.store.checkKeys(ctx, t); err != nil {
			return err
		}
		_, err := t.ExecContext(ctx, statement, append([]any{o.id, key[:]}, args...)...)
		return err
	})
}
