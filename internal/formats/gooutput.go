package formats

import (
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
	"github.com/inquest-ci/inquest/internal/logic/secret"
)

// goOutput gathers what one Go test, package or build printed.
type goOutput struct {
	text    excerpt
	partial string // a line still waiting for its end
	secrets secret.Stream
	// crash is the first line of a panic, kept apart since an excerpt may drop it.
	crash  string
	cached bool
}

// write takes a piece of output and returns the whole lines that it completes,
// cleaned and masked.
func (o *goOutput) write(kept *keeper, piece string) string {
	piece = o.partial + piece
	end := strings.LastIndexByte(piece, '\n') + 1
	if len(piece)-end > maxOutputBytes {
		end = len(piece)
	}
	o.partial = piece[end:]

	lines := kept.piece(&o.secrets, piece[:end])
	o.text.write(lines)
	for line := range strings.Lines(lines) {
		if o.crash == "" && isCrash(line) {
			o.crash = strings.TrimSpace(line)
		}
		o.cached = o.cached || strings.HasPrefix(line, "ok ") && strings.Contains(line, "\t(cached)")
	}
	return lines
}

func (o *goOutput) String() string { return o.text.String() + cleanText(o.partial) }

func (o *goOutput) message() string {
	if o.crash != "" {
		return o.crash
	}
	return goMessage(o.String())
}

// lastErrors returns what a package printed after its tests had ended. Any of it may be why TestMain failed.
func (o *goOutput) lastErrors() string {
	const most = 2000
	var errors strings.Builder
	_, after, _ := strings.Cut("\n"+o.String(), "\nFAIL\n")
	for line := range strings.Lines(after) {
		if !goFraming.MatchString(line) && strings.TrimSpace(line) != "" {
			errors.WriteString(line)
		}
	}
	return flake.Clip(errors.String(), most)
}

// goFailure keeps a test's output as its error's details. Go's own framing is no message.
func goFailure(message, output string, duration time.Duration) flake.Attempt {
	return flake.Attempt{Outcome: flake.Failed, Duration: duration, Message: flake.Clip(strings.TrimSpace(message), maxMessageBytes), Output: strings.TrimSpace(output)}
}

func isCrash(line string) bool {
	return strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ")
}

var (
	goFraming  = lazy.Compile(`^\s*(?:=== [A-Z]+\s|--- [A-Z]+: |(?:FAIL|PASS|ok)(?:\s*$| *\t)|coverage: |exit status \d+$|-test\.shuffle )`)
	goCrash    = lazy.Compile(`(?m)^(?:panic|fatal error): `)
	goTestName = lazy.Compile(`^(?:Test|Fuzz|Example)`)
	goLogEntry = lazy.Compile(`^\s*(?:Test\S*: )?\S+\.go:\d+:`)
)

// goMessage finds the error in a Go test's output, as Go reports no message: a
// panic if there is one, else the test's log entries, else its last lines. All of
// the entries are kept, since nothing marks which of them is the error.
func goMessage(output string) string {
	const keptLines = 10
	var entries, others []string
	inEntry := false
	for line := range strings.Lines(output) {
		line = strings.TrimRight(line, "\n")
		trimmed := strings.TrimSpace(line)
		switch {
		case isCrash(line):
			return trimmed
		case trimmed == "":
		case goFraming.MatchString(line):
			inEntry = false
		case goLogEntry.MatchString(line):
			entries, inEntry = append(entries, trimmed), true
		case inEntry && line != trimmed:
			entries[len(entries)-1] += "\n" + trimmed
		default:
			others, inEntry = append(others, trimmed), false
		}
	}
	if len(entries) > 0 {
		return strings.Join(entries, "\n")
	}
	if len(others) == 0 && goBuildFailed.MatchString(output) {
		return "[build failed]"
	}
	return strings.Join(others[max(0, len(others)-keptLines):], "\n")
}
