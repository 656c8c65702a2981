package store

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
)

// AddExamples gives each history in a window from this snapshot the full text
// of the newest failure with each of its recent signatures.
func (s Snapshot) AddExamples(ctx context.Context, w *flake.Window) error {
	const examplesPerTest = 5
	wanted := map[int64][]*flake.Example{}
	for i := range w.Histories {
		h := &w.Histories[i]
		h.Examples = make([]flake.Example, 0, examplesPerTest) // never regrown, so the pointers hold
		for _, chain := range slices.Backward(w.FailuresOf(h)) {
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
