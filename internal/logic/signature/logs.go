package signature

import (
	"path"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/lazy"
)

// A log does not mark its errors. Entries that read like one are taken for errors,
// and so is the last. The others are kept as the log, since any of them may be one too.

var (
	errorWords = lazy.Compile(`(?i)error|exception|\bfail|fatal|panic|assert|\b(?:un)?expect|\bwant|\bgot\b|\bactual\b|mismatch|\bwrong|\binvalid|\bshould\b|\bmust\b|` +
		`\bcannot\b|n't\b|\bnot\b|\bnever\b|\bmissing|refused|denied|\breset\b|time[d ]{0,2}out|deadline|abort|segmentation|!=|^E {3}`)
	// progress matches what runners print of tests that start or pass, and their totals.
	progress = lazy.Compile(`^(?:` + strings.Join([]string{
		`\[ *(?:RUN|OK|PASSED|SKIPPED|[=-]+) *\].*|Running main\(\) from .*|\d+ FAILED TESTS?`,
		`=== [A-Z]+\s.*|--- (?:PASS|SKIP): .*|(?:FAIL|PASS|ok)(?:\s*| *\t.*)|coverage: .*|exit status \d+|-test\.shuffle .*`,
		`running \d+ tests?|test \S+ \.\.\. (?:ok|ignored).*|test result: .*|failures:`,
		`Ran \d+ tests? in .*|Tests run: \d+,.*|Time: [\d.,]+|collected \d+ items?|ok \d+\b.*|\S+ PASSED(?: +\[.*)?|=+ \d+ \w+.* in [\d.]+s.* =+|[.EFsx]+`,
		`exec \$\{PAGER.*|Executing tests from .*|Generated test\.log.*`, // Bazel
	}, "|") + `)$`)

	goEntry   = lazy.Compile(`^\s*(?:Test\S*: )?(\S+\.go):\d+:(?: (.*))?$`)
	goLog     = lazy.Compile(`^(?:Test\S*: )?\S+\.go:\d+:`).Needing(".go:")
	goFraming = lazy.Compile(`(?m)^\s*(?:=== (?:RUN|PAUSE|CONT|NAME)\s|--- (?:FAIL|PASS|SKIP): )`)
	goCrash   = lazy.Compile(`^(?:panic|fatal error): `)
	goAccess  = lazy.Compile(`^(?:Previous )?(?i:read|write) at 0x`)
	goCall    = lazy.Compile(`^\s*(\S+)\([^()]*\)$`)
	// testifyField matches the labels in testify's account of a failed assertion.
	testifyField = lazy.Compile(`^\s*(Error Trace|Error|Test|Messages): *\t`)
)

// readsLikeError reports whether a log's text has a word that errors tend to have.
func readsLikeError(text string) bool { return errorWords.MatchString(text) }

// entry is one message in a log: a line, and those indented under it.
type entry struct {
	file  string
	lines []string
}

func isGoLog(message, body string) bool {
	return goLog.MatchString(message) || strings.Contains(body, "--- FAIL: ") && goFraming.MatchString(body)
}

// readLog reads all that a program printed.
func readLog(text string) []*draft {
	var drafts []*draft
	switch {
	case goFraming.MatchString(text):
		drafts = readGoLog(text)
	case isPytestTrace(text):
		drafts = readLines(text)
	default:
		return readEntries(logEntries(text))
	}
	// What follows the runner's last words is from the process around it, such as a leak check.
	if ends := lastWords.FindAllStringIndex(text, -1); ends != nil {
		text = text[ends[len(ends)-1][1]:]
	} else if ends := pytestPlace.FindAllStringIndex(text, -1); ends != nil && !goFraming.MatchString(text) {
		text = text[ends[len(ends)-1][1]:]
	} else {
		return drafts
	}
	return append(drafts, readEntries(filter(logEntries(text), func(e entry) bool { return readsLikeError(e.lines[0]) }))...)
}

var lastWords = lazy.Compile(`(?m)^(?:FAIL|=+ \d+ \w+.* in [\d.]+s.* =+)$`)

func logEntries(text string) []entry {
	var entries []entry
	indent, inTraceback := 0, false
	for raw := range strings.Lines(text) {
		line := strings.TrimSpace(raw)
		if line == "" || progress.MatchString(line) || isNoise(line) {
			continue
		}
		if n := len(entries); n > 0 && (indentOf(raw) > indent || inTraceback) {
			entries[n-1].lines = append(entries[n-1].lines, strings.TrimRight(raw, "\n"))
			inTraceback = inTraceback && indentOf(raw) > indent
			continue
		}
		entries, indent = append(entries, entry{lines: []string{line}}), indentOf(raw)
		inTraceback = strings.HasPrefix(line, "Traceback (most recent") || rustPanic.MatchString(line)
	}
	return entries
}

