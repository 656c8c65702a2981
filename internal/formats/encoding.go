package formats

import (
	"bufio"
	"bytes"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
)

var (
	xmlDeclaration   = lazy.Compile(`^\x{FEFF}*(?:<\?xml[ \t][^>\n]*\?>)?`)
	declaredEncoding = lazy.Compile(`^\s*<\?xml[^>]*\sencoding\s*=\s*["']([^"']+)`)
)

// openText returns a file, plain or gzipped, as UTF-8. It fails past limit.
func openText(r io.Reader, limit int64, stray transform.Transformer) (*bufio.Reader, error) {
	in, head, err := inflate(r, new(int64), limit)
	if err != nil {
		return nil, err
	}
	return decode(in, head, stray)
}

// decode returns as UTF-8 a text that starts with head: by its byte order mark, or else by its XML
// declaration. Stray takes the bytes that are still not UTF-8.
func decode(r io.Reader, head []byte, stray transform.Transformer) (*bufio.Reader, error) {
	declared := encoding.Nop
	// Tools declare UTF-16 and write UTF-8. Real UTF-16 has a mark.
	if match := declaredEncoding.FindSubmatch(head); match != nil && !bytes.HasPrefix(bytes.ToLower(match[1]), []byte("utf")) {
		var err error
		if declared, err = htmlindex.Get(strings.Replace(strings.ToLower(string(match[1])), "latin-1", "latin1", 1)); err != nil {
			return nil, flake.Errorf(flake.ErrInvalid, "line 1: unknown encoding %q: save the file as UTF-8", match[1])
		}
	}
	in := bufio.NewReaderSize(transform.NewReader(r, transform.Chain(unicode.BOMOverride(declared.NewDecoder()), stray)), headSize)
	text, err := peek(in)
	if len(text) > 3 && text[0] != text[1] && (text[0] == 0 && text[2] == 0 || text[1] == 0 && text[3] == 0) {
		err = flake.Errorf(flake.ErrInvalid, "line 1: every other byte is NUL, as in UTF-16 without its byte order mark: save the file as UTF-8")
	}
	if n := len(xmlDeclaration.Find(text)); err == nil && len(bytes.TrimSpace(text[n:])) > 0 { // the declaration has done its job
		_, err = in.Discard(n)
	}
	return in, err
}

// strayBytes shows each byte that is not UTF-8 as U+FFFD, since a log may hold any, and notes that there was one.
type strayBytes struct {
	transform.NopResetter
	seen bool
}

func (s *strayBytes) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	written, read, err = runes.ReplaceIllFormed().Transform(dst, src, atEOF)
	s.seen = s.seen || written != read
	return written, read, err
}

// checkNames refuses the results of a file if one's name had a stray byte, and so cannot be told from others.
func (s *strayBytes) checkNames(results []flake.Result) error {
	for i := 0; s.seen && i < len(results); i++ {
		if r := results[i]; strings.ContainsRune(r.Suite+r.Name, utf8.RuneError) {
			return flake.Errorf(flake.ErrInvalid, "the name %q has a byte that is not UTF-8: have the runner write UTF-8, or declare the encoding", flake.Clip(r.Name, 100))
		}
	}
	return nil
}
