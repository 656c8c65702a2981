package store

import (
	"cmp"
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
	upload, text, signature, errors, micros int64
	position, peers                         int64
	outcome                                 flake.Outcome
}

func (r linkRow) compare(other linkRow) int {
	return cmp.Or(cmp.Compare(r.upload, other.upload), cmp.Compare(r.position, other.position))
}

func (s storedLinks) of(test, upload int64) (links []flake.Link) {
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
	shares := slices.Collect(slices.Chunk(slices.Sorted(maps.Keys(tests)), testsPerShare))
	rows := make([]map[int64][]linkRow, len(shares))
	err := parallel.Each(len(shares), 1, func(i int) (err error) {
		rows[i], err = sc.linkRows(ctx, shares[i], lowest, highest)
		return err
	})
	s := storedLinks{rows: map[int64][]linkRow{}, texts: map[int64]string{}, errors: map[int64][]flake.ErrorParts{}}
	if err != nil {
		return s, err
	}
	for _, share := range rows {
		maps.Copy(s.rows, share)
	}
	for _, ofTest := range s.rows {
		for _, r := range ofTest {
			s.texts[r.signature], s.errors[r.errors] = "", nil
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

// linkRows reads some tests' attempts from one upload to another.
func (sc *scan) linkRows(ctx context.Context, tests []int64, from, to int64) (map[int64][]linkRow, error) {
	rows := map[int64][]linkRow{}
	var r linkRow
	var test int64
	var outcome sql.RawBytes
	err := eachIn(ctx, sc.store.db, `
		SELECT test_id, upload_id, position, outcome, COALESCE(text_id, 0), COALESCE(signature_id, 0), COALESCE(errors_id, 0), peers, COALESCE(duration, 0) FROM attempts
		WHERE project_id = $1 AND upload_id BETWEEN $2 AND $3 AND test_id IN`, tests,
		[]any{sc.id, from, to}, []any{&test, &r.upload, &r.position, &outcome, &r.text, &r.signature, &r.errors, &r.peers, &r.micros},
		func() error {
			err := r.outcome.UnmarshalText(outcome)
			rows[test] = append(rows[test], r)
			return err
		})
	for _, ofTest := range rows {
		slices.SortFunc(ofTest, linkRow.compare)
	}
	return rows, err
}
