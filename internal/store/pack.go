package store

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/inquest-ci/inquest/internal/flake"
)

// A packed value starts with a byte that says how the rest is encoded, so that
// later versions can add encodings.
const (
	packedPlain byte = iota
	packedZstd
	packedSealed
)

var errDamaged = errors.New("a stored value is damaged, or was written by a newer Inquest")

// encoders are kept, as each has large tables. At the default level those are five times the size, and these values shrink by only 2% more.
var encoders = sync.Pool{New: func() any {
	e, _ := zstd.NewWriter(nil, // fails only on bad options
		zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<20), zstd.WithEncoderConcurrency(1), zstd.WithLowerEncoderMem(true))
	return e
}}

func pack(value []byte) []byte {
	const worthCompressing = 400
	if len(value) < worthCompressing {
		return append([]byte{packedPlain}, value...)
	}
	encoder := encoders.Get().(*zstd.Encoder)
	defer encoders.Put(encoder)
	return encoder.EncodeAll(value, []byte{packedZstd})
}

func unpack(packed []byte) ([]byte, error) {
	switch {
	case len(packed) > 0 && packed[0] == packedPlain:
		return packed[1:], nil
	case len(packed) > 0 && packed[0] == packedZstd:
		value, err := zstd.DecodeTo(nil, packed[1:])
		if err != nil {
			return nil, fmt.Errorf("%w: %w", errDamaged, err)
		}
		return value, nil
	default:
		return nil, errDamaged
	}
}

func digestOf(value []byte) digest {
	sum := sha256.Sum256(value)
	return digest(sum[:])
}

// packRoster writes each test id as a signed varint of its distance from the one
// before. Tests get their ids in roster order, so most distances are 1.
func packRoster(ids []int64) []byte {
	out := make([]byte, 0, len(ids))
	previous := int64(0)
	for _, id := range ids {
		out, previous = binary.AppendVarint(out, id-previous), id
	}
	return pack(out)
}

func unpackRoster(packed []byte) ([]int64, error) {
	in, err := unpack(packed)
	if err != nil {
		return nil, err
	}
	ids := make([]int64, 0, len(in))
	err = eachID(in, func(id int64) { ids = append(ids, id) })
	return ids, err
}

func eachInRoster(packed []byte, fn func(id int64)) error {
	in, err := unpack(packed)
	if err != nil {
		return err
	}
	return eachID(in, fn)
}

func eachID(in []byte, fn func(id int64)) error {
	for id := int64(0); len(in) > 0; {
		distance, n := binary.Varint(in)
		if n <= 0 {
			return errDamaged
		}
		id, in = id+distance, in[n:]
		fn(id)
	}
	return nil
}

func packOutcomes(results []flake.Result) []byte {
	outcomes := make([]byte, len(results))
	for i, r := range results {
		outcomes[i] = byte(r.Outcome)
	}
	return pack(outcomes)
}

// packDetails writes three columns, each with a value for every result: its
// position, as a signed varint of the distance from the one before; its duration
// in microseconds plus one, or zero if unknown; and the length and text of its
// reason for skipping.
func packDetails(results []flake.Result) []byte {
	out := make([]byte, 0, 6*len(results))
	previous := int32(0)
	for _, r := range results {
		out, previous = binary.AppendVarint(out, int64(r.Position-previous)), r.Position
	}
	for _, r := range results {
		micros := uint64(0)
		if r.Duration >= 0 {
			micros = uint64(r.Duration.Microseconds()) + 1
		}
		out = binary.AppendUvarint(out, micros)
	}
	for _, r := range results {
		reason := ""
		if r.Outcome == flake.Skipped && len(r.Attempts) > 0 {
			reason = r.Attempts[0].Message
		}
		out = append(binary.AppendUvarint(out, uint64(len(reason))), reason...)
	}
	return pack(out)
}

// details are the columns that packDetails writes.
type details struct {
	positions []int32
	durations []time.Duration
	reasons   []byte // still packed, as few need them
}

func unpackDetails(packed []byte, results int) (details, error) {
	in, err := unpack(packed)
	if err != nil {
		return details{}, err
	}
	d := details{positions: make([]int32, results), durations: make([]time.Duration, results)}
	position := int64(0)
	for i := range results {
		distance, n := binary.Varint(in)
		if n <= 0 {
			return details{}, errDamaged
		}
		position, in = position+distance, in[n:]
		d.positions[i] = int32(position)
	}
	for i := range results {
		micros, n := binary.Uvarint(in)
		if n <= 0 {
			return details{}, errDamaged
		}
		if d.durations[i], in = flake.NoDuration, in[n:]; micros > 0 {
			d.durations[i] = time.Duration(micros-1) * time.Microsecond
		}
	}
	d.reasons = in
	return d, nil
}

func (d details) skipReasons() (reasons []string) {
	for in := d.reasons; ; {
		length, n := binary.Uvarint(in)
		if n <= 0 || length > uint64(len(in)-n) {
			return reasons
		}
		reasons, in = append(reasons, string(in[n:][:length])), in[n:][length:]
	}
}
