package formats

import (
	"bufio"
	"encoding/xml"
	"io"
	"iter"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
)

// xmlToken is a part of a document with its size and where it ends, or else the error that ends the document.
type xmlToken struct {
	xml.Token
	size, line, column int
	err                error
}

// These are tokens whose bytes the decoder cannot use again.
type (
	xmlText    string
	xmlComment string
)

func xmlTokens(in *bufio.Reader) iter.Seq[xmlToken] {
	return func(yield func(xmlToken) bool) {
		source := &xmlSource{in: in}
		decoder := xml.NewDecoder(source)
		decoder.Entity = xml.HTMLEntity
		decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil } // already UTF-8
		for {
			source.nextToken()
			var t xmlToken
			t.Token, t.err = decoder.RawToken()
			t.size = source.length
			t.line, t.column = decoder.InputPos()
			switch borrowed := t.Token.(type) {
			case xml.CharData:
				t.Token = xmlText(borrowed)
			case xml.Comment:
				t.Token = xmlComment(borrowed)
			case xml.ProcInst, xml.Directive: // they say nothing of tests
				t.Token = nil
			}
			if !yield(t) || t.err != nil {
				return
			}
		}
	}
}

// xmlSource feeds encoding/xml, and makes up for two of its habits. It rejects
// the control characters that runners copy from test output, so they become
// visible signs. And it holds a whole text in memory, so long ones are split.
type xmlSource struct {
	in      *bufio.Reader
	counted []byte // to be read first, and already counted
	pending []byte // to be read before in
	token   []byte // how the current token starts
	length  int    // of the current token
	last    byte
	entity  int // bytes left in which an entity may be open
	// In a tag: the quote that is open, and the attributes so far.
	quote      byte
	attributes int
}

// splitSize is the length from which a text is split at its next line end.
// From twice that it is split anywhere.
const splitSize = 256 << 10

const cdataStart = "<![CDATA["

// nextToken is called before the decoder reads each token.
func (s *xmlSource) nextToken() {
	s.token, s.length, s.quote, s.attributes = s.token[:0], 0, 0, 0
	if s.last == '<' { // the decoder read it to find the end of a text
		s.token = append(s.token, '<')
	}
}

// Read is only here for the decoder's signature: it reads by the byte.
func (s *xmlSource) Read(p []byte) (int, error) {
	if len(p) == 0 {
		return 0, nil
	}
	c, err := s.ReadByte()
	if err != nil {
		return 0, err
	}
	p[0] = c
	return 1, nil
}

func (s *xmlSource) ReadByte() (byte, error) {
	if len(s.counted) == 0 {
		return s.next()
	}
	c := s.counted[0]
	s.counted = s.counted[1:]
	return c, nil
}

// next reads and counts a byte.
func (s *xmlSource) next() (c byte, err error) {
	if s.length > splitSize && len(s.pending) == 0 {
		if err := s.split(); err != nil {
			return 0, err
		}
	}
	if len(s.pending) == 0 {
		if c, err = s.in.ReadByte(); err != nil {
			return 0, err
		}
		if c < ' ' || c == '&' || c == 0xEF {
			s.replace(c)
		}
	}
	if len(s.pending) > 0 {
		c, s.pending = s.pending[0], s.pending[1:]
	}
	if len(s.token) < len(cdataStart) {
		s.token = append(s.token, c)
	}
	s.length++
	s.entity--
	if s.last = c; c == '"' || c == '\'' {
		err = s.countQuote(c)
	}
	if len(s.pending) == 0 && c != '<' && c != '>' { // a token may end at those
		s.countOrdinary()
	}
	return c, err
}

// isOrdinary is true of the bytes that need no more than counting.
var isOrdinary = func() (is [256]bool) {
	for c := range is {
		is[c] = c >= ' ' && c < utf8.RuneSelf && !strings.ContainsRune(`<>&"'`, rune(c))
	}
	return is
}()

// countOrdinary takes the ordinary bytes that come next all at once.
func (s *xmlSource) countOrdinary() {
	const most = 256
	ahead, _ := s.in.Peek(min(most, s.in.Buffered()))
	n := 0
	for n < len(ahead) && isOrdinary[ahead[n]] {
		n++
	}
	if n == 0 {
		return
	}
	s.counted, s.last, s.length, s.entity = ahead[:n], ahead[n-1], s.length+n, s.entity-n
	s.token = append(s.token, ahead[:min(n, len(cdataStart)-len(s.token))]...)
	_, _ = s.in.Discard(n) // they were just peeked, and stay in its buffer until the next read
}

// countQuote refuses a tag whose attributes would take far more memory than their text.
func (s *xmlSource) countQuote(c byte) error {
	switch {
	case s.token[0] != '<' || s.token[1] == '!':
	case s.quote == c:
		s.quote = 0
	case s.quote == 0 && s.attributes == maxAttributes:
		return flake.Errorf(flake.ErrTooLarge, "one tag has more than %d attributes, as in no test report: check the file", maxAttributes)
	case s.quote == 0:
		s.quote, s.attributes = c, s.attributes+1
	}
	return nil
}

var characterReference = lazy.Compile(`^#(x[[:xdigit:]]{1,4}|\d{1,5});`)

// replace sets pending if c starts a character that XML forbids.
func (s *xmlSource) replace(c byte) {
	const longestEntity = 32
	r, rest := rune(c), 0
	switch c {
	case '&':
		s.entity = longestEntity
		ahead, _ := s.in.Peek(7)
		if len(ahead) == 0 || ahead[0] != '#' {
			return
		}
		match := characterReference.FindSubmatch(ahead)
		if match == nil {
			return
		}
		digits, base := match[1], 10
		if digits[0] == 'x' {
			digits, base = digits[1:], 16
		}
		code, _ := strconv.ParseInt(string(digits), base, 32) // the pattern admits only numbers
		r, rest = rune(code), len(match[0])
	case 0xEF:
		ahead, _ := s.in.Peek(2)
		r, _ = utf8.DecodeRune(append([]byte{c}, ahead...))
		rest = len(ahead)
	}

	switch {
	case r < ' ' && r != '\t' && r != '\n' && r != '\r':
		r += controlPictures
	case r == 0xFFFE || r == 0xFFFF:
		r = utf8.RuneError
	default:
		return
	}
	_, _ = s.in.Discard(rest) // they were just peeked
	s.pending = utf8.AppendRune(nil, r)
}

// split ends the current text token and starts another, if this is a safe place.
func (s *xmlSource) split() error {
	inCDATA := string(s.token) == cdataStart
	if s.token[0] == '<' && !inCDATA {
		if s.length > maxTokenBytes {
			return flake.Errorf(flake.ErrTooLarge, "one tag is longer than %d MiB: shorten the failure message in it", maxTokenBytes>>20)
		}
		return nil
	}
	if s.last != '\n' {
		const deadline = 4 * splitSize // a text of nothing but entities or brackets is still split
		ahead, _ := s.in.Peek(1)
		inEntity := !inCDATA && s.entity > 0 && (s.last != ';' || s.length < deadline)
		inClosing := s.last == ']' && s.length < deadline
		if s.length < 2*splitSize || len(ahead) == 0 || !utf8.RuneStart(ahead[0]) || inEntity || inClosing {
			return nil
		}
	}
	if inCDATA {
		s.pending = []byte("]]>" + cdataStart)
	} else {
		s.pending = []byte("<!---->")
	}
	return nil
}
