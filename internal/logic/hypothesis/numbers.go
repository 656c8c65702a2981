package hypothesis

import (
	"slices"
	"strconv"
	"strings"

	"github.com/inquest-ci/inquest/internal/lazy"
)

// numbers are those that a model was given, by value. A percentage is not the plain
// number, and the digits of a commit or a date are not counts. Units are not checked.
type numbers map[string]bool

var (
	// numeral is a date, or a word with a digit in it.
	numeral = lazy.Compile(`\d{4}-\d\d-\d\d|[\pL_]*\p{Nd}(?:[\pL\p{Nd}_]|[.,]\p{Nd})*(?: ?%| per ?cent\b)?`)
	// opaque is a date, or a commit or other id.
	opaque    = lazy.Compile(`^(?:\d{4}-\d\d-\d\d|(?:0x)?[0-9a-f]{7,})$`)
	value     = lazy.Compile(`\p{Nd}+(?:\.\p{Nd}+)*`)
	thousands = lazy.Compile(`^\d{1,3}(?:,\d{3})+$`)
	// jargon is a name that happens to have a digit, such as ipv6, float64 or 5xx.
	jargon = lazy.Compile(`^(?:[\pL_][^.%]*|\dxx)$`)
	// spelled starts at three, since "one" and "two" are as often no count at all.
	spelled = strings.Fields("three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty")
	vague   = strings.Fields("half thirty forty fifty sixty seventy eighty ninety hundred hundreds thousand thousands million millions dozen dozens")
	word    = lazy.Compile(`[a-z]+`)
)

func numbersIn(text string, withJargon bool) (found []string) {
	text = strings.ToLower(text)
	for _, n := range numeral.FindAllString(text, -1) {
		if thousands.MatchString(n) {
			n = strings.ReplaceAll(n, ",", "")
		}
		switch {
		case opaque.MatchString(n):
			found = append(found, n)
		case withJargon || !jargon.MatchString(n):
			found = append(found, values(n)...)
		}
	}
	for _, w := range word.FindAllString(text, -1) {
		if i := slices.Index(spelled, w); i >= 0 {
			found = append(found, strconv.Itoa(i+3))
		} else if slices.Contains(vague, w) {
			found = append(found, w)
		}
	}
	return found
}

// values returns the numbers in one word, so that 30.0s gives 30, and 5m10s both 5 and 10.
func values(numeral string) []string {
	all := value.FindAllString(numeral, -1)
	for i, v := range all {
		if parsed, err := strconv.ParseFloat(v, 64); err == nil {
			all[i] = strconv.FormatFloat(parsed, 'f', -1, 64)
		}
		if strings.HasSuffix(numeral, "%") || strings.HasSuffix(numeral, "cent") {
			all[i] += "%"
		}
	}
	return all
}

func (n numbers) add(text string) {
	for _, number := range numbersIn(text, true) {
		n[number] = true
	}
}

// addText is add for a failure's own words, in which any number may be a percentage.
func (n numbers) addText(text string) {
	for _, number := range numbersIn(text, true) {
		n[number], n[number+"%"] = true, true
	}
}

// lacks returns the numbers of a text that were not given. A commit or a version may be shortened.
func (n numbers) lacks(text string) []string {
	return slices.DeleteFunc(numbersIn(text, false), func(number string) bool {
		for given := range n {
			isCommit := opaque.MatchString(number) && strings.ContainsAny(given, "abcdef")
			isVersion := strings.Contains(number, ".") && strings.HasPrefix(given, number+".")
			if given == number || isCommit && strings.HasPrefix(given, number) || isVersion {
				return true
			}
		}
		return false
	})
}
