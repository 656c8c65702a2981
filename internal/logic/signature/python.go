package signature

import (
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/lazy"
)

// Python prints a trace before its error, and a cause before its effect.

var (
	pythonFrame = lazy.Compile(`^File "(.*)", line \d+(?:, in (.*))?$`).Needing(`File "`)
	groupMargin = lazy.Compile(`^ *[|+] ?`)

	pytestError = lazy.Compile(`(?m)^E(?: {3}|$)`)
	pytestPlace = lazy.Compile(`(?m)^((?:[A-Za-z]:)?[^\s:][^:\n]*\.\w+|<[^>\n]+>):\d+:(?: in (\S+)| [\w.]*)?$`)
	pythonDef   = lazy.Compile(`^ *(?:async )?def (\w+)`)
)

// pythonTrace is the state of a Python traceback that is being read.
type pythonTrace struct {
	// frameIndent is that of the last frame, whose source follows further in. Zero means none.
	frameIndent int
	inGroup     bool
	// chained means that the next traceback is of an error that the last one caused.
	chained bool
}

// outOfGroup drops the margin that an exception group draws.
func (p *pythonTrace) outOfGroup(line string) string {
	if p.inGroup = p.inGroup || strings.Contains(line, "Exception Group Traceback"); !p.inGroup {
		return line
	}
	return groupMargin.ReplaceAllLiteralString(line, "")
}

func isChainLink(line string) bool {
	return strings.HasPrefix(line, "During handling of the above exception") || strings.HasPrefix(line, "The above exception was the direct cause")
}

func (r *lineReader) readPython(line string, indent int) bool {
	inSource := r.python.frameIndent > 0 && indent >= r.python.frameIndent
	switch place := pythonFrame.FindStringSubmatch(line); {
	case strings.HasSuffix(line, "Traceback (most recent call last):"):
		r.nextPython()
	case isChainLink(line):
		r.python.chained = true
	case place != nil:
		if r.open == nil || len(r.open.lines) > 0 {
			r.nextPython()
		}
		r.open.frames = slices.Insert(r.open.frames, 0, frame{file: place[1], function: place[2]})
		r.python.frameIndent = indent + 1
	case inSource && len(r.open.frames) > 0:
		if f := &r.open.frames[0]; f.statement == "" {
			f.statement = line
		}
	default:
		r.python.frameIndent = 0
		return false
	}
	return true
}

// nextPython starts an error, and makes the last one its cause if Python said so.
func (r *lineReader) nextPython() {
	r.next()
	if n := len(r.errors); r.python.chained && n > 1 {
		cause := r.errors[n-2]
		r.open.causes = append([]*draft{cause}, cause.causes...)
		r.errors = slices.Delete(r.errors, n-2, n-1)
	}
	r.python.chained, r.python.frameIndent = false, 0
}

func isPytestTrace(text string) bool {
	return strings.Contains(text, "\nE") && pytestError.MatchString(text) && pytestPlace.MatchString(text)
}

// readPytest reads pytest's own tracebacks, long or short. They mark the error's
// lines with E and the failed statement with >. The rest is source and arguments.
func (r *lineReader) readPytest(text string) {
	r.next()
	var seen frame // of the long entry being read, whose place comes last
	afterShort, inError := false, false
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\n")
		place := pytestPlace.FindStringSubmatch(line)
		isError := pytestError.MatchString(line)
		if told := len(r.open.lines) > 0 && !inError; told && (isError || strings.HasPrefix(line, ">") || place != nil && place[2] != "") {
			r.nextPython()
		}
		switch def := pythonDef.FindStringSubmatch(line); {
		case isError:
			r.open.closed = true // no other line is marked so
			if said := strings.TrimSpace(line[1:]); said != "" {
				r.readText(said, indentOf(line[1:]))
			}
		case isChainLink(line):
			r.python.chained = true
		case strings.HasPrefix(line, "FAILURE: "): // a soft assertion of pytest-check
			r.errors = append(r.errors, &draft{lines: []string{line}})
		case place != nil && place[2] != "":
			r.open.frames = slices.Insert(r.open.frames, 0, frame{file: place[1], function: place[2]})
		case place != nil:
			seen.file = place[1]
			r.open.frames, seen = slices.Insert(r.open.frames, 0, seen), frame{}
		case afterShort && len(r.open.frames) > 0:
			r.open.frames[0].statement = strings.TrimSpace(line)
		case strings.HasPrefix(line, ">"):
			seen.statement = strings.TrimSpace(line[1:])
		case def != nil && seen.function == "":
			seen.function = def[1]
		}
		afterShort, inError = place != nil && place[2] != "", isError
	}
}
