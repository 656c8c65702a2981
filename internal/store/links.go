package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"sort"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/parallel"
)

func hasLinks(outcome flake.Outcome) bool { return outcome.IsFailure() || outcome == flake.Recovered }

// storedLinks are the attempts of the results that a scan found.
type storedLinks struct {
	rows map[int64][]linkRow // by test, in order of upload and position
	// These are by the id of a row of signatures.
	texts  map[int64]string
	errors map[int64][]flake.ErrorParts
}

type linkRow struct {
	test, upload, text, signature, errors, micros int64
	peers                                         int64
	outcome                                       flake.Outcome
}

// appendOf appends a test's attempts in one upload.
func (s storedLinks) appendOf(links []flake.Link, test, upload int64) []flake.Link {
	rows := s.rows[test]
	for i := sort.Search(len(rows), func(i int) bool { return rows[i].upload >= upload }); i < len(rows) && rows[i].upload == upload; i++ {
		r := rows[i]
		links = append(links, flake.Link{
			Outcome: r.outcome, Signature: s.texts[r.signature], Errors: s.errors[r.errors], Peers: int(r.peers), Duration: time.Duration(r.micros) * time.Microsecond, Text: r.text,
		})
	}
	return links
}

func (sc *scan) links(ctx context.Context) (storedLinks, error) {
	tests, failures, lowest, highest := map[int64]bool{}, 0, int64(math.MaxInt64), int64(0)
	for _, u := range sc.uploads {
		for i, outcome := range u.outcomes {
			if hasLinks(flake.Outcome(outcome)) {
				tests[u.hits[i].id], failures, lowest, highest = true, failures+1, min(lowest, u.id), max(highest, u.id)
			}
		}
	}

	const failuresPerShare = 2000 // on average
	testsPerShare := 1 + len(tests)*failuresPerShare/(1+failures)
	shares := slices.Collect(slices.Chunk(slices.Sorted(maps.Keys(tests)), min(testsPerShare, idsPerQuery)))
	rows := make([][]linkRow, len(shares))
	err := parallel.Each(len(shares), 1, func(i int) (err error) {
		rows[i], err = sc.linkRows(ctx, shares[i], lowest, highest, failures/len(shares))
		return err
	})
	s := storedLinks{rows: map[int64][]linkRow{}, texts: map[int64]string{}, errors: map[int64][]flake.ErrorParts{}}
	if err != nil {
		return s, err
	}
	for _, share := range rows {
		first := 0
		for i, r := range share {
			if s.texts[r.signature], s.errors[r.errors] = "", nil; i+1 == len(share) || share[i+1].test != r.test {
				s.rows[r.test], first = share[first:i+1], i+1
			}
		}
	}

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

// linkRows reads some tests' attempts from one upload to another, in order. It is told about how many there are.
func (sc *scan) linkRows(ctx context.Context, tests []int64, from, to int64, about int) ([]linkRow, error) {
	rows := make([]linkRow, 0, about+about/4)
	var r linkRow
	var outcome sql.RawBytes
	err := each(ctx, sc.store.db, `
		SELECT test_id, upload_id, outcome, COALESCE(text_id, 0), COALESCE(signature_id, 0), COALESCE(errors_id, 0), peers, COALESCE(duration, 0) FROM attempts
		WHERE project_id = $1 AND upload_id BETWEEN $2 AND $3 AND test_id IN `+idList(tests)+` ORDER BY test_id, upload_id, position`,
		[]any{sc.id, from, to}, []any{&r.test, &r.upload, &outcome, &r.text, &r.signature, &r.errors, &r.peers, &r.micros},
		func() error {
			err := r.outcome.UnmarshalText(outcome)
			rows = append(rows, r)
			return err
		})
	return rows, err
}
