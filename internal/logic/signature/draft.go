package signature

import (
	"crypto/sha256"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
)

// draft is an error as it is being read, before anything is masked.
type draft struct {
	lines     []string
	frames    []frame // innermost first
	statement string  // the line of source that the runner quotes
	causes    []*draft
	log       []string
	panicked  bool
	// closed means that a stack trace follows its text, so that the text is known to end there.
	closed bool
}

func (d *draft) isClosed() bool { return d.closed || slices.ContainsFunc(d.causes, (*draft).isClosed) }

// absorb adds what another telling of the same error has and this one lacks.
func (d *draft) absorb(other *draft) {
	said := squash(strings.Join(d.lines, " "))
	for i, line := range other.lines {
		const searched = 200 // lines; each costs a pass over the message
		switch kind, message := splitType(line); {
		case i >= searched || !strings.Contains(said, squash(message)):
			d.lines = append(d.lines, line)
		case strings.Contains(said, kind):
		case len(d.lines) > 0 && message == d.lines[0]:
			d.lines[0] = line
		default:
			d.lines = append(d.lines, line)
		}
	}
	d.closed = other.closed
	if len(other.frames) > 0 {
		d.frames = other.frames
	}
	if other.statement != "" {
		d.statement = other.statement
	}
	d.causes = append(d.causes, other.causes...)
}

func squash(text string) string { return strings.Join(strings.Fields(text), " ") }

// finish masks drafts into errors. A stack with no text is an error only if there is no other.
func finish(drafts []*draft) []flake.ErrorParts {
	var errors []flake.ErrorParts
	for _, d := range drafts {
		if len(d.lines) == 0 && len(errors) > 0 {
			continue
		}
		e := flake.ErrorParts{Frame: d.ownFrame(), Cause: strings.Join(masked(d.causeLines()), "\n"), Log: strings.Join(masked(d.log), "\n")}
		if lines := masked(d.lines); len(lines) > 0 {
			e.Type, e.Message = splitType(lines[0])
			e.Detail = strings.Join(lines[1:], "\n")
		}
		if e != (flake.ErrorParts{}) {
			errors = append(errors, e)
		}
	}
	return errors
}

func (d *draft) causeLines() []string {
	var lines []string
	for _, cause := range d.causes {
		if len(cause.lines) == 0 {
			continue
		}
		first := "Caused by: " + cause.lines[0]
		if place := placeOf(cause.ownFrame()); place != "" && !isTimeout(first) {
			first += " (in " + place + ")"
		}
		lines = append(append(lines, first), cause.lines[1:]...)
	}
	return lines
}

// masked returns the distinct lines, masked. A hash stands for what is past the
// bounds, so that a difference there still counts.
func masked(lines []string) []string {
	const mostLines, mostBytes = 200, 2000
	var kept []string
	seen := map[string]bool{}
	for _, line := range lines {
		if line = maskLine(line); len(line) > mostBytes {
			line = flake.Clip(line, mostBytes) + andMore(line)
		}
		if line != "" && !seen[line] {
			kept, seen[line] = append(kept, line), true
		}
	}
	if len(kept) > mostLines {
		kept = append(kept[:mostLines], andMore(strings.Join(kept[mostLines:], "\n")))
	}
	return kept
}

func andMore(text string) string {
	sum := sha256.Sum256([]byte(text))
	letters := sum[:12] // not digits, which may be allowed to vary
	for i := range letters {
		letters[i] = 'a' + letters[i]%26
	}
	return "(and more: " + string(letters) + ")"
}

var typeName = lazy.Compile(`^(?:[\w$]+(?:\.|::|\\))*[\w$]*(?:Error|Exception|Failure|Failed|Timeout|Throwable|Warning|Interrupt)$|^(?:\w+(?:\.|::|\\))+[A-Z][\w$]*$`)

var isTypeName = remembered(typeName.MatchString)

// splitType takes an exception's type off the first line of its message.
func splitType(line string) (kind, message string) {
	const longest = 200
	kind, message, _ = strings.Cut(line, ": ")
	if kind = strings.TrimSuffix(kind, ":"); len(kind) > longest || strings.Contains(kind, " ") || !isTypeName(kind) {
		return "", line
	}
	return kind, message
}

// heading is an error's first line.
func heading(e flake.ErrorParts) string {
	switch {
	case e.Type != "" && e.Message != "":
		return e.Type + ": " + e.Message
	case e.Type+e.Message == "" && e.Frame.File != "":
		return "a failure in " + placeOf(e.Frame)
	default:
		return e.Type + e.Message
	}
}

var timeout = lazy.Compile(`(?i)time[d ]{0,2}out|deadline|cancell?ed|interrupted`)

func isTimeout(text string) bool { return timeout.MatchString(text) }
