package signature

import (
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/lazy"
)

const rustPanicHint = " panicked at "

var (
	playwrightTitle = lazy.Compile(`^\s*(?:\d+\) )?(?:\[[^\]]*\] › )?\S[^\n]*:\d+:\d+ › `).Needing(" › ")

	// noise matches a line that says nothing of which error this is.
	noise = lazy.Compile(`^(?:` + strings.Join([]string{
		`[-=_─━⎯~^+|*{}\[\](),; ]+`,
		`\? [ +^-]+`, // Python's hint under a line of a diff
		`(?:[Ss]tack ?(?:back)?[Tt]race|Backtrace|Call log):`,
		`note: (?:run with .RUST_BACKTRACE|Some details are omitted).*`,
		`Retry #\d+ ─*|attachment #\d+: .*|Error Context: \S+|\[\[ATTACHMENT\|.*|Usage:|(?:npx|pnpm exec|yarn) playwright show-trace .*|\S*test-results[/\\]\S+`,
		`(?:Build|System|Driver|Host) info: .*|Capabilities \{.*|Session ID: .*|Command: \[.*`, // Selenium
		`Stack for <Task .*`, // asyncio
		`\[gw\d+\] \w+ -- Python .*`,
		`Use -v+ to get (?:more|the full) diff|Omitting \d+ identical items.*`,
	}, "|") + `)$`)

	banner     = lazy.Compile(`^[-+=_─]{3,}.*[-=_─]{3,}$`)
	listing    = lazy.Compile(`^(>)? *\d* *\|(?: (.*))?$`).Needing("|")
	rspecQuote = lazy.Compile(`^(?:[\d.]+\) )?Failure/Error: ?(.*)$`).Needing("Failure/Error:")
	causeStart = lazy.Compile(`^(?:Caused by:?|\[cause\]:|--->|---+ Caused by: ---+)(?: +(.*))?$`).Needing("ause", "--->")
	diffStart  = lazy.Compile(`^(?:- Expected\b.*|\+ (?:expected - actual|actual - expected)|--- (?:Expected|expected)|(?:Full d|D)iff:|@@ .*@@)$`)
	// callLog matches how Playwright lists, and counts, the steps of a wait.
	callLog = lazy.Compile(`^(?:- |\d+ × )+`)

	// javaThread matches the first line of one thread in a dump of all, which says nothing of the error.
	javaThread   = lazy.Compile(`^".*" .*\bprio=\d+ .*\btid=\w+`)
	inJavaThread = lazy.Compile(`^(?:at |- (?:lock|park|wait)|java\.lang\.Thread\.State: )`)

	rustPanic    = lazy.Compile(`^thread '.*' (?:\(\d+\) )?panicked at (?:'(.*)', )?(\S+?):\d+:\d+:?$`)
	rustFunction = lazy.Compile(`^\d+: +(?:0x\w+ - )?(\S.*)$`)
	rustFile     = lazy.Compile(`^at (.+?):\d+(?::\d+)?$`)
)

var isNoise = remembered(func(line string) bool {
	return noise.MatchString(line) || banner.MatchString(line) && !readsLikeError(line)
})

// lineReader reads the errors in a text, a line at a time.
type lineReader struct {
	errors []*draft
	// open is the error or cause that lines go to. It is nil before the first.
	open *draft
	// ended means that a stack trace has followed its text, so more text is another error.
	ended bool
	// diffIndent is the column of the signs in a diff, or negative outside one.
	diffIndent int
	inCallLog  bool
	inThread   bool // of a thread dump
	// inBacktrace is set within Rust's, where function is the name whose file comes next.
	inBacktrace bool
	function    string
	python      pythonTrace
}

// readLines returns the errors in a text, in order.
func readLines(text string) []*draft {
	r := &lineReader{diffIndent: -1}
	if isPytestTrace(text) {
		r.readPytest(text)
		return r.errors
	}
	if playwrightTitle.MatchString(text) {
		_, text, _ = strings.Cut(text, "\n")
	}
	for line := range strings.Lines(text) {
		r.read(strings.TrimRight(line, " \t\n"))
	}
	return r.errors
}

