package flake

import (
	"encoding/binary"
	"slices"
	"sync"
	"time"
)

// A window may have millions of chains, and nearly all are plain passes. So a store packs
// them, at a byte for such a pass, and the rules unpack one test's at a time.

// Tables has what packed chains refer to.
type Tables struct {
	// Cells are in order of run, then env.
	Cells      []UploadCell `json:"cells"`
	Signatures []Signature  `json:"signatures"`
	// Names are those of the tests that ran before others.
	Names []string `json:"names,omitempty"`

	// passes has each cell's plain pass, which all histories share.
	passes     []Chain
	makePasses sync.Once
}

// UploadCell is what the chains that come from one upload share.
type UploadCell struct {
	Run         int               `json:"run"`
	Env         string            `json:"env,omitempty"`
	Tags        map[string]string `json:"tags,omitempty"`
	JobDuration time.Duration     `json:"job_duration,omitempty"`
}

// A packed chain is a list of unsigned varints. The first has the distance from the
// last chain's cell, and these bits to say which others follow.
const (
	hasOutcome = 1 << iota // and the number of links, and each link
	hasDetail
	flagBits = iota
	flagMask = 1<<flagBits - 1
)

// Packer packs the chains of a window's histories.
type Packer struct {
	window     *Window
	histories  []packing
	signatures map[signatureKey]int
	names      map[string]int
}

type packing struct {
	packed   []byte
	lastCell int
}

type signatureKey struct {
	text   string
	errors *ErrorParts
}

// NewPacker returns a packer for a window that has its histories, and no chains yet. It is told about how many each will have.
func NewPacker(w *Window, cells []UploadCell, chains []int) *Packer {
	w.Tables = &Tables{Cells: cells}
	p := &Packer{window: w, histories: make([]packing, len(w.Histories)), signatures: map[signatureKey]int{}, names: map[string]int{}}
	for i, n := range chains {
		p.histories[i].packed = slices.Grow(p.histories[i].packed, n+n/3) // a plain pass takes a byte
	}
	return p
}

// Finish gives the histories their chains.
func (p *Packer) Finish() {
	for i, h := range p.histories {
		if len(h.packed) > 0 {
			p.window.Histories[i].Packed = h.packed
		}
	}
}

// Add appends a chain to a history. Its run, env, tags and job's duration are its cell's, which must not be before the last one's.
func (p *Packer) Add(history, cell int, outcome Outcome, links []Link, detail *Detail) {
	h := &p.histories[history]
	head := uint64(cell-h.lastCell) << flagBits
	if h.lastCell = cell; outcome != Passed || links != nil {
		head |= hasOutcome
	}
	if detail != nil {
		head |= hasDetail
	}
	packed := binary.AppendUvarint(h.packed, head)
	if head&hasOutcome != 0 {
		packed = appendNumbers(packed, int64(outcome), int64(len(links)))
		for _, l := range links {
			packed = appendNumbers(packed, int64(l.Outcome), p.signature(l), int64(l.Peers), l.Duration.Microseconds(), l.Text)
		}
	}
	if detail != nil {
		after := 2 * p.name(detail.After)
		if detail.FailedJob {
			after++
		}
		packed = appendNumbers(packed, max(0, (detail.Duration+time.Microsecond).Microseconds()), after)
	}
	h.packed = packed
}

// AddPasses is Add for passes with no links and no detail, as nearly all chains are.
func (p *Packer) AddPasses(histories []int32, cell int) {
	for _, history := range histories {
		h := &p.histories[history]
		head := uint64(cell-h.lastCell) << flagBits
		if h.lastCell = cell; head < 0x80 {
			h.packed = append(h.packed, byte(head))
		} else {
			h.packed = binary.AppendUvarint(h.packed, head)
		}
	}
}

func appendNumbers(to []byte, numbers ...int64) []byte {
	for _, n := range numbers {
		to = binary.AppendUvarint(to, uint64(n))
	}
	return to
}

func (p *Packer) signature(l Link) int64 {
	key := signatureKey{text: l.Signature}
	if len(l.Errors) > 0 {
		key.errors = &l.Errors[0]
	}
	return intern(p.signatures, key, &p.window.Tables.Signatures, Signature{Text: l.Signature, Errors: l.Errors})
}

func (p *Packer) name(name string) int64 { return intern(p.names, name, &p.window.Tables.Names, name) }

// intern returns the index of a value in a table, adding it if its key is new.
func intern[K comparable, V any](indexes map[K]int, key K, table *[]V, value V) int64 {
	i, ok := indexes[key]
	if !ok {
		i, *table = len(*table), append(*table, value)
		indexes[key] = i
	}
	return int64(i)
}
