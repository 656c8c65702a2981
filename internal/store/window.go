package store

import (
	"cmp"
	"context"
	"fmt"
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
	b := &chainBuilder{scan: sc}
	if b.links, err = sc.links(ctx); err != nil {
		return nil, fmt.Errorf("read the failures: %w", err)
	}
	if b.names, err = sc.namesBefore(ctx); err != nil {
		return nil, err
	}

	w := &flake.Window{AsOf: asOf, DefaultBranch: sc.defaultBranch, Histories: make([]flake.History, len(tests))}
	for i, test := range tests {
		w.Histories[i].Test = test.Test
		w.Histories[i].NeverExcused = slices.ContainsFunc(sc.names(test), func(name Test) bool { return s.Policy.NeverExcuse.Match(name.Test) })
	}
	slices.SortFunc(sc.uploads, func(a, b *scannedUpload) int {
		return cmp.Or(cmp.Compare(a.startedAt, b.startedAt), cmp.Compare(a.runID, b.runID), cmp.Compare(a.env, b.env), cmp.Compare(a.id, b.id))
	})
	cells := make([]flake.UploadCell, len(sc.uploads))
	for i, u := range sc.uploads {
		if i == 0 || u.runID != sc.uploads[i-1].runID {
			w.Runs = append(w.Runs, u.run.Run)
		}
		cells[i] = flake.UploadCell{Run: len(w.Runs) - 1, Env: u.env, Tags: u.tags, JobDuration: u.jobDuration}
	}
	b.packer = flake.NewPacker(w, cells, sc.chains)
	for from, to := 0, 0; from < len(cells); from = to {
		for to < len(cells) && cells[to].Run == cells[from].Run && cells[to].Env == cells[from].Env {
			to++
		}
		b.addChains(from, to)
	}
	b.packer.Finish()
	return w, nil
}

// chainBuilder turns a scan's uploads into chains.
type chainBuilder struct {
	*scan
	links  storedLinks
	names  map[int64]string
	packer *flake.Packer
	// These are used again for each run and env.
	results  []cellResult
	passed   []int32
	parts    []flake.Part
	attempts []flake.Link
}

// cellResult is one test's result in one of the scan's uploads.
type cellResult struct {
	hit
	cell    int
	outcome flake.Outcome
	detail  flake.Detail
}

// addChains adds those of the uploads from one index to another, which are of one run and env.
func (b *chainBuilder) addChains(from, to int) {
	b.results = b.results[:0]
	for cell := from; cell < to; cell++ {
		u, passed := b.uploads[cell], b.passed[:0]
		plain := to-from == 1 && b.depth != Details
		for i, h := range u.hits {
			switch outcome := flake.Outcome(u.outcomes[i]); {
			case outcome == flake.Passed && plain:
				passed = append(passed, h.test)
			case outcome == 0:
			case b.depth == Details && h.place >= 0:
				b.results = append(b.results, cellResult{h, cell, outcome, u.nextDetail(outcome, b.names)})
			default:
				b.results = append(b.results, cellResult{hit: h, cell: cell, outcome: outcome})
			}
		}
		b.packer.AddPasses(passed, cell)
		b.passed = passed
		u.outcomes, u.details = nil, nil
	}
	if to-from > 1 {
		slices.SortFunc(b.results, func(x, y cellResult) int { return cmp.Or(cmp.Compare(x.test, y.test), cmp.Compare(x.cell, y.cell)) })
	}
	for rest := b.results; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].test == rest[0].test {
			n++
		}
		b.addChain(rest[:n])
		rest = rest[n:]
	}
}

func (b *chainBuilder) addChain(results []cellResult) {
	telling, outcome, links := &results[0], results[0].outcome, []flake.Link(nil)
	if len(results) > 1 || hasLinks(outcome) {
		b.parts, b.attempts = b.parts[:0], b.attempts[:0]
		for i, r := range results {
			u, first := b.uploads[r.cell], len(b.attempts)
			var links []flake.Link
			if b.attempts = b.links.appendOf(b.attempts, r.id, u.id); len(b.attempts) > first {
				links = slices.Clip(b.attempts[first:])
			}
			b.parts = append(b.parts, flake.Part{
				Job: u.job, Shard: u.shard, Attempt: u.attempt, Rerun: u.rerun, Imported: u.imported, Outcome: r.outcome, Links: links,
			})
			if r.outcome.IsFailure() && !telling.outcome.IsFailure() { // what matters is how it ran when it failed
				telling = &results[i]
			}
		}
		outcome, links = flake.JoinParts(b.parts)
	}
	var detail *flake.Detail
	if b.depth == Details && telling.place >= 0 {
		detail = &telling.detail
	}
	b.packer.Add(int(telling.test), telling.cell, outcome, links, detail)
}
