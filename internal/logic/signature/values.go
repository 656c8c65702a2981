package signature

import (
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
)

// value is a part of an error that may vary: a list, a quoted string, or a word with
// a digit or a hyphen. It also matches a quoted key, which is no value.
var value = lazy.Compile(`\[[^\[\]]*\]|\{[^{}]*\}|'[^'\n]*'|"[^"\n]*"(?:: )?|[\w.-]*\d[\w.-]*|\w+(?:-\w+)+`)

// shapeOf splits a text into its values, which are not to be changed, and the rest.
func shapeOf(text string) (shape string, values []string) {
	s := splitValues(text)
	return s.shape, s.values
}

type shaped struct {
	shape  string
	values []string
}

// splitValues is remembered, as each of a test's errors is compared with many others.
var splitValues = remembered(func(text string) (s shaped) {
	s.shape = value.ReplaceAllStringFunc(text, func(v string) string {
		if strings.HasSuffix(v, `": `) {
			return v
		}
		s.values = append(s.values, v)
		return "0"
	})
	return s
})

func sameShape(a, b string) bool {
	if a == b {
		return true
	}
	x, _ := shapeOf(a)
	y, _ := shapeOf(b)
	return x == y
}

// Resemble reports whether two signatures start with one line, but for its values.
// That is enough to count failures together, and never to excuse one.
func Resemble(a, b string) bool { return sameShape(flake.FirstLine(a), flake.FirstLine(b)) }

var (
	// count matches a number above zero that is named as a size, or one below 100 that goes with a plural:
	// leaks = 4 and 4 leaks, but not status = 5 or payments = 503.
	count = lazy.Compile(`((?:(?:\b|_)(?i:size|count|length)|Size|Count|Length) ?[=:] ?)[1-9]\d*\b|` +
		`((?i:[a-z][^\Wisu]s) ?[=:] ?)[1-9]\d?\b|( )[1-9]\d?( [a-z]{2,}[^\Wisu]s\b)`)
	// comparison matches a text that sets values against each other, and so in which all of them matter.
	comparison = lazy.Compile(`(?im)expect|actual|received|should|equal|mismatch|\b(?:assert(?:ion)?|want|got)\b|!=|[)\]}] ==|^[-+] `)
)

// withoutCounts masks how many there were of something that should not have been there at all.
var withoutCounts = remembered(func(text string) string {
	if !hasDigit(text) || comparison.MatchString(text) {
		return text
	}
	return count.ReplaceAllString(text, "$1$2$3<count>$4")
})

// matchesAny reports whether a text is one of the known ones, or differs from
// them only in counts, in where it was cut, or in values that already vary among them.
func matchesAny(text string, known []string) bool {
	if slices.Contains(known, text) || slices.ContainsFunc(known, func(k string) bool { return sameAroundCut(k, text) }) {
		return true
	}
	if bare := withoutCounts(text); bare != text {
		return matchesAny(bare, each(known, withoutCounts))
	}
	if len(known) < 2 {
		return false
	}
	shape, values := shapeOf(text)
	var seen [][]string
	for _, k := range known {
		if s, v := shapeOf(k); s == shape && len(v) == len(values) {
			seen = append(seen, v)
		}
	}
	if len(seen) == 0 {
		return false
	}
	for i, v := range values {
		varies := slices.ContainsFunc(seen, func(values []string) bool { return values[i] != seen[0][i] })
		if v != seen[0][i] && !varies {
			return false
		}
	}
	return true
}

// fewestKept is how many bytes beside a cut must agree.
const fewestKept = 40

// sameAroundCut reports whether two errors agree in all that both have kept, where
// a tool has cut out their middles at different places, or that of only one.
func sameAroundCut(a, b string) bool {
	const cut = "..."
	ends := func(text string) (head, tail string) {
		if head, tail, ok := strings.Cut(text, cut); ok && !strings.HasPrefix(tail, "\n") { // at a line's end, it is a way of speaking
			return head, tail
		}
		return text, text
	}
	headA, tailA := ends(a)
	headB, tailB := ends(b)
	head, tail := min(len(headA), len(headB)), min(len(tailA), len(tailB))
	return (headA != a || headB != b) && min(head, tail) >= fewestKept &&
		headA[:head] == headB[:head] && tailA[len(tailA)-tail:] == tailB[len(tailB)-tail:]
}

// Shape is the same for signatures that resemble one another.
func Shape(text string) string {
	shape, _ := shapeOf(flake.FirstLine(text))
	return shape
}
