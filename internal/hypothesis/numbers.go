package hypothesis

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// numbers are those that a model was given. A number counts with what is attached
// to it, so 5% is not 5, and the digits of a commit or a date are not counts.
type numbers map[string]bool

var (
	// numeral is a date, or a word with a digit in it.
	numeral = regexp.MustCompile(`(?i)\d{4}-\d\d-\d\d|[\pL_]*\d(?:[\pL\d_]|[.,]\d)*(?: ?%| per ?cent\b)?`)
	// quantity is a number with at most a unit.
	quantity  = regexp.MustCompile(`^(\d+(?:\.\d+)?)(?:ms|s|x|st|nd|rd|th)?$`)
	thousands = regexp.MustCompile(`^\d{1,3}(?:,\d{3})+$`)
	// spelled starts at three, since "one" and "two" are as often no count at all.
	spelled = strings.Fields("three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty")
	larger  = strings.Fields("thirty forty fifty sixty seventy eighty ninety hundred hundreds thousand thousands dozen dozens")
	word    = regexp.MustCompile(`[a-z]+`)
)

func numbersIn(text string) []string {
	var found []string
	text = strings.ToLower(text)
	for _, n := range numeral.FindAllString(text, -1) {
		n = strings.NewReplacer(" per cent", "%", " percent", "%", " ", "").Replace(n)
		if thousands.MatchString(n) {
			n = strings.ReplaceAll(n, ",", "")
		}
		for part := range strings.SplitSeq(n, ",") {
			found = append(found, quantity.ReplaceAllString(part, "$1"))
		}
	}
	for _, w := range word.FindAllString(text, -1) {
		if i := slices.Index(spelled, w); i >= 0 {
			found = append(found, strconv.Itoa(i+3))
		} else if slices.Contains(larger, w) {
			found = append(found, w)
		}
	}
	return found
}

func (n numbers) add(text string) {
	for _, number := range numbersIn(text) {
		n[number] = true
		if bare := strings.TrimLeft(number, "abcdefghijklmnopqrstuvwxyz_"); strings.Contains(bare, ".") { // the version in py3.12
			n[bare] = true
		}
	}
}

// lacks returns the numbers of a text that were not given. A commit may be shortened.
func (n numbers) lacks(text string) []string {
	const shortestCommit = 7
	return slices.DeleteFunc(numbersIn(text), func(number string) bool {
		for given := range n {
			if given == number || len(number) >= shortestCommit && strings.HasPrefix(given, number) {
				return true
			}
		}
		return false
	})
}
