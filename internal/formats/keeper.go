package formats

import (
	"bufio"

	"github.com/inquest-ci/inquest/internal/logic/secret"
)

// Masking says how a batch treats secrets. Those that have a known shape or place are always masked in text.
type Masking struct {
	// Values are masked too, wherever they stand.
	Values secret.Values
	// RawNames leaves tests' names as they are, for running those tests. Such results must not leave the machine.
	RawNames bool
}

// Name returns a test's or a suite's name as it may be stored.
func (m Masking) Name(name string) string {
	if m.RawNames {
		return name
	}
	return m.Values.MaskName(name)
}

// keeper takes the copy of a report that is kept, and masks what a reader is given.
type keeper struct {
	*bufio.Writer
	Masking
}

// name returns a name as one clean line.
func (k *keeper) name(raw string) string { return cleanName(k.Name(StripANSI(raw))) }

// piece returns the next piece of a text.
func (k *keeper) piece(of *secret.Stream, raw string) string {
	return of.Mask(k.Values.Mask(plain(raw)))
}

// text returns a whole text.
func (k *keeper) text(raw string) string { return k.piece(new(secret.Stream), raw) }
