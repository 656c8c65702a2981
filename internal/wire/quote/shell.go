package quote

import (
	"strings"

	"github.com/inquest-ci/inquest/internal/lazy"
)

var safeInShell = lazy.Compile(`^[\w./:=+@-]+$`)

// Word quotes text for a command that the user may paste.
func Word(text string) string {
	if safeInShell.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// Command is Word for a whole command.
func Command(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Word(word)
	}
	return strings.Join(quoted, " ")
}
