package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

func hasLinks(outcome flake.Outcome) bool { return outcome.IsFailure() || outcome == flake.Recovered }

// storedLinks are the attempts of the results that a scan found.
type storedLinks struct {
	rows []linkRow // in order of test, upload and position
	// These are by the id of a row of signatures.
	texts  map[int64]string
	errors map[int64][]flake.ErrorParts
}

type linkRow struct {
	test, upload, text, signature, errors, micros int64
	position, peers                               int32
	outcome                                       flake.Outcome
}

func (r linkRow) compare(other linkRow) int {
	return cmp.Or(cmp.Compare(r.test, other.test), cmp.Compare(r.upload, other.upload), cmp.Compare(r.position, other.position))
}

func (s storedLinks) of(test, upload int64) (links []flake.Link) {
	i, _ := slices.BinarySearchFunc(s.rows, linkRow{test: test, upload: upload}, linkRow.compare)
	for ; i < len(s.rows) && s.rows[i].test == test && s.rows[i].upload == upload; i++ {
		r := s.rows[i]
		links = append(links, flake.Link{
			Outcome: r.outcome, Signature: s.texts[r.signature], Errors: s.errors[r.errors], Peers: int(r.peers), Duration: time.Duration(r.micros) * time.Microsecond, Text: r.text,
		})
	}
	return links
}

func (sc *scan) links(ctx context.Context) (storedLinks, error) {
	tests, lowest, highest := map[int64]bool{}, int64(math.MaxInt64), int64(0)
	for _, u := range sc.uploads {
		for i, outcome := range u.outcomes {
			if hasLinks(flake.Outcome(outcome)) {
				tests[sc.hits[u.rosterID][i].id], lowest, highest = true, min(lowest, u.id), max(highest, u.id)
			}
		}
	}

	s := storedLinks{texts: map[int64]string{}, errors: map[int64][]flake.ErrorParts{}}
	var r linkRow
	var outcome sql.RawBytes
	err := eachIn(ctx, sc.store.db, `
		SELECT test_id, upload_id, position, outcome, COALESCE(text_id, 0), COALESCE(signature_id, 0), COALESCE(errors_id, 0), peers, COALESCE(duration, 0) FROM attempts
		WHERE project_id = $1 AND upload_id BETWEEN $2 AND $3 AND test_id IN`, slices.Sorted(maps.Keys(tests)),
		[]any{sc.id, lowest, highest}, []any{&r.test, &r.upload, &r.position, &outcome, &r.text, &r.signature, &r.errors, &r.peers, &r.micros},
		func() error {
			err := r.outcome.UnmarshalText(outcome)
			s.rows, s.texts[r.signature], s.errors[r.errors] = append(s.rows, r), "", nil
			return err
		})
	if err != nil {
		return s, err
	}
	slices.SortFunc(s.rows, linkRow.compare)

	var id int64
	var value string
	return s, eachIn(ctx, sc.store.db, `SELECT id, signature FROM signatures WHERE project_id = $1 AND id IN`,
		slices.AppendSeq(slices.Collect(maps.Keys(s.texts)), maps.Keys(s.errors)), []any{sc.id}, []any{&id, sc.store.keys.text(&value)},
		func() error {
			if _, isText := s.texts[id]; isText {
				s.texts[id] = value
			}
			if _, isErrors := s.errors[id]; !isErrors {
				return nil
			}
			var parts []flake.ErrorParts
			err := json.Unmarshal([]byte(value), &parts)
			s.errors[id] = parts
			return err
		})
}
