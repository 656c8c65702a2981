package formats

import (
	"crypto/sha256"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/secret"
)

// How much of each text is kept with a result. The kept report has the rest.
const (
	maxNameBytes    = 2000
	maxMessageBytes = 24 << 10
	maxOutputBytes  = 16 << 10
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

// cleanName returns a name as one line of bounded length. Names that differ
// only past the bound stay different.
func cleanName(name string) string {
	name = norm.NFC.String(strings.Map(visible, strings.TrimSpace(stripANSI(name))))
	if len(name) > maxNameBytes {
		sum := sha256.Sum256([]byte(name))
		return fmt.Sprintf("%s%x", flake.Clip(name, maxNameBytes), sum[:6])
	}
	return name
}

// excerpt keeps the start and the end of a text of any length, where errors and
// their causes are found.
type excerpt struct {
	head, tail []byte
	dropped    int
}

func (e *excerpt) write(text string) {
	const half = maxOutputBytes / 2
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
	return strings.ToValidUTF8(fmt.Sprintf("%s\n[… %d bytes left out …]\n%s", e.head, e.dropped, e.tail), "")
}

// failedAttempt builds a failure from clean text.
func failedAttempt(message, output string, duration time.Duration) flake.Attempt {
	return flake.Attempt{
		Outcome:  flake.Failed,
		Duration: duration,
		Message:  flake.Clip(strings.TrimSpace(message), maxMessageBytes),
		Output:   strings.TrimSpace(output),
	}
}

// runError is a failure that the report has no test record for.
func runError(suite, name string, kind flake.RunErrorKind, failure flake.Attempt) flake.Result {
	return flake.Result{
		Suite: suite, Name: name, RunError: kind, Unlisted: true,
		Outcome: flake.Failed, Duration: flake.NoDuration, Attempts: []flake.Attempt{failure},
	}
}

// skipAttempts keeps the reason for a skip, if there is one.
func skipAttempts(reason string, duration time.Duration) []flake.Attempt {
	const maxReasonBytes = 500
	if reason = strings.TrimSpace(reason); reason == "" {
		return nil
	}
	return []flake.Attempt{{Outcome: flake.Skipped, Duration: duration, Message: flake.Clip(reason, maxReasonBytes)}}
}

// parseSeconds reads a number of seconds in any locale. Of several separators
// the last is the decimal one, and so is a lone comma.
func parseSeconds(text string) (time.Duration, bool) {
	text = strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '\'' || r == '’' {
			return -1
		}
		return r
	}, strings.TrimSuffix(text, "s"))
	if comma := strings.LastIndexByte(text, ','); comma >= 0 {
		if comma < strings.LastIndexByte(text, '.') || strings.Count(text, ",") > 1 {
			text = strings.ReplaceAll(text, ",", "")
		} else {
			text = strings.Replace(strings.ReplaceAll(text, ".", ""), ",", ".", 1)
		}
	}
	seconds, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return flake.NoDuration, false
	}
	duration := fromSeconds(seconds)
	return duration, duration != flake.NoDuration
}

func parseMilliseconds(text string) time.Duration {
	value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil {
		return flake.NoDuration
	}
	return fromSeconds(value / 1000)
}

// fromSeconds rounds to the microsecond, which is what is stored.
func fromSeconds(seconds float64) time.Duration {
	const longest = 1e9
	if !(seconds >= 0 && seconds < longest) {
		return flake.NoDuration
	}
	return time.Duration(math.Round(seconds*1e6)) * time.Microsecond
}
