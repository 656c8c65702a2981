package formats

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/inquest-ci/inquest/internal/flake"
)

// headSize is how much of a file is looked at to tell its encoding and format.
const headSize = 64 << 10

// openText returns the file as UTF-8, however it was compressed and encoded. It
// adds the bytes read, after decompression, to *size, and fails past limit.
func openText(r io.Reader, size *int64, limit int64) (*bufio.Reader, error) {
	in, head, err := inflate(r, size, limit)
	if err != nil {
		return nil, err
	}
	return decode(in, head)
}

// inflate returns the file without any gzip around it, and how it starts.
func inflate(r io.Reader, size *int64, limit int64) (in *bufio.Reader, head []byte, err error) {
	packed := &meter{r: r, size: new(int64), limit: limit}
	in = bufio.NewReader(packed)
	unpacked := &meter{r: in, size: size, limit: limit}
	if magic, _ := in.Peek(2); string(magic) == "\x1f\x8b" {
		z, err := gzip.NewReader(in)
		if err != nil {
			return nil, nil, damaged("gzip", err)
		}
		unpacked.r, unpacked.packed = unpacking{"gzip", z}, packed
	}
	in = bufio.NewReaderSize(unpacked, headSize)
	head, err = peek(in)
	return in, head, err
}

// decode returns as UTF-8 a text that starts with head.
func decode(r io.Reader, head []byte) (*bufio.Reader, error) {
	decoder, err := decoderFor(head)
	if err != nil {
		return nil, err
	}
	in := bufio.NewReaderSize(transform.NewReader(r, decoder), headSize)
	const bom = "\uFEFF"
	for { // a file that is saved again can gain a second mark
		if mark, _ := in.Peek(len(bom)); string(mark) != bom {
			return in, nil
		}
		if _, err := in.Discard(len(bom)); err != nil {
			return nil, err
		}
	}
}

func peek(in *bufio.Reader) ([]byte, error) {
	head, err := in.Peek(headSize)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return head, err
}

// A bomb inflates a thousandfold, and the most repetitive report far less.
// Past bombSize, that ratio is refused without inflating up to the limit.
const (
	bombSize  = 32 << 20
	bombRatio = 500
)

// meter counts bytes against a limit. Its errors stick, so that none is lost
// to a look ahead.
type meter struct {
	r      io.Reader
	size   *int64
	limit  int64
	packed *meter // the compressed side, if r inflates it
	admit  func() error
	read   int64
	err    error
}

func (m *meter) Read(p []byte) (int, error) {
	if m.err != nil {
		return 0, m.err
	}
	n, err := m.r.Read(p)
	m.read += int64(n)
	*m.size += int64(n)
	switch {
	case *m.size > m.limit:
		err = TooLarge(m.limit)
	case m.packed != nil && m.read > bombSize && m.read/bombRatio > m.packed.read:
		err = flake.Errorf(flake.ErrTooLarge, "the file inflates more than %d times, as no test report does: check the file", bombRatio)
	case *m.size > LargeBytes && m.admit != nil && err == nil:
		err = m.admit()
	}
	m.err = err
	return n, err
}

// TooLarge is the error for input past a limit on its size.
func TooLarge(limit int64) error {
	return flake.Errorf(flake.ErrTooLarge, "more than %d MiB after decompression, the limit for one request: send it in parts", limit>>20)
}

var declaredEncoding = regexp.MustCompile(`^\s*<\?xml[^>]*\sencoding\s*=\s*["']([^"']+)`)

func decoderFor(head []byte) (transform.Transformer, error) {
	if len(head) >= 4 {
		switch {
		case head[0] == 0xFF && head[1] == 0xFE, head[0] != 0 && head[1] == 0 && head[3] == 0:
			return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder(), nil
		case head[0] == 0xFE && head[1] == 0xFF, head[0] == 0 && head[1] != 0 && head[2] == 0:
			return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder(), nil
		}
	}
	match := declaredEncoding.FindSubmatch(head[:min(len(head), 256)])
	// Tools declare UTF-16 and write UTF-8, so for these the bytes alone decide.
	if match == nil || bytes.HasPrefix(bytes.ToLower(match[1]), []byte("utf")) {
		return lenientUTF8{}, nil
	}
	declared, err := htmlindex.Get(strings.ReplaceAll(strings.ToLower(string(match[1])), "latin-1", "latin1"))
	switch {
	case err != nil:
		return nil, flake.Errorf(flake.ErrInvalid, "line 1: unknown encoding %q: save the file as UTF-8", match[1])
	case declared == charmap.Windows1252:
		return lenientUTF8{}, nil
	default:
		return declared.NewDecoder(), nil
	}
}

// lenientUTF8 passes UTF-8 through and reads any other byte as Windows-1252,
// which covers Latin-1, and logs that mix the two.
type lenientUTF8 struct{ transform.NopResetter }

func (lenientUTF8) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	if len(src) <= len(dst) && utf8.Valid(src) {
		return copy(dst, src), len(src), nil
	}
	for nSrc < len(src) {
		r, size := utf8.DecodeRune(src[nSrc:])
		if r == utf8.RuneError && size == 1 {
			if !atEOF && !utf8.FullRune(src[nSrc:]) {
				return nDst, nSrc, transform.ErrShortSrc
			}
			r = charmap.Windows1252.DecodeByte(src[nSrc])
		}
		if nDst+utf8.RuneLen(r) > len(dst) {
			return nDst, nSrc, transform.ErrShortDst
		}
		nDst += utf8.EncodeRune(dst[nDst:], r)
		nSrc += size
	}
	return nDst, nSrc, nil
}
