// Package quote keeps text as text in Markdown, terminals and shells: nothing that it
// returns can become a link, a mention, HTML, an escape or another command.
package quote

import (
	"strings"
	"unicode"

	"github.com/inquest-ci/inquest/internal/lazy"
)

// activeWord is a word that Markdown, or a site that shows it, would act on.
// Backslashes would not stop mentions and bare links, but a code span does.
var activeWord = lazy.Compile(`\S*(?:[\\` + "`" + `*\[\]<>&@#$!]|~\S*~|://|(?i:www\.|\bGH-\d)|\b_|_\b)\S*`)

// Markdown returns prose on one line, with each word that could act as code.
func Markdown(text string) string { return activeWord.ReplaceAllStringFunc(oneLine(text), Code) }

// Code returns text on one line, as code.
func Code(text string) string {
	if text = oneLine(text); text == "" {
		return ""
	}
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

func oneLine(text string) string { return strings.ReplaceAll(Printable(text), "\n", " ") }

// Printable replaces the characters that would control a terminal, or reorder
// the text around them.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' || unicode.Is(unicode.Bidi_Control, r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
