// Package edits tells from source text which tests a change adds, edits, renames or moves.
// It knows no language's grammar, only the usual forms of a test.
package edits

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
	"github.com/inquest-ci/inquest/internal/logic/rules"
)

// File is one of a change's files. A side that lacks it is empty.
type File struct{ Path, Before, After string }

// Edit is what a change does to one test.
type Edit struct {
	Kind flake.EditKind
	// Was is the name that a renamed test had. Certain means that nothing else of it has changed.
	Was     flake.Test
	Certain bool
}

var testFile = lazy.Compile(`(?i:test|spec|feature|e2e)|\.cy\.|\.rs$|IT\.`)

// MayHoldTests reports whether a file is worth reading.
func MayHoldTests(path string) bool { return testFile.MatchString(path) }

// Change is a change's files, as far as tests are concerned.
type Change struct {
	// added has the lines that it adds.
	added string
	// Removed has the titles of the tests that it deletes, renames or moves.
	Removed []string
	// byTitle has the definitions that there are now. Those with placeholders are under no title.
	byTitle map[string][]*traced
}

// traced is a definition, and where it comes from.
type traced struct {
	definition
	kind    flake.EditKind
	was     definition
	certain bool
}

// Read compares each file's two sides.
func Read(files []File) Change {
	c := Change{byTitle: map[string][]*traced{}}
	var fresh []*traced
	var gone []definition
	var added strings.Builder
	for _, file := range files {
		tables := addLines(&added, file)
		before := definitionsIn(file.Path, file.Before)
		for _, d := range definitionsIn(file.Path, file.After) {
			t, key := &traced{definition: d, kind: flake.TestAdded}, d.title
			if i := slices.IndexFunc(before, d.samePlace); i < 0 {
				fresh = append(fresh, t)
			} else {
				if t.kind = flake.TestEdited; slices.Equal(before[i].body, d.body) && !d.uses(tables) {
					t.kind = flake.TestUntouched
				}
				before = slices.Delete(before, i, i+1)
			}
			if d.template != nil {
				key = ""
			}
			c.byTitle[key] = append(c.byTitle[key], t)
		}
		gone = append(gone, before...)
	}
	for _, d := range gone {
		c.Removed = append(c.Removed, d.title)
	}
	trace(fresh, gone)
	c.added = added.String()
	return c
}

// variable matches the start of a value at the top of a file, such as a table of cases.
var variable = lazy.Compile(`^(?:(?:export|var|const|let)\s+)*(\w+)(?::[^=]*)?\s*=`)

// addLines writes a file's new lines, and returns the names of the values that they are part of.
func addLines(to *strings.Builder, file File) (values []string) {
	before, within := map[string]bool{}, ""
	for line := range strings.Lines(file.Before) {
		before[strings.TrimSpace(line)] = true
	}
	for line := range strings.Lines(file.After) {
		text := strings.TrimSpace(line)
		if match := variable.FindStringSubmatch(line); match != nil {
			within = match[1]
		} else if indentOf(line) == 0 && text != "" && !closing.MatchString(text) {
			within = ""
		}
		if text != "" && !before[text] {
			if to.WriteString(line); within != "" && !slices.Contains(values, within) {
				values = append(values, within)
			}
		}
	}
	return values
}

// trace finds for new definitions those that have gone, by ever weaker signs. A match is
// certain only if the body is the same, and the title or the place too, and neither has another like it.
func trace(fresh []*traced, gone []definition) {
	sameBody := func(a, b definition) bool { return slices.Equal(a.body, b.body) }
	for _, sign := range []func(now, then definition) bool{
		func(now, then definition) bool {
			return now.title == then.title && slices.Equal(now.scopes, then.scopes) && sameBody(now, then)
		},
		func(now, then definition) bool { return now.title == then.title && sameBody(now, then) },
		func(now, then definition) bool {
			return sameBody(now, then) && (now.file == then.file || len(now.body) > 4)
		},
		func(now, then definition) bool { return now.title == then.title },
		func(now, then definition) bool { return now.file == then.file && now.likeness(then) > 0.5 },
	} {
		rivals, candidates := slices.Clone(fresh), slices.Clone(gone)
		fresh = slices.DeleteFunc(fresh, func(t *traced) bool {
			i := slices.IndexFunc(gone, func(then definition) bool { return sign(t.definition, then) })
			if i < 0 {
				return false
			}
			t.kind, t.was = flake.TestRenamed, gone[i]
			gone = slices.Delete(gone, i, i+1)
			inPlace := t.file == t.was.file && slices.Equal(t.scopes, t.was.scopes)
			t.certain = sameBody(t.definition, t.was) && (inPlace || t.title == t.was.title) &&
				!slices.ContainsFunc(rivals, func(other *traced) bool { return other != t && sign(other.definition, t.was) }) &&
				!slices.ContainsFunc(candidates, func(other definition) bool { return !other.samePlace(t.was) && sign(t.definition, other) })
			return true
		})
	}
}

