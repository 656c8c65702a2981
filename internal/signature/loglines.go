package signature

import (
	"regexp"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
)

// generatedWord matches a word that is likely made anew in each run: a name with
// a suffix, a path, a quoted string, a mask, or a long number.
var generatedWord = regexp.MustCompile(`\w[-_/]\w|["'<]|[A-Za-z]\d|\d[A-Za-z]|\d{4}|\d\.\d`)

// newLogLine returns a line of an error's log that is unlike all in the known logs, if there is one.
func (k *Known) newLogLine(e flake.ErrorParts) string {
	if e.Log == "" {
		return ""
	}
	known := map[string]bool{}
	byLength := map[int][][]string{}
	for _, other := range k.errors {
		for _, line := range append(split(other.Log), heading(other)) {
			if words := strings.Fields(line); !known[line] {
				known[line], byLength[len(words)] = true, append(byLength[len(words)], words)
			}
		}
	}
	own := each(split(e.Log), strings.Fields)
	for i, line := range split(e.Log) {
		if !known[line] && !resembles(own[i], byLength[len(own[i])], own) {
			return line
		}
	}
	return ""
}

// resembles reports whether a line looks like the work of the same statement as
// some known ones. A word may differ if it is generated or differs among them, and
// a number also if it counts up within the line's own log.
func resembles(words []string, known, own [][]string) bool {
	isNear := func(other []string) bool {
		differing := 0
		for i := 0; i < len(words) && len(other) == len(words); i++ {
			if words[i] != other[i] && !(isVariable(words[i]) && isVariable(other[i])) {
				differing++
			}
		}
		return len(other) == len(words) && 2*differing <= len(words)
	}
	near, siblings := filter(known, isNear), filter(own, isNear)
	for i, word := range words {
		differs := func(from string) func([]string) bool { return func(other []string) bool { return other[i] != from } }
		switch {
		case len(near) == 0:
			return false
		case word == near[0][i], slices.ContainsFunc(near, differs(near[0][i])):
		case generatedWord.MatchString(word) && isVariable(near[0][i]):
		case hasDigit(word) && hasDigit(near[0][i]) && slices.ContainsFunc(siblings, differs(word)):
		default:
			return false
		}
	}
	return true
}

func isVariable(word string) bool { return hasDigit(word) || generatedWord.MatchString(word) }
