package flake

import (
	"encoding/binary"
	"iter"
	"math"
	"slices"
	"time"
)

// ChainsOf returns all of a history's chains, in order of run and then env. They are not to be changed.
func (w *Window) ChainsOf(h *History) []Chain {
	if h.Packed == nil {
		return h.Chains
	}
	chains := make([]Chain, 0, w.MostChains(h))
	for u := w.unpacker(h); u.next(); {
		chains = append(chains, u.chain())
	}
	return chains
}

// MostChains is a bound on how many chains a history has.
func (w *Window) MostChains(h *History) int {
	if h.Packed == nil {
		return len(h.Chains)
	}
	return min(len(h.Packed), len(w.Tables.Cells))
}

// PlacesOf returns the run and env of each of a history's chains.
func (w *Window) PlacesOf(h *History) iter.Seq2[int, string] {
	return func(yield func(run int, env string) bool) {
		for _, c := range h.Chains {
			if !yield(c.Run, c.Env) {
				return
			}
		}
		for u := w.unpacker(h); u.next() && yield(u.Cells[u.cell].Run, u.Cells[u.cell].Env); {
			u.skip()
		}
	}
}

// EachChain is ChainsOf without a copy of each plain pass. Histories share those, so no chain is to be changed.
func (w *Window) EachChain(h *History) iter.Seq[*Chain] {
	return func(yield func(*Chain) bool) {
		for i := range h.Chains {
			if !yield(&h.Chains[i]) {
				return
			}
		}
		var room []Chain
		for u, passes := w.unpacker(h), w.Tables.plainPasses(); u.next(); {
			c := &passes[u.cell]
			if u.flags != 0 {
				c = &take(&room, 1)[0]
				*c = u.chain()
			}
			if !yield(c) {
				return
			}
		}
	}
}

func (t *Tables) plainPasses() []Chain {
	if t == nil {
		return nil
	}
	t.makePasses.Do(func() {
		t.passes = make([]Chain, len(t.Cells))
		for i, cell := range t.Cells {
			t.passes[i] = Chain{Run: cell.Run, Env: cell.Env, Tags: cell.Tags, Outcome: Passed}
		}
	})
	return t.passes
}

// ChainsIn returns a history's chains in one run.
func (w *Window) ChainsIn(h *History, run int) (chains []Chain) {
	if h.Packed == nil {
		return h.Chains[From(h.Chains, run):From(h.Chains, run+1)]
	}
	first, _ := slices.BinarySearchFunc(w.Tables.Cells, run, func(c UploadCell, run int) int { return c.Run - run })
	for u := w.unpacker(h); u.nextAfterPasses(first) && u.Cells[u.cell].Run <= run; {
		if u.cell < first {
			u.skip()
		} else {
			chains = append(chains, u.chain())
		}
	}
	return chains
}

// FailuresOf returns those of a history's chains that have a failed attempt.
func (w *Window) FailuresOf(h *History) (chains []Chain) {
	for _, c := range h.Chains {
		if c.Links != nil {
			chains = append(chains, c)
		}
	}
	for u := w.unpacker(h); u.nextAfterPasses(math.MaxInt); {
		if u.links == 0 {
			u.skip()
		} else {
			chains = append(chains, u.chain())
		}
	}
	return chains
}

// unpacker steps through a history's packed chains. After each step, either chain or skip takes the rest of one.
type unpacker struct {
	*Tables
	packed             []byte
	at                 int
	cell, flags, links int
	outcome            Outcome

	spareLinks   []Link
	spareDetails []Detail
}

func (w *Window) unpacker(h *History) *unpacker { return &unpacker{Tables: w.Tables, packed: h.Packed} }

// next reads how a chain starts, if there is another.
func (u *unpacker) next() bool {
	if u.at == len(u.packed) {
		return false
	}
	head := u.number()
	u.cell, u.flags, u.outcome, u.links = u.cell+head>>flagBits, head&flagMask, Passed, 0
	if u.flags&hasOutcome != 0 {
		u.outcome, u.links = Outcome(u.number()), u.number()
	}
	return true
}

// nextAfterPasses is next, but may first go past plain passes that are before a cell.
func (u *unpacker) nextAfterPasses(before int) bool {
	at, cell := u.at, u.cell
	for _, head := range u.packed[at:] {
		if head&(0x80|flagMask) != 0 || cell+int(head>>flagBits) >= before {
			break
		}
		at, cell = at+1, cell+int(head>>flagBits)
	}
	u.at, u.cell = at, cell
	return u.next()
}

func (u *unpacker) chain() Chain {
	cell := &u.Cells[u.cell]
	c := Chain{Run: cell.Run, Env: cell.Env, Tags: cell.Tags, Outcome: u.outcome}
	if u.links > 0 {
		c.Links = take(&u.spareLinks, u.links)
	}
	for i := range c.Links {
		outcome, s := Outcome(u.number()), u.Signatures[u.number()]
		c.Links[i] = Link{outcome, s.Text, s.Errors, u.number(), time.Duration(u.number()) * time.Microsecond, int64(u.number())}
	}
	if u.flags&hasDetail != 0 {
		duration, after := max(time.Duration(u.number()-1)*time.Microsecond, NoDuration), u.number()
		c.Detail = &take(&u.spareDetails, 1)[0]
		*c.Detail = Detail{Duration: duration, JobDuration: cell.JobDuration, FailedJob: after%2 == 1, After: u.Names[after/2]}
	}
	return c
}

func (u *unpacker) skip() {
	const ofLink, ofDetail = 5, 2
	for range ofLink*u.links + ofDetail*(u.flags&hasDetail/hasDetail) {
		u.number()
	}
}

func (u *unpacker) number() int {
	if first := u.packed[u.at]; first < 0x80 { // most are
		u.at++
		return int(first)
	}
	value, length := binary.Uvarint(u.packed[u.at:])
	u.at += length
	return int(value)
}

// take returns n new values from some spare ones, so that one allocation serves many.
func take[T any](spare *[]T, n int) []T {
	const atOnce = 32
	if len(*spare) < n {
		*spare = make([]T, max(n, atOnce))
	}
	taken := (*spare)[:n:n]
	*spare = (*spare)[n:]
	return taken
}
