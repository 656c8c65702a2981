package store

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Depth is how much of each upload a window reads.
type Depth int

// The depths.
const (
	// Outcomes are all that decisions and verdicts rest on.
	Outcomes Depth = iota
	// Details adds the order and durations that correlations and costs need. They
	// take time in proportion to the size of each upload.
	Details
)

// describer returns a function that adds its details, if they are wanted, to the
// part at a place in an upload.
func (sc *scan) describer(upload *scannedUpload) (func(p part, place int) part, error) {
	if sc.depth != Details {
		return func(p part, _ int) part { return p }, nil
	}
	roster := sc.rosters[upload.rosterID]
	d, err := unpackDetails(upload.details, len(roster))
	if err != nil {
		return nil, err
	}
	var total time.Duration
	for _, duration := range d.durations {
		total += max(duration, 0)
	}
	// A history file's rows come in any order. Positions have gaps where attempts were folded.
	var byPosition []int64
	if !upload.imported {
		byPosition = make([]int64, slices.Max(d.positions)+1)
		for place, position := range d.positions {
			byPosition[position] = roster[place]
		}
	}

	return func(p part, place int) part {
		if place < 0 {
			return p
		}
		p.detail = &flake.Detail{Duration: d.durations[place], JobDuration: total, FailedJob: p.outcome.IsFailure()}
		for before := d.positions[place] - 1; byPosition != nil && before >= 0 && p.after == 0; before-- {
			p.after = byPosition[before]
		}
		return p
	}, nil
}

// namePredecessors tells each part's detail which test ran before it.
func (sc *scan) namePredecessors(ctx context.Context) error {
	names := map[int64]string{}
	for _, parts := range sc.parts {
		for _, p := range parts {
			if p.after != 0 {
				names[p.after] = ""
			}
		}
	}
	tests, err := sc.testsByID(ctx, slices.Collect(maps.Keys(names)))
	for id, test := range tests {
		names[id] = test.String()
	}
	for _, parts := range sc.parts {
		for _, p := range parts {
			if p.after != 0 {
				p.detail.After = names[p.after]
			}
		}
	}
	return err
}
