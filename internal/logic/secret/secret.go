// Package secret masks credentials in test output before it is stored.
//
// It knows a credential by its shape (a vendor's prefix, a JWT, a private key), by its
// place (a URL's password, the value of a name like DB_PASSWORD), or, inside a CI
// job, by its value. Masking too much has a cost too: two errors may become one.
package secret

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/lazy"
)

// Masked replaces each secret.
const Masked = "[masked]"

// maskStart also starts a mask that has a tag.
const maskStart = "[masked"

// tagged replaces a secret in a name. Its 24 bits of digest tell two tests apart, and
// are too few to single out any secret that is not in a short list of guesses.
func tagged(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return fmt.Sprintf("%s-%x]", maskStart, sum[:3])
}

var tag = lazy.Compile(`\[masked-[0-9a-f]{6}\]`)

// span is where in a line a secret is.
type span struct{ start, end int }

// Mask returns a test's output with its secrets masked.
func Mask(text string) string { return new(Stream).Mask(text) }

// MaskCredentials is for code, and for what a person has written. It leaves the value
// of a secret-like name as it is, unless that value looks random.
func MaskCredentials(text string) string {
	return (&Stream{onlyRandom: true}).Mask(text)
}

// MaskName is MaskCredentials for a test's name. Names that differ only in a secret stay different.
func MaskName(name string) string {
	if len(name) < shortestText {
		return name
	}
	return (&Stream{onlyRandom: true}).maskLine(name, tagged)
}

// MaskPattern is MaskName for a pattern in which * stands for any text. It still matches all that it did.
func MaskPattern(pattern string) string {
	pieces := strings.Split(pattern, "*")
	for i, piece := range pieces {
		if pieces[i] = MaskName(piece); len(pieces) > 1 && pieces[i] != piece { // it may have only part of the secret
			pieces[i] = tag.ReplaceAllLiteralString(pieces[i], "*")
		}
	}
	return strings.Join(pieces, "*")
}

// shortestText is the least that can hold a secret with what marks it as one, as in "pwd=ab".
const shortestText = 6

// Stream masks text that arrives in pieces, which a private key can span.
type Stream struct {
	onlyRandom bool
	keyLines   int // lines left in which to expect a private key's body
	carried    carried
}

// Mask returns the next piece with its secrets masked.
func (s *Stream) Mask(text string) string {
	if len(text) < shortestText && s.keyLines == 0 {
		return text
	}
	if !s.onlyRandom && strings.Contains(text, maskStart+"-") { // a secret that changes must not make an error new
		text = tag.ReplaceAllLiteralString(text, Masked)
	}
	var out strings.Builder
	var seen []string // a secret that is known in one place is one in every place
	copied, at, note := 0, 0, func(secret string) string {
		const most, shortest = 20, 10
		if len(seen) < 2*most && len(secret) >= shortest && looksRandom(secret) {
			seen = append(seen, secret, Masked)
		}
		return Masked
	}
	for line := range strings.Lines(text) {
		if masked := s.maskLine(line, note); masked != line {
			out.WriteString(text[copied:at])
			out.WriteString(masked)
			copied = at + len(line)
		}
		at += len(line)
	}
	if copied == 0 {
		return text
	}
	if text = out.String() + text[copied:]; len(seen) > 0 {
		return strings.NewReplacer(seen...).Replace(text)
	}
	return text
}

func (s *Stream) maskLine(line string, mask func(secret string) string) string {
	line = s.maskKey(line)
	found := scanHints(line)
	var spans []span
	if found.places {
		spans = findByPlace(line)
	}
	if found.longWord {
		spans = append(spans, findByShape(line)...)
	}
	if found.names || s.carried != nothing {
		a := assignments{line: line, onlyRandom: s.onlyRandom}
		s.carried = a.find(s.carried)
		spans = append(spans, a.spans...)
	}
	return replace(line, spans, mask)
}

// replace masks some spans of a line, and those that overlap as one.
func replace(line string, spans []span, mask func(secret string) string) string {
	spans = slices.DeleteFunc(spans, func(s span) bool { return isMask(line, s) })
	if len(spans) == 0 {
		return line
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	done := 0
	for i := 0; i < len(spans); {
		s := spans[i]
		for i++; i < len(spans) && spans[i].start <= s.end; i++ {
			s.end = max(s.end, spans[i].end)
		}
		out.WriteString(line[done:s.start])
		out.WriteString(mask(line[s.start:s.end]))
		done = s.end
	}
	return out.String() + line[done:]
}

var wholeMask = lazy.Compile(`^\[?(?:masked(?:-[0-9a-f]{6})?\]?)?$`)

// isMask reports whether a span is empty, or has nothing but an earlier mask.
func isMask(line string, s span) bool { return wholeMask.MatchString(line[s.start:s.end]) }
