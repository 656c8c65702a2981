package store

import (
	"context"
	"encoding/binary"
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

// readDetails replaces an upload's details with two unsigned varints for each result that was taken:
// its duration in microseconds plus one, and the id of the test that ran before it. Zero is unknown.
func (e *envScan) readDetails(upload *scannedUpload) error {
	roster := upload.ids
	d, err := unpackDetails(upload.details, len(roster))
	if err != nil {
		return err
	}
	for _, duration := range d.durations {
		upload.jobDuration += max(duration, 0)
	}
	// A history file's rows come in any order. Positions have gaps where attempts were folded.
	var byPosition []int64
	if !upload.imported {
		byPosition = make([]int64, slices.Max(d.positions)+1)
		for place, position := range d.positions {
			byPosition[position] = roster[place]
		}
	}

	var details []byte
	for i, h := range upload.hits {
		if upload.outcomes[i] == 0 || h.place < 0 {
			continue
		}
		after := int64(0)
		for before := d.positions[h.place] - 1; byPosition != nil && before >= 0 && after == 0; before-- {
			after = byPosition[before]
		}
		if !e.before[after] {
			e.before[after] = true
		}
		details = binary.AppendUvarint(binary.AppendUvarint(details, uint64((d.durations[h.place]+time.Microsecond).Microseconds())), uint64(after))
	}
	upload.details = slices.Clone(details)
	return nil
}

// nextDetail takes the first of those that readDetails gave.
func (u *scannedUpload) nextDetail(outcome flake.Outcome, names map[int64]string) flake.Detail {
	micros, n := binary.Uvarint(u.details)
	after, m := binary.Uvarint(u.details[n:])
	u.details = u.details[n+m:]
	return flake.Detail{Duration: max((time.Duration(micros)-1)*time.Microsecond, flake.NoDuration), FailedJob: outcome.IsFailure(), After: names[int64(after)]}
}

// namesBefore returns the names of the tests that ran just before the wanted ones.
func (sc *scan) namesBefore(ctx context.Context) (map[int64]string, error) {
	tests, err := sc.testsByID(ctx, slices.Collect(maps.Keys(sc.before)))
	names := map[int64]string{}
	for id, test := range tests {
		names[id] = test.String()
	}
	return names, err
}
