package store

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Window returns the tests' histories, in their order, in the window that ends
// at asOf. It has no examples, overrides or clock.
func (s Snapshot) Window(ctx context.Context, tests []Test, asOf time.Time, depth Depth) (*flake.Window, error) {
	sc, err := s.scan(ctx, tests, asOf, depth)
	if err != nil {
		return nil, err
	}
	links, err := sc.links(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the failures: %w", err)
	}

	if err := sc.namePredecessors(ctx); err != nil {
		return nil, err
	}

	w := &flake.Window{AsOf: asOf, DefaultBranch: sc.defaultBranch, Histories: make([]flake.History, len(tests))}
	runIndex := sc.orderRuns(w)
	var chain []flake.Part
	for i, parts := range sc.parts {
		slices.SortFunc(parts, func(a, b part) int {
			if a.upload.runID != b.upload.runID {
				return cmp.Or(cmp.Compare(a.upload.startedAt, b.upload.startedAt), cmp.Compare(a.upload.runID, b.upload.runID))
			}
			return cmp.Or(cmp.Compare(a.upload.env, b.upload.env), cmp.Compare(a.upload.id, b.upload.id))
		})
		h := flake.History{Test: tests[i].Test, Chains: make([]flake.Chain, 0, len(parts))}
		for _, name := range sc.names(tests[i]) {
			h.NeverExcused = h.NeverExcused || s.Policy.NeverExcuse.Match(name.Test)
		}
		for len(parts) > 0 {
			first, telling := parts[0].upload, parts[0]
			for chain = chain[:0]; len(parts) > 0 && parts[0].upload.runID == first.runID && parts[0].upload.env == first.env; parts = parts[1:] {
				u := parts[0].upload
				chain = append(chain, flake.Part{
					Job: u.job, Shard: u.shard, Attempt: u.attempt, Rerun: u.rerun, Imported: u.imported,
					Outcome: parts[0].outcome, Links: links[resultKey{parts[0].id, u.id}],
				})
				if parts[0].outcome.IsFailure() && !telling.outcome.IsFailure() { // what matters is how it ran when it failed
					telling = parts[0]
				}
			}
			c := flake.Chain{Run: runIndex[first.runID], Env: first.env, Tags: telling.upload.tags, Detail: telling.detail}
			c.Outcome, c.Links = flake.JoinParts(chain)
			h.Chains = append(h.Chains, c)
		}
		w.Histories[i] = h
	}
	return w, nil
}

// orderRuns gives the window the runs that have a result, and returns their
// indexes by id.
func (sc *scan) orderRuns(w *flake.Window) map[int64]int {
	index := map[int64]int{}
	for _, parts := range sc.parts {
		for _, p := range parts {
			index[p.upload.runID] = 0
		}
	}
	ids := slices.SortedFunc(maps.Keys(index), func(a, b int64) int {
		return cmp.Or(sc.runs[a].StartedAt.Compare(sc.runs[b].StartedAt), cmp.Compare(a, b))
	})
	for i, id := range ids {
		index[id] = i
		w.Runs = append(w.Runs, sc.runs[id].Run)
	}
	return index
}

type resultKey struct{ test, upload int64 }

// links reads the attempts of the results that the scan found.
func (sc *scan) links(ctx context.Context) (map[resultKey][]flake.Link, error) {
	testIDs := map[int64]bool{}
	lowest, highest := int64(math.MaxInt64), int64(0)
	for _, parts := range sc.parts {
		for _, p := range parts {
			if p.outcome.IsFailure() || p.outcome == flake.Recovered {
				testIDs[p.id], lowest, highest = true, min(lowest, p.upload.id), max(highest, p.upload.id)
			}
		}
	}

	links := map[resultKey][]flake.Link{}
	type place struct {
		resultKey
		position int
	}
	texts, errors := map[int64][]place{}, map[int64][]place{} // who waits for each row of signatures
	var key resultKey
	var position int
	var outcome []byte
	var textID, errorsID int64
	var link flake.Link
	err := eachIn(ctx, sc.store.db, `
		SELECT test_id, upload_id, position, outcome, COALESCE(text_id, 0), COALESCE(signature_id, 0), COALESCE(errors_id, 0), peers, COALESCE(duration, 0) * 1000 FROM attempts
		WHERE project_id = $1 AND upload_id BETWEEN $2 AND $3 AND test_id IN`, slices.Collect(maps.Keys(testIDs)),
		[]any{sc.id, lowest, highest}, []any{&key.test, &key.upload, &position, &outcome, &link.Text, &textID, &errorsID, &link.Peers, &link.Duration},
		func() error {
			if missing := position + 1 - len(links[key]); missing > 0 {
				links[key] = append(links[key], make([]flake.Link, missing)...)
			}
			err := link.Outcome.UnmarshalText(outcome)
			links[key][position] = link
			texts[textID], errors[errorsID] = append(texts[textID], place{key, position}), append(errors[errorsID], place{key, position})
			return err
		})
	if err != nil {
		return nil, err
	}

	var id int64
	var value string
	return links, eachIn(ctx, sc.store.db, `SELECT id, signature FROM signatures WHERE project_id = $1 AND id IN`,
		slices.AppendSeq(slices.Collect(maps.Keys(texts)), maps.Keys(errors)), []any{sc.id}, []any{&id, sc.store.keys.text(&value)},
		func() error {
			for _, at := range texts[id] {
				links[at.resultKey][at.position].Signature = value
			}
			if len(errors[id]) == 0 {
				return nil
			}
			var parts []flake.ErrorParts
			err := json.Unmarshal([]byte(value), &parts)
			for _, at := range errors[id] {
				links[at.resultKey][at.position].Errors = parts
			}
			return err
		})
}

// AddExamples gives each history in a window from this snapshot the full text
// of the newest failure with each of its recent signatures.
func (s Snapshot) AddExamples(ctx context.Context, w *flake.Window) error {
	const examplesPerTest = 5
	wanted := map[int64][]*flake.Example{}
	for i := range w.Histories {
		h := &w.Histories[i]
		h.Examples = make([]flake.Example, 0, examplesPerTest) // never regrown, so the pointers hold
		for _, chain := range slices.Backward(h.Chains) {
			failure, ok := chain.LastFailure()
			if !ok || len(h.Examples) == examplesPerTest ||
				slices.ContainsFunc(h.Examples, func(e flake.Example) bool { return e.Signature == failure.Signature }) {
				continue
			}
			h.Examples = append(h.Examples, flake.Example{Signature: failure.Signature, Run: w.Runs[chain.Run].ID, Env: chain.Env})
			wanted[failure.Text] = append(wanted[failure.Text], &h.Examples[len(h.Examples)-1])
		}
	}
	return s.ReadTexts(ctx, wanted)
}

// ReadTexts gives examples their messages and outputs, by the Text of their links.
func (s Snapshot) ReadTexts(ctx context.Context, wanted map[int64][]*flake.Example) error {
	var id int64
	var message, output string
	err := eachIn(ctx, s.store.db, `SELECT id, message, output FROM failure_texts WHERE project_id = $1 AND id IN`,
		slices.Collect(maps.Keys(wanted)), []any{s.id}, []any{&id, s.store.keys.text(&message), s.store.keys.text(&output)},
		func() error {
			for _, example := range wanted[id] {
				example.Message, example.Output = message, output
			}
			return nil
		})
	if err != nil {
		return fmt.Errorf("read the failures' texts: %w", err)
	}
	return nil
}
