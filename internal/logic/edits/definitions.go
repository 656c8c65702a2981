package edits

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/inquest-ci/inquest/internal/lazy"
)

// definition is where a test's source is.
type definition struct {
	file, title string
	// scopes are the classes and groups around it, outermost first.
	scopes []string
	// quoted means that the title is a string, which a report may put after its groups' titles.
	quoted bool
	// body has its lines, trimmed, and without its title.
	body []string
	// template matches the names that a title with placeholders gives.
	template *regexp.Regexp
}

const literal = `(?:'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)"|` + "`([^`]*)`)"

var (
	function = lazy.Compile(`^(?:[\w()]+\s+)*(?:def|fn|fun|func|function|void|Task)\s+(?:\([^)]*\)\s*)?(?:([\pL\pN_]+)|` + "`([^`]+)`" + `)`)
	// The second form ends a table of cases.
	titled      = lazy.Compile(`^(?:(?:it|test|specify|example|scenario)(?:\.(?:only|skip|concurrent|sequential|fails|each|for)\b)*(?:\(.*\))?[\s(]|[\]}` + "`" + `]+\)?\()\s*` + literal)
	scope       = lazy.Compile(`^(?:\w+\s+)*(?:class|mod)\s+(\w+)|^(?:\w+\.)?(?:describe|context|suite|feature)[\w.]*[\s(]+(?:` + literal + `|([\w:]+))`)
	attribute   = lazy.Compile(`^(?:@|#?\[)`)
	closing     = lazy.Compile(`^(?:[)\]}{]|end\b)`)
	placeholder = lazy.Compile(`%[a-z#]|[$#]\{[^}]*\}|\$[\w.]+`)
	escape      = lazy.Compile(`\\(.)`)
)

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

func firstGroup(match []string) string { return escape.ReplaceAllString(cmp.Or(match[1:]...), "$1") }

// definitionsIn finds tests by their usual forms, and their ends by indentation.
func definitionsIn(file, source string) (all []definition) {
	lines := slices.DeleteFunc(strings.Split(strings.ReplaceAll(source, "\r", ""), "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	var scopes []string
	var depths []int
	for i := 0; i < len(lines); i++ {
		text, depth := strings.TrimSpace(lines[i]), indentOf(lines[i])
		for len(depths) > 0 && depths[len(depths)-1] >= depth && text != "{" {
			scopes, depths = scopes[:len(scopes)-1], depths[:len(depths)-1]
		}
		if match := scope.FindStringSubmatch(text); match != nil {
			scopes, depths = append(scopes, firstGroup(match)), append(depths, depth)
			continue
		}
		if (strings.HasSuffix(text, "it(") || strings.HasSuffix(text, "test(")) && i+1 < len(lines) { // as a formatter breaks a long one
			text += strings.TrimSpace(lines[i+1])
		}
		match, quoted := titled.FindStringSubmatch(text), true
		if match == nil {
			match, quoted = function.FindStringSubmatch(text), false
		}
		if match == nil || firstGroup(match) == "" {
			continue
		}
		d := definition{file: file, title: strings.TrimSpace(firstGroup(match)), scopes: slices.Clone(scopes), quoted: quoted}
		from, to := extent(lines, i)
		for _, line := range lines[from:to] {
			d.body = append(d.body, strings.TrimSpace(line))
		}
		d.body[i-from] = strings.Replace(d.body[i-from], cmp.Or(match[1:]...), "", 1)
		if parts := placeholder.Split(d.title, -1); quoted && len(parts) > 1 && strings.TrimSpace(strings.Join(parts, "")) != "" {
			for j := range parts {
				parts[j] = regexp.QuoteMeta(parts[j])
			}
			d.template, _ = regexp.Compile(`(?:^| )` + strings.Join(parts, ".*") + `$`) // a title that is no text has none
		}
		all, i = append(all, d), to-1
	}
	return all
}

// extent returns the lines of the definition on one line, with the attributes above it.
func extent(lines []string, at int) (from, to int) {
	depth := indentOf(lines[at])
	continues := func(i int) bool {
		return indentOf(lines[i]) > depth || indentOf(lines[i]) == depth && closing.MatchString(strings.TrimSpace(lines[i]))
	}
	from, to = at, at+1
	for i := at - 1; i >= 0; i-- {
		if indentOf(lines[i]) == depth && attribute.MatchString(strings.TrimSpace(lines[i])) {
			from = i
		} else if !continues(i) {
			break
		}
	}
	for to < len(lines) && continues(to) {
		to++
	}
	return from, to
}

// samePlace reports whether two definitions give their tests one name.
func (d definition) samePlace(other definition) bool {
	return d.file == other.file && d.title == other.title && slices.Equal(d.scopes, other.scopes)
}

// uses reports whether the body names one of some values.
func (d definition) uses(values []string) bool {
	isSeparator := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return len(values) > 0 && slices.ContainsFunc(strings.FieldsFunc(strings.Join(d.body, " "), isSeparator), func(word string) bool { return slices.Contains(values, word) })
}

// likeness is the share of two bodies' lines that both have. Lines of mere brackets say nothing.
func (d definition) likeness(other definition) float64 {
	telling := func(body []string) []string { return slices.DeleteFunc(slices.Clone(body[1:]), closing.MatchString) }
	ours, theirs := telling(d.body), telling(other.body)
	shared := len(slices.DeleteFunc(slices.Clone(ours), func(line string) bool { return !slices.Contains(theirs, line) }))
	return float64(shared) / float64(max(len(ours), len(theirs), 1))
}