// readGoLog reads a Go test's output. Beside the test's own entries, only a crash
// or a data race counts: the rest is what the program under test printed.
func readGoLog(text string) []*draft {
	var entries []entry
	var crashes []*draft
	// A message has the entries alone, and has lost their indents.
	inEntry, panicked, indented, indent := false, false, !goLog.MatchString(text), 0
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		switch start := goEntry.FindStringSubmatch(line); {
		case goCrash.MatchString(line) && !panicked:
			panicked = true
			crashes, inEntry = append(crashes, &draft{lines: []string{strings.TrimSuffix(line, " [recovered]")}, frames: goFrames(lines[i+1:], "goroutine ")}), false
		case goAccess.MatchString(line):
			crashes, inEntry = append(crashes, &draft{lines: []string{"DATA RACE"}, frames: goFrames(lines[i:], line)}), false
		case start != nil:
			entries, inEntry = append(entries, entry{file: path.Base(start[1]), lines: []string{start[2]}}), true
			indent = indentOf(line)
		case goFraming.MatchString(line), indented && line != "" && indentOf(line) <= indent:
			inEntry = false
		case inEntry:
			entries[len(entries)-1].lines = append(entries[len(entries)-1].lines, line)
		}
	}
	if len(entries)+len(crashes) == 0 {
		entries = logEntries(goFraming.ReplaceAllLiteralString(text, "=== RUN "))
	}
	return append(crashes, readEntries(entries)...)
}

// goFrames reads the stack under the first line that starts with a heading.
func goFrames(lines []string, heading string) []frame {
	start := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, heading) })
	var frames []frame
	for i := start + 1; start >= 0 && i+1 < len(lines); i += 2 {
		call := goCall.FindStringSubmatch(lines[i])
		f, ok := readFrame(strings.TrimSpace(lines[i+1]))
		if call == nil || !ok {
			break
		}
		if f.function = path.Base(call[1]); f.function != "panic" && !strings.HasPrefix(call[1], "testing.") && !strings.HasPrefix(call[1], "runtime.") {
			frames = append(frames, f)
		}
	}
	return frames
}

// readEntries returns a log's errors, the likeliest to have ended the test first.
func readEntries(entries []entry) []*draft {
	var asserted, last []*draft
	var others [][]*draft
	var log []string
	hasAssertion := slices.ContainsFunc(entries, entry.isAssertion)
	for i, e := range entries {
		text := strings.Join(e.lines, "\n")
		switch {
		case e.isAssertion():
			asserted = append(asserted, e.drafts(e.assertion())...)
		case readsLikeError(text):
			others = append(others, e.drafts(text))
		case i == len(entries)-1 && !hasAssertion:
			last = e.drafts(text)
		default:
			log = append(log, e.lines...)
		}
	}
	slices.Reverse(others)
	errors := slices.Concat(asserted, slices.Concat(others...), last)
	if len(errors) > 0 {
		errors[0].log = samples(log)
	}
	return errors
}

func (e entry) drafts(text string) []*draft {
	drafts := readLines(text)
	if e.file != "" && len(drafts) == 0 {
		drafts = []*draft{{}}
	}
	if e.file != "" {
		drafts[0].frames = []frame{{file: e.file}}
	}
	return drafts
}

func (e entry) isAssertion() bool {
	return len(e.lines) > 1 && strings.HasPrefix(strings.TrimSpace(e.lines[1]), "Error Trace:")
}

// assertion returns testify's error and messages, without the trace and the test's name.
func (e entry) assertion() string {
	var text strings.Builder
	label := ""
	for _, line := range e.lines {
		if field := testifyField.FindStringSubmatch(line); field != nil {
			label, line = field[1], line[len(field[0]):]
		} else if margin := line[:indentOf(line)]; strings.Count(margin, "\t") > 1 {
			_, line, _ = strings.Cut(line[strings.IndexByte(line, '\t')+1:], "\t")
		}
		if label == "Error" || label == "Messages" {
			text.WriteString(line + "\n")
		}
	}
	return text.String()
}

// samples keeps a few lines of each shape, which is enough to show what varies.
func samples(lines []string) []string {
	const ofEach = 3
	var kept []string
	count := map[string]int{}
	for _, line := range lines {
		shape, _ := shapeOf(line)
		if count[shape]++; count[shape] <= ofEach {
			kept = append(kept, line)
		}
	}
	return kept
}
