package formats

import (
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"github.com/inquest-ci/inquest/internal/logic/secret"
	"github.com/inquest-ci/inquest/internal/logic/signature"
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

// escapes spells the start and end of a terminal's escape as the terminal does, where XML,
// pytest ("#x1B") or Surefire ("&#27;") has not. Any other ESC is text.
var escapes = func() *strings.Replacer {
	pairs := []string{"␛\\", "\x1b\\", "\x1b\\", "\x1b\\"}
	for _, escape := range []string{"\x1b", "␛", "#x1B", "&#27;"} {
		pairs = append(pairs, escape+"[", "\x1b[", escape+"]8;", "\x1b]8;", escape+"]0;", "\x1b]0;", escape+"(B", "\x1b(B")
	}
	return strings.NewReplacer(append(pairs, "␇", "\a", "\x1b", "␛")...)
}()

// StripANSI drops a terminal's colours and links from a text.
func StripANSI(text string) string {
	if isPlain(text) || !strings.Contains(text, "\x1b") && !strings.Contains(text, "␛") &&
		!strings.Contains(text, "#x1B") && !strings.Contains(text, "&#27;") {
		return text
	}
	lines := strings.Split(escapes.Replace(text), "\n") // an escape that never ends takes only its line
	for i, line := range lines {
		lines[i] = ansi.Strip(line)
	}
	return strings.Join(lines, "\n")
}

// plain returns text without terminal escapes, with Unix line ends, and with
// other control characters made visible.
func plain(text string) string {
	if isPlain(text) {
		return text
	}
	return strings.Map(func(r rune) rune {
		switch r {
		case '\n', '\t':
			return r
		case '\r':
			return '\n'
		default:
			return visible(r)
		}
	}, strings.ReplaceAll(StripANSI(text), "\r\n", "\n"))
}

// isPlain reports whether a text is one line of ASCII with no control character or escape, as nearly all names are.
func isPlain(text string) bool {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == '#' {
			return false
		}
	}
	return true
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
