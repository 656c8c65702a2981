package formats

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/inquest-ci/inquest/internal/secret"
	"github.com/inquest-ci/inquest/internal/signature"
)

// How much of each text is kept with a result. The kept report has the rest.
const (
	maxNameBytes    = 2000
	maxMessageBytes = 24 << 10
	maxErrorBytes   = 64 << 10 // of its errors' details
	maxOutputBytes  = 16 << 10 // of what it printed, unless the error is only there
)

// controlPictures is where Unicode keeps a visible sign for each control
// character: ␀ for NUL, ␛ for ESC.
const controlPictures = 0x2400

// ansi matches a terminal escape, also as pytest ("#x1B") and Surefire ("&#27;")
// spell it in XML.
var ansi = regexp.MustCompile(`(?:\x1b|␛|#x1B|&#27;)(?:\[[0-?]*[@-~]|\][^\a␇\x1b␛\n]*(?:[\a␇]|[\x1b␛]\\)|\(B)`)

func stripANSI(text string) string {
	if !strings.Contains(text, "\x1b") && !strings.Contains(text, "␛") &&
		!strings.Contains(text, "#x1B") && !strings.Contains(text, "&#27;") {
		return text
	}
	return ansi.ReplaceAllLiteralString(text, "")
}

// plain returns text without terminal escapes, with Unix line ends, and with
// other control characters made visible.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		switch r {
		case '\n', '\t':
			return r
		case '\r':
			return '\n'
		default:
			return visible(r)
		}
	}, strings.ReplaceAll(stripANSI(text), "\r\n", "\n"))
}

func visible(r rune) rune {
	switch {
	case r < ' ':
		return controlPictures + r
	case unicode.IsControl(r):
		return unicode.ReplacementChar
	default:
		return r
	}
}

// cleanText returns a whole text as it may be stored.
func cleanText(text string) string { return secret.Mask(plain(text)) }

// excerpt keeps the start and the end of a text of any length, where errors and
// their causes are found.
type excerpt struct {
	head, tail []byte
	dropped    int
}

func (e *excerpt) write(text string) {
	const half = maxErrorBytes / 2
	n := min(len(text), half-len(e.head))
	e.head, text = append(e.head, text[:n]...), text[n:]
	if excess := len(text) - half; excess > 0 {
		e.dropped += len(e.tail) + excess
		e.tail, text = e.tail[:0], text[excess:]
	}
	e.tail = append(e.tail, text...)
	if excess := len(e.tail) - half; excess > half {
		e.dropped += excess
		e.tail = append(e.tail[:0], e.tail[excess:]...)
	}
}

func (e *excerpt) String() string {
	if e.dropped == 0 {
		return string(e.head) + string(e.tail)
	}
	return strings.ToValidUTF8(string(e.head)+"\n"+signature.LeftOut(e.dropped)+"\n"+string(e.tail), "")
}

// shorten keeps the start and the end of a text that is over a limit. Like an excerpt,
// it lets a text run somewhat over rather than cut a little out of it.
func shorten(text string, limit int) string {
	if len(text) <= limit+limit/2 {
		return text
	}
	return strings.ToValidUTF8(text[:limit/2]+"\n"+signature.LeftOut(len(text)-limit)+"\n"+text[len(text)-limit/2:], "")
}
