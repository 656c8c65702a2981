package hypothesis

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

// canonical returns the one of some names that a word is, but for its case and separators, or else the word.
func canonical(word string, names []string) string {
	if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(separators.Replace(name), separators.Replace(word)) }); i >= 0 {
		return names[i]
	}
	return word
}

// reworded returns a claim's value in the evidence's own words, where it is those but for how a model writes them, or is left out.
func reworded(claim investigation.Claim, cited flake.Evidence) string {
	if claim.Kind == quote {
		return quoted(squeeze(cited.Text), squeeze(claim.Value))
	}
	if claim.Value == "" && len(cited.Values) > 0 {
		return cited.Values[0]
	} else if claim.Value == "" && claim.Kind == onset {
		return cited.Commit
	}
	var found []string
	for _, part := range listWords.Split(strings.Trim(claim.Value, wrapping), -1) {
		i := slices.IndexFunc(cited.Values, func(value string) bool {
			return strings.EqualFold(value, part) || strings.HasSuffix(value, "::"+part)
		})
		if i < 0 {
			return claim.Value
		}
		found = append(found, cited.Values[i])
	}
	return found[0]
}

const wrapping = "`\"'“”. "

var (
	listWords = lazy.Compile(`,? and |, *`)
	gap       = lazy.Compile(` ?(?:\.\.\.|…) ?`)
)

// quoted finds the words of a text that a quote stands for. A gap in it may stand for a line or two.
func quoted(text, value string) string {
	if strings.Contains(text, value) {
		return value
	}
	const longest = 1000
	var pieces []string
	for _, piece := range gap.Split(squeeze(strings.ReplaceAll(strings.Trim(value, wrapping+"…"), `\n`, " ")), -1) {
		if len(piece) < shortestQuote || len(value) > longest {
			return value
		}
		pieces = append(pieces, regexp.QuoteMeta(piece))
	}
	pattern, err := regexp.Compile(`(?i)` + strings.Join(pieces, `.{0,200}?`))
	if err != nil { // it is no UTF-8
		return value
	}
	return cmp.Or(pattern.FindString(text), value)
}

// name matches what a summary can only have from the case: code, a platform, or the subject of the prompt's example, which a weak model repeats.
var name = lazy.Compile(`\b[A-Za-z]\w+(?:[._][A-Za-z]\w+)+|\b\w+(?:Error|Exception)\b|(?i:\b(?:windows|linux|macos|ubuntu|letter|outbox)\b)`)

// namesLacking returns the names in a summary that the case does not have.
func (c Case) namesLacking(summary string) []string {
	known := strings.ToLower(c.json())
	return slices.DeleteFunc(name.FindAllString(summary, -1), func(found string) bool { return strings.Contains(known, strings.ToLower(found)) })
}
