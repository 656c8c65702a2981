package signature

import (
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
)

// Known is a set of errors, such as those that a test flakes with. Its zero value is empty.
type Known struct {
	errors []flake.ErrorParts
	seen   map[flake.ErrorParts]bool
	texts  map[string]bool
	hidden digests
	// samples and logs are worked out when an error is first found not to be in seen.
	samples []flake.ErrorParts
	logs    *knownLogs
}

// Add adds every error of a failed attempt.
func (k *Known) Add(link flake.Link) {
	if k.seen == nil {
		k.seen, k.hidden = map[flake.ErrorParts]bool{}, digests{}
		k.texts = map[string]bool{}
	}
	if link.Errors == nil { // its text is all that there is, and reading that is slow
		if k.texts[link.Signature] {
			return
		}
		k.texts[link.Signature] = true
	}
	for _, e := range ErrorsOf(link) {
		if e.Digest != "" {
			k.hidden.add(e)
		} else if !k.seen[e] {
			k.seen[withoutLog(e)] = true
			k.errors, k.seen[e], k.samples, k.logs = append(k.errors, e), true, nil, nil
		}
	}
}

// Has reports whether every error of a failed attempt is known.
func (k *Known) Has(link flake.Link) bool {
	return !slices.ContainsFunc(ErrorsOf(link), k.lacks)
}

// InAnyTest returns a failure without what ties it to its own test, for comparing it
// with another test's. A failed assertion means nothing without its place, so keeps that.
func InAnyTest(link flake.Link) flake.Link {
	link.Errors = slices.Clone(link.Errors)
	for i, e := range link.Errors {
		if !assertion.MatchString(heading(e)) {
			link.Errors[i].Frame = flake.Frame{}
		}
	}
	return link
}

var assertion = lazy.Compile(`(?i)assert|expect|should`)

// GapOf says why a failure cannot be shown to be like any other, if it cannot.
func GapOf(link flake.Link) flake.Gap {
	for _, e := range link.Errors {
		if e.Gap != "" {
			return e.Gap
		}
	}
	return ""
}

func (k *Known) lacks(e flake.ErrorParts) bool {
	if e.Unsure || k.seen[e] || k.hidden.has(e) {
		return false
	} else if e.Digest != "" {
		return true
	}
	alike := k.atPlaceOf(e)
	if e.Brief {
		return !matchesBriefly(e, alike)
	}
	whole := filter(alike, func(known flake.ErrorParts) bool { return !known.Brief })
	if (k.seen[withoutLog(e)] || matchesWhole(e, whole)) && k.newLogLine(e) == "" {
		return false
	}
	return !matchesBriefly(e, filter(alike, func(known flake.ErrorParts) bool { return known.Brief }))
}

func withoutLog(e flake.ErrorParts) flake.ErrorParts {
	e.Log = ""
	return e
}

// sampled returns the newest few errors of each form, which are enough to show what varies.
// An error that is older than all of those is known only exactly.
func (k *Known) sampled() []flake.ErrorParts {
	const ofEach, most = 30, 300
	if k.samples == nil {
		count := map[flake.ErrorParts]int{}
		for _, e := range slices.Backward(k.errors) {
			if len(k.samples) == most {
				break
			}
			form := flake.ErrorParts{Type: e.Type, Frame: e.Frame, Brief: e.Brief}
			form.Message, _ = shapeOf(strings.Join(linesOf(e), "\n"))
			if count[form]++; count[form] <= ofEach {
				k.samples = append(k.samples, e)
			}
		}
	}
	return k.samples
}

// atPlaceOf returns the known errors that arose where one did. A timeout that has
// already struck in several places may strike anywhere.
func (k *Known) atPlaceOf(e flake.ErrorParts) []flake.ErrorParts {
	here := filter(k.sampled(), func(known flake.ErrorParts) bool { return samePlace(known.Frame, e.Frame) })
	if len(here) == len(k.samples) || !isTimeout(heading(e)) {
		return here
	}
	alike := filter(k.samples, func(known flake.ErrorParts) bool {
		return known.Frame != flake.Frame{} && sameShape(known.Message, e.Message) && known.Type == e.Type
	})
	places := map[flake.Frame]bool{}
	for _, known := range alike {
		places[known.Frame] = true
	}
	const several = 3
	if len(places) >= several {
		return append(here, alike...)
	}
	return here
}