var (
	// A report adds parameters or a subtest to a function's name, and a project or a number to a title.
	functionName = lazy.Compile(`^(?:\w+::)*([\pL\pN_]+)(?:$|[\[(/ ])`)
	afterTitle   = lazy.Compile(`(?: #\d+| \[[^\]]*\]|\(\))+$`)
)

// Of says what the change does to a test. It is zero if no definition fits, and yet a new line mentions the test.
func (c Change) Of(test flake.Test) Edit {
	title, name := afterTitle.ReplaceAllString(test.Name, ""), ""
	if match := functionName.FindStringSubmatch(test.Name); match != nil {
		name = match[1]
	}
	found := slices.DeleteFunc(slices.Clone(c.byTitle[""]), func(t *traced) bool { return !t.template.MatchString(title) })
	for _, whole := range slices.Compact([]string{test.Name, title}) {
		for end, more := whole, true; more; _, end, more = strings.Cut(end, " ") {
			found = append(found, slices.DeleteFunc(slices.Clone(c.byTitle[end]), func(t *traced) bool { return !t.quoted && end != whole })...)
		}
	}
	found = append(found, slices.DeleteFunc(slices.Clone(c.byTitle[name]), func(t *traced) bool { return t.quoted })...)
	found = slices.DeleteFunc(found, func(t *traced) bool { return !t.fits(test) })
	if len(found) == 0 {
		mentioned := cmp.Or(name, title[strings.LastIndex(title, " ")+1:])
		if strings.Contains(c.added, mentioned) {
			return Edit{}
		}
		return Edit{Kind: flake.TestUntouched}
	}
	t := slices.MaxFunc(found, func(a, b *traced) int { return cmp.Or(len(a.title)-len(b.title), len(a.scopes)-len(b.scopes)) })
	if t.kind != flake.TestRenamed {
		return Edit{Kind: t.kind}
	}
	return Edit{t.kind, t.formerName(test), t.certain}
}

var scriptFile = lazy.Compile(`\.[cm]?[jt]sx?(?:$| › )`)

// fits reports whether a test with the definition's title may be of its file and scopes.
func (d definition) fits(test flake.Test) bool {
	both := test.Suite + " " + test.Name
	switch {
	case slices.ContainsFunc(d.scopes, func(scope string) bool { return !placeholder.MatchString(scope) && !strings.Contains(both, scope) }):
		return false
	case scriptFile.MatchString(d.file) && !scriptFile.MatchString(test.Suite): // the report names no file, but all of the title
		rest := afterTitle.ReplaceAllString(test.Name, "")
		return d.template != nil || slices.ContainsFunc(d.scopes, placeholder.MatchString) || strings.Contains(both, strings.Join(append(slices.Clone(d.scopes), d.title), " ")) &&
			(len(d.scopes) > 0 || rest == d.title)
	case path.Ext(d.file) == ".php" || path.Ext(d.file) == ".cs": // their namespaces need not be folders
		return len(d.scopes) > 0
	default:
		return rules.MayDefine(d.file, test)
	}
}

// formerName returns the name that a renamed test had.
func (t traced) formerName(test flake.Test) flake.Test {
	swaps := [][2]string{{t.title, t.was.title}}
	if len(t.scopes) == len(t.was.scopes) {
		for i, scope := range t.scopes {
			swaps = append(swaps, [2]string{scope, t.was.scopes[i]})
		}
	}
	suite, name := movedSuite(test.Suite, t.file, t.was.file), test.Name
	for i, swap := range swaps {
		if at := strings.LastIndex(suite, swap[0]); at >= 0 && (i > 0 || t.quoted && !scriptFile.MatchString(suite) && strings.HasSuffix(suite, swap[0])) {
			suite = suite[:at] + swap[1] + suite[at+len(swap[0]):]
		}
		at := strings.Index(name, swap[0])
		if i == 0 && t.quoted {
			at = strings.LastIndex(name, swap[0])
		}
		if at >= 0 && (i == 0 || t.quoted || strings.Contains(name, swap[0]+"::")) {
			name = name[:at] + swap[1] + name[at+len(swap[0]):]
		}
	}
	return flake.Test{Suite: suite, Name: name}
}

// movedSuite spells a suite as it was in another file. A suite has the end of its file's
// path, of its module's name, or of its package's folder.
func movedSuite(suite, now, then string) string {
	for _, spell := range []func(string) string{
		func(file string) string { return file },
		func(file string) string {
			return strings.ReplaceAll(strings.TrimSuffix(file, path.Ext(file)), "/", ".")
		},
		path.Dir,
	} {
		for end, more := now, true; more; _, end, more = strings.Cut(end, "/") {
			if before, ok := strings.CutPrefix(then, strings.TrimSuffix(now, end)); ok && spell(end) != "." && strings.Contains(suite, spell(end)) {
				at := strings.LastIndex(suite, spell(end))
				return suite[:at] + spell(before) + suite[at+len(spell(end)):]
			}
		}
	}
	return suite
}
