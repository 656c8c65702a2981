// Package owners says whose a test is, by its repository's CODEOWNERS.
package owners

import (
	"slices"
	"strings"

	"github.com/hmarr/codeowners"

	"github.com/inquest-ci/inquest/internal/flake"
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
	files []string
}

// Read passes over a line that is wrong, as GitHub does.
func Read(o flake.Ownership) Book {
	b := Book{files: o.Files}
	for line := range strings.Lines(strings.TrimPrefix(o.CodeOwners, "\ufeff")) {
		if parsed, err := codeowners.ParseFile(strings.NewReader(line)); err == nil {
			b.rules = append(b.rules, parsed...)
		}
	}
	return b
}

// Of returns the owners of some tests' files, as @name or as an address. If no
// file can be told, they are the owners of what has no other.
func (b Book) Of(tests ...flake.Finding) (owners []string) {
	var files []string
	for _, f := range tests {
		files = append(files, rules.TestFiles(f, b.files)...)
	}
	if len(files) == 0 {
		files = []string{"a file that only a wildcard matches"}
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
