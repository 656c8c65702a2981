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
)

// Packer packs the chains of a window's histories.
type Packer struct {
	window     *Window
	lastCells  []int
	signatures map[signatureKey]int
	names      map[string]int
}

type signatureKey struct {
	text   string
	errors *ErrorParts
}

// NewPacker returns a packer for a window that has its histories, and no chains yet.
func NewPacker(w *Window, cells []UploadCell) *Packer {
	w.Tables = &Tables{Cells: cells}
	return &Packer{window: w, lastCells: make([]int, len(w.Histories)), signatures: map[signatureKey]int{}, names: map[string]int{}}
}

// Add appends a chain to a history. Its run, env, tags and job's duration are its cell's, which must not be before the last one's.
func (p *Packer) Add(history, cell int, outcome Outcome, links []Link, detail *Detail) {
	head := uint64(cell-p.lastCells[history]) << flagBits
	if p.lastCells[history] = cell; outcome != Passed || links != nil {
		head |= hasOutcome
	}
	if detail != nil {
		head |= hasDetail
	}
	packed := binary.AppendUvarint(p.window.Histories[history].Packed, head)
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
	p.window.Histories[history].Packed = packed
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

// ChainsOf returns all of a history's chains, in order of run and then env. They are not to be changed.
func (w *Window) ChainsOf(h *History) []Chain {
	if h.Packed == nil {
		return h.Chains
	}
	return w.unpackAll(h, nil)
}

func (w *Window) unpackAll(h *History, room []Chain) []Chain {
	return w.unpack(h, slices.Grow(room[:0], min(len(h.Packed), len(w.Tables.Cells))), func(int, bool) bool { return true })
}

var spareChains = sync.Pool{New: func() any { return new([]Chain) }}

// Unpacked returns a copy of a history that has its Chains. After release, their memory serves another.
func (w *Window) Unpacked(h *History) (_ *History, release func()) {
	if h.Packed == nil {
		return h, func() {}
	}
	unpacked, room := *h, spareChains.Get().(*[]Chain)
	*room = w.unpackAll(h, *room)
	unpacked.Chains, unpacked.Packed = *room, nil
	return &unpacked, func() { spareChains.Put(room) }
}

// ChainsIn returns a history's chains in one run.
func (w *Window) ChainsIn(h *History, run int) []Chain {
	if h.Packed == nil {
		return h.Chains[From(h.Chains, run):From(h.Chains, run+1)]
	}
	return w.unpack(h, nil, func(of int, _ bool) bool { return of == run })
}

// FailuresOf returns those of a history's chains that have a failed attempt.
func (w *Window) FailuresOf(h *History) (chains []Chain) {
	for _, c := range h.Chains {
		if c.Links != nil {
			chains = append(chains, c)
		}
	}
	return w.unpack(h, chains, func(_ int, hasLinks bool) bool { return hasLinks })
}

// unpack appends the packed chains that are wanted.
func (w *Window) unpack(h *History, chains []Chain, wanted func(run int, hasLinks bool) bool) []Chain {
	in, at := numbers(h.Packed), 0
	var details []Detail
	for len(in) > 0 {
		head, outcome, links := in.next(), Passed, 0
		if head&hasOutcome != 0 {
			outcome, links = Outcome(in.next()), in.next()
		}
		at += head >> flagBits
		cell := &w.Tables.Cells[at]
		if !wanted(cell.Run, links > 0) {
			const ofLink, ofDetail = 5, 2
			in.skip(ofLink*links + ofDetail*(head&hasDetail/hasDetail))
			continue
		}
		chains = append(chains, Chain{Run: cell.Run, Env: cell.Env, Tags: cell.Tags, Outcome: outcome})
		c := &chains[len(chains)-1]
		for range links {
			outcome, s := Outcome(in.next()), w.Tables.Signatures[in.next()]
			c.Links = append(c.Links, Link{outcome, s.Text, s.Errors, in.next(), time.Duration(in.next()) * time.Microsecond, int64(in.next())})
		}
		if head&hasDetail != 0 {
			if len(details) == cap(details) { // one allocation serves many
				details = make([]Detail, 0, 128)
			}
			duration, after := max(time.Duration(in.next()-1)*time.Microsecond, NoDuration), in.next()
			details = append(details, Detail{Duration: duration, JobDuration: cell.JobDuration, FailedJob: after%2 == 1, After: w.Tables.Names[after/2]})
			c.Detail = &details[len(details)-1]
		}
	}
	return chains
}

type numbers []byte

func (n *numbers) next() int {
	if first := (*n)[0]; first < 0x80 { // most are
		*n = (*n)[1:]
		return int(first)
	}
	return n.nextLong()
}

func (n *numbers) nextLong() int {
	value, length := binary.Uvarint(*n)
	*n = (*n)[length:]
	return int(value)
}

func (n *numbers) skip(count int) {
	for range count {
		n.next()
	}
}
