package secret

import (
	"slices"
	"strings"
	"sync"
)

// hints say which kinds of secret a line may have. Most lines have none, and the searches are slow.
type hints struct{ places, names, longWord bool }

// nameHints are parts of every secret-like name.
var nameHints = strings.Fields("pass pwd psw secret token key cred auth cookie sess _pat")

type hint struct {
	text    string
	isPlace bool
}

// hintsByStart has the hints under their first two bytes.
var hintsByStart = sync.OnceValue(func() *[128][128][]hint {
	var table [128][128][]hint
	add := func(h hint) { table[h.text[0]][h.text[1]] = append(table[h.text[0]][h.text[1]], h) }
	for _, text := range nameHints {
		add(hint{text, false})
	}
	add(hint{inputStart, true})
	for _, p := range places {
		for text := range strings.FieldsSeq(p.hints) {
			add(hint{text, true})
		}
	}
	return &table
})

// shortestRun is how many letters and digits in a row every token of a known shape has.
const shortestRun = 10

func scanHints(line string) (found hints) {
	table, run := hintsByStart(), 0
	for i := 0; i+1 < len(line); i++ {
		if run++; !isAlphanumeric(line[i]) {
			run = 0
		}
		found.longWord = found.longWord || run == shortestRun-1
		for _, h := range table[lower(line[i])&127][lower(line[i+1])&127] {
			if len(line)-i >= len(h.text) && strings.EqualFold(line[i:i+len(h.text)], h.text) {
				found.places, found.names = found.places || h.isPlace, found.names || !h.isPlace
			}
		}
	}
	return found
}

func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func isUpper(c byte) bool  { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool  { return 'a' <= c && c <= 'z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return isUpper(c) || isLower(c) }

func isAlphanumeric(c byte) bool { return isLetter(c) || isDigit(c) }

func lower(c byte) byte {
	if isUpper(c) {
		return c + 'a' - 'A'
	}
	return c
}

// wordEnd returns the end of the run of letters, digits and some other bytes that starts at an index.
func wordEnd(line string, at int, others string) int {
	for at < len(line) && (isAlphanumeric(line[at]) || strings.IndexByte(others, line[at]) >= 0) {
		at++
	}
	return at
}