func (r *lineReader) read(raw string) {
	raw = r.python.outOfGroup(raw)
	line := strings.TrimSpace(raw)
	r.inThread = r.inThread && inJavaThread.MatchString(line) || strings.HasPrefix(line, `"`) && javaThread.MatchString(line)
	if r.inThread || line == "" {
		return
	}
	indent := indentOf(raw)
	if !r.readPython(line, indent) && !r.readRust(line) && !r.readPlace(line) {
		r.readText(line, indent)
	}
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

func (r *lineReader) readText(line string, indent int) {
	switch cause := causeStart.FindStringSubmatch(line); {
	case cause != nil && len(r.errors) > 0:
		parent := r.errors[len(r.errors)-1]
		r.begin(new(draft))
		if parent.causes = append(parent.causes, r.open); cause[1] != "" {
			r.say(cause[1])
		}
	case diffStart.MatchString(line):
		r.say("")
		r.diffIndent = indent
	case line == "Call log:":
		r.inCallLog, r.diffIndent = true, -1
	case r.diffIndent >= 0 && indent > r.diffIndent && line[0] != '-' && line[0] != '+': // the same on both sides
	case r.diffIndent >= 0 && strings.HasPrefix(line, "+ Received"):
	case r.diffIndent >= 0 && (line[0] == '-' || line[0] == '+') && strings.Trim(line, "-+ ") != "":
		r.say(line)
	case isNoise(line):
	case r.inCallLog:
		r.say(callLog.ReplaceAllLiteralString(line, ""))
	default:
		r.say(line)
	}
}

// readPlace reads a frame, or a line of quoted source.
func (r *lineReader) readPlace(line string) bool {
	if quote := rspecQuote.FindStringSubmatch(line); quote != nil {
		if r.open == nil || r.ended || r.open.statement != "" {
			r.next()
		}
		r.open.statement = quote[1]
		return true
	}
	f, isFrame := readFrame(line)
	source := listing.FindStringSubmatch(line)
	if !isFrame && (source == nil || !hasDigit(line[:strings.IndexByte(line, '|')]) && strings.Trim(source[2], "^ ") != "") {
		return false
	}
	if r.open == nil {
		r.next()
	}
	r.ended, r.diffIndent = len(r.open.lines) > 0, -1
	r.open.closed = r.ended
	if isFrame {
		r.open.frames = append(r.open.frames, f)
	} else if source[1] != "" && r.open.statement == "" {
		r.open.statement = strings.TrimSpace(source[2])
	}
	return true
}

func (r *lineReader) readRust(line string) bool {
	if strings.HasPrefix(line, "thread '") {
		if start := rustPanic.FindStringSubmatch(line); start != nil {
			r.next()
			r.open.panicked, r.open.frames = true, []frame{{file: start[2]}}
			r.say(start[1])
			return true
		}
	}
	if r.open == nil || !r.errors[len(r.errors)-1].panicked {
		return false
	}
	panicked := r.errors[len(r.errors)-1] // what is open may be its cause
	function, file := rustFunction.FindStringSubmatch(line), rustFile.FindStringSubmatch(line)
	switch {
	case line == "stack backtrace:":
		r.inBacktrace, r.ended, panicked.closed = true, true, true
	case strings.HasPrefix(line, "note: ") && noise.MatchString(line):
		r.ended, panicked.closed = true, true
	case r.inBacktrace && function != nil:
		r.function = function[1]
	case r.inBacktrace && file != nil:
		unnamed := slices.DeleteFunc(panicked.frames, func(f frame) bool { return f.function == "" && strings.HasSuffix(file[1], f.file) })
		panicked.frames = append(unnamed, frame{file: file[1], function: r.function})
	default:
		return false
	}
	return true
}

// say adds a line to the open error, or starts another with it.
func (r *lineReader) say(line string) {
	if r.open == nil || r.ended {
		r.next()
	}
	if line != "" {
		r.open.lines = append(r.open.lines, line)
	}
}

func (r *lineReader) next() {
	r.begin(new(draft))
	r.errors = append(r.errors, r.open)
}

func (r *lineReader) begin(d *draft) {
	r.open, r.ended, r.diffIndent, r.inCallLog, r.inBacktrace = d, false, -1, false, false
}
