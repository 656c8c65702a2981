// Package owners says whose a test is, by its repository's CODEOWNERS.
package owners

import (
	"path"
	"slices"
	"strings"

	"github.com/hmarr/codeowners"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
	"github.com/inquest-ci/inquest/internal/logic/rules"
)

// FileAmong picks from a repository's files the CODEOWNERS that GitHub or GitLab would read, or nothing.
func FileAmong(files []string) string {
	for _, place := range []string{".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"} {
		if slices.Contains(files, place) {
			return place
		}
	}
	return ""
}

// NewOwnership keeps, of a repository's files, those that may have tests.
func NewOwnership(codeOwners string, files []string) flake.Ownership {
	files = slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !rules.MayHaveTests(file) })
	return flake.Ownership{CodeOwners: codeOwners, Files: files[:min(len(files), flake.OwnedFiles)]}
}

// Book is an ownership that has been read.
type Book struct {
	rules codeowners.Ruleset
	// byStem has files by their names up to the first dot, both alone and after their folders'. GoTests has Go's by their folders' names.
	byStem, goTests map[string][]string
}

var (
	section   = lazy.Compile(`^\^?\[[^\]]+\](\[\d+\])?(\s|$)`)
	ownerName = lazy.Compile(`^(@[\w./-]+|[\w.%+-]+@[\w.-]+)$`)
)

// matchOwner takes what the parser's own matchers do not: GitLab's nested groups, names with dots, and long domains.
func matchOwner(name string) (codeowners.Owner, error) {
	if !ownerName.MatchString(name) {
		return codeowners.Owner{}, codeowners.ErrNoMatch
	}
	return codeowners.Owner{Value: name, Type: codeowners.EmailOwner}, nil // which it prints as it is
}

// Read passes over a line that is wrong, as GitHub does.
func Read(o flake.Ownership) *Book {
	b := &Book{byStem: map[string][]string{}, goTests: map[string][]string{}}
	var usual []codeowners.Owner // of a section of GitLab's
	for line := range strings.Lines(strings.TrimPrefix(o.CodeOwners, "\ufeff")) {
		heading := section.FindString(line)
		if heading != "" {
			line, usual = "* "+line[len(heading):], nil
		}
		parsed, err := codeowners.ParseFile(strings.NewReader(line), codeowners.WithOwnerMatchers([]codeowners.OwnerMatcher{codeowners.OwnerMatchFunc(matchOwner)}))
		switch {
		case err != nil || len(parsed) == 0:
		case heading != "":
			usual = parsed[0].Owners
		case len(parsed[0].Owners) == 0:
			parsed[0].Owners = usual
			fallthrough
		default:
			b.rules = append(b.rules, parsed[0])
		}
	}
	for _, file := range o.Files {
		folder := path.Base(path.Dir(file))
		if strings.HasSuffix(file, "_test.go") {
			b.goTests[folder] = append(b.goTests[folder], file)
		} else {
			stem, _, _ := strings.Cut(path.Base(file), ".")
			for _, key := range []string{stem, folder[strings.LastIndex(folder, ".")+1:] + "/" + stem} {
				b.byStem[key] = append(b.byStem[key], file)
			}
		}
	}
	return b
}

// Names lists every owner that the file has.
func (b *Book) Names() (names []string) {
	for _, rule := range b.rules {
		for _, owner := range rule.Owners {
			names = append(names, owner.String())
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Of returns the code owners of some tests' files, as @name or as an address. If no file
// can be told, they are those of a folder with the component's name, or of what has no other.
func (b *Book) Of(tests ...flake.Finding) (owners []string) {
	var files []string
	for _, f := range tests {
		files = append(files, b.filesOf(f)...)
	}
	if len(files) == 0 && len(tests) > 0 {
		files = []string{path.Join(tests[0].Component, "a file that only a wildcard matches")}
	}
	for _, file := range files {
		rule, _ := b.rules.Match(file) // a pattern that has been parsed cannot fail
		for i := 0; rule != nil && i < len(rule.Owners); i++ {
			if name := rule.Owners[i].String(); !slices.Contains(owners, name) {
				owners = append(owners, name)
			}
		}
	}
	return owners
}

// Team returns a test's code owners, or else its component if it has one.
func (b *Book) Team(f flake.Finding) []string {
	if owners := b.Of(f); len(owners) > 0 || f.Component == "" {
		return owners
	}
	return []string{f.Component}
}

func (b *Book) filesOf(f flake.Finding) []string {
	candidates := b.packageOf(f.Test)
	inPackage := len(candidates)
	suite, _, _ := strings.Cut(f.Scope(), " › ")
	words := strings.FieldsFunc(suite, func(r rune) bool { return strings.ContainsRune("./$", r) })
	for i, word := range words {
		if i == 0 {
			candidates = append(candidates, b.byStem[word]...)
		} else {
			candidates = slices.Concat(candidates, b.byStem[words[i-1]+"/"+word], b.byStem["/"+word])
		}
	}
	files := rules.TestFiles(f, candidates)
	if len(files) == 0 { // only its log names a Go test's file
		files = candidates[:inPackage]
	}
	// Components of one repository often have files of one name.
	own := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !strings.Contains("/"+file, "/"+f.Component+"/") })
	if len(own) > 0 {
		return own
	}
	return files
}

// packageOf returns the test files of the Go package that a suite names: the folder whose path
// has most in common with the end of it. The top folder is for a module's own package.
func (b *Book) packageOf(test flake.Test) (files []string) {
	suite, most := strings.Split(test.Scope(), "/"), 0
	for _, file := range b.goTests[suite[len(suite)-1]] {
		folder, shared := strings.Split(path.Dir(file), "/"), 0
		for shared < min(len(folder), len(suite)) && folder[len(folder)-1-shared] == suite[len(suite)-1-shared] {
			shared++
		}
		fit := 2 * shared
		if shared == len(folder) { // a deeper folder's would have more of its path in the suite
			fit++
		}
		if fit > most {
			files, most = nil, fit
		}
		if fit == most {
			files = append(files, file)
		}
	}
	mayBeGo := len(suite) > 1 && path.Ext(test.Scope()) == "" && !strings.Contains(test.Scope(), " ")
	if isWhole := most%2 == 1; !isWhole && mayBeGo && len(b.goTests["."]) > 0 {
		return slices.Clone(b.goTests["."])
	}
	return files
}
