package signature

import (
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
)

// generatedWord matches a word that is likely made anew in each run: a name with
// a suffix, a path, a quoted string, a mask, or a long number.
var generatedWord = lazy.Compile(`\w[-_/]\w|["'<]|[A-Za-z]\d|\d[A-Za-z]|\d{4}|\d\.\d`)

// newLogLine returns a line of an error's log that is unlike all in the known logs, if there is one.
func (k *Known) newLogLine(e flake.ErrorParts) string {
	if e.Log == "" {
		return ""
	}
	if k.logs == nil {
		k.logs = newKnownLogs(k.errors)
	}
	own := each(split(e.Log), wordsOf)
	for i, line := range split(e.Log) {
		if !k.logs.lines[line] && !resembles(own[i], k.logs.byLength[len(own[i])], own) {
			return line
		}
	}
	return ""
}

// knownLogs has every line of some logs, and the words of a few of each form.
type knownLogs struct {
	lines    map[string]bool
	byLength map[int][][]word
}

type word struct {
	text string
	// generated words are variable, and so are numbers.
	generated, variable bool
}

func wordsOf(line string) []word {
	return each(strings.Fields(line), func(text string) word {
		generated := strings.ContainsAny(text, `-_/"'<0123456789`) && generatedWord.MatchString(text)
		return word{text, generated, generated || hasDigit(text)}
	})
}

func newKnownLogs(errors []flake.ErrorParts) *knownLogs {
	const ofEach = 5
	logs, count := &knownLogs{lines: map[string]bool{}, byLength: map[int][][]word{}}, map[string]int{}
	for _, e := range errors {
		for _, line := range append(split(e.Log), heading(e)) {
			if logs.lines[line] {
				continue
			}
			words := wordsOf(line)
			form := strings.Join(each(words, func(w word) string {
				if w.variable {
					return "0"
				}
				return w.text
			}), " ")
			if logs.lines[line], count[form] = true, count[form]+1; count[form] <= ofEach {
				logs.byLength[len(words)] = append(logs.byLength[len(words)], words)
			}
		}
	}
	return logs
}

// resembles reports whether a line looks like the work of the same statement as
// some known ones. A word may differ if it is generated or differs among them, and
// a number also if it counts up within the line's own log.
func resembles(words []word, known, own [][]word) bool {
	isNear := func(other []word) bool {
		differing := 0
		for i := 0; i < len(words) && len(other) == len(words); i++ {
			if words[i] != other[i] && (!words[i].variable || !other[i].variable) {
				differing++
			}
		}
		return len(other) == len(words) && 2*differing <= len(words)
	}
	near, siblings := filter(known, isNear), filter(own, isNear)
	for i, w := range words {
		differs := func(from word) func([]word) bool { return func(other []word) bool { return other[i] != from } }
		switch {
		case len(near) == 0:
			return false
		case w == near[0][i], slices.ContainsFunc(near, differs(near[0][i])):
		case w.variable && near[0][i].variable && (w.generated || slices.ContainsFunc(siblings, differs(w))):
		default:
			return false
		}
	}
	return true
}