// samePlace compares frames on the parts that both have.
func samePlace(a, b flake.Frame) bool {
	agree := func(x, y string) bool { return x == y || x == "" || y == "" }
	return agree(a.File, b.File) && agree(a.Function, b.Function) && agree(a.Statement, b.Statement)
}

func matchesWhole(e flake.ErrorParts, known []flake.ErrorParts) bool {
	known = filter(known, func(k flake.ErrorParts) bool { return k.Type == e.Type })
	all := func(e flake.ErrorParts) string { return strings.Join(linesOf(e), "\n") }
	if matchesAny(all(e), each(known, all)) {
		return true
	}
	// A call log or a diff may have more lines in one run than in another.
	outline := func(e flake.ErrorParts) string { return e.Message + "\n" + e.Cause }
	known = filter(known, func(k flake.ErrorParts) bool { return sameShape(outline(k), outline(e)) })
	return matchesAny(outline(e), each(known, outline)) && isMixOf(split(e.Detail), each(known, func(k flake.ErrorParts) []string { return split(k.Detail) }))
}

// isMixOf reports whether each line is in some known text, and no line is missing that all of them have.
func isMixOf(lines []string, known [][]string) bool {
	count := map[string]int{}
	for _, text := range known {
		for _, line := range text {
			count[line]++
		}
	}
	for line, n := range count {
		if n == len(known) && !slices.Contains(lines, line) {
			return false
		}
	}
	return len(lines) > 0 && !slices.ContainsFunc(lines, func(line string) bool { return count[line] == 0 })
}

// linesOf is all that an error says after its type.
func linesOf(e flake.ErrorParts) []string {
	return slices.Concat([]string{e.Message}, split(e.Detail), split(e.Cause))
}

// anyFailure matches the types that a failed check of any kind has.
var anyFailure = lazy.Compile(`^(?:.*(?:Assert|Expectation|Comparison).*|(?:.*[.:\\])?(?:Error|Exception|Throwable|Failed|Failure|Runtime(?:Error|Exception)))$`)

// matchesBriefly compares errors of which one kept only a message, on the parts that both have.
func matchesBriefly(e flake.ErrorParts, known []flake.ErrorParts) bool {
	lines := linesOf(e)
	byLength := map[int][]string{}
	for _, k := range known {
		theirs := linesOf(k)
		isBare := len(theirs) == 1 && k.Message == ""
		switch {
		case !sameType(k.Type, e.Type), isBare && (k.Type == "") != (e.Type == ""):
		case isBare && k.Brief && k.Type != "" && !anyFailure.MatchString(k.Type):
			return true
		case isBare && e.Brief && len(lines) > 1: // the message starts on its second line
		case k.Brief && len(theirs) <= len(lines), !k.Brief && len(theirs) >= len(lines):
			n := min(len(theirs), len(lines))
			byLength[n] = append(byLength[n], strings.Join(theirs[:n], "\n"))
			if start, cut := strings.CutSuffix(byLength[n][len(byLength[n])-1], "…"); cut && k.Brief && len(start) > fewestKept && strings.HasPrefix(strings.Join(lines, "\n"), start) {
				return true
			}
		}
	}
	for n, texts := range byLength {
		if matchesAny(strings.Join(lines[:n], "\n"), texts) {
			return true
		}
	}
	return false
}

// sameType allows for a type that is missing, or is given without its package.
func sameType(a, b string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	rest, ok := strings.CutSuffix(b, a)
	return a == "" || ok && (rest == "" || strings.ContainsAny(rest[len(rest)-1:], `.:\`))
}

func filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func each[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
