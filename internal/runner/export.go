package runner

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Conftest is the export that changes only pytest's exit code.
const Conftest = "conftest"

// Export writes what makes a runner leave out exactly the listed tests, or for
// Conftest forgive them. It refuses a list that the runner cannot match exactly.
func Export(format string, list []flake.Quarantined) (string, error) {
	var problems []error
	for _, q := range list {
		// Reports spell control characters in ways that cannot be undone, long names are cut, and object addresses dropped.
		if inexact.MatchString(q.Suite + q.Name) {
			problems = append(problems, fmt.Errorf("the name of %s is not stored as its runner spells it: rename the test", q.Test))
		}
	}
	export := map[string]func([]flake.Quarantined) (string, []error){Pytest: deselect, Conftest: conftest, Go: goSkip, Jest: jestSkip}[format]
	if export == nil {
		return "", fmt.Errorf("there is no export for %q: use pytest, conftest, go, jest or json", format)
	}
	text, more := export(list)
	if problems = append(problems, more...); len(problems) > 0 {
		const shown = 5
		if len(problems) > shown {
			problems = append(problems[:shown], fmt.Errorf("and %d more", len(problems)-shown))
		}
		return "", fmt.Errorf("this export would not match exactly the quarantined tests, so none was written. To export only some, give --suite or --component.\n%w", errors.Join(problems...))
	}
	return text, nil
}

var inexact = regexp.MustCompile(`[\x{2400}-\x{2421}\x{FFFD}]|…[0-9a-f]{12}$|(?:@|0x|\$Lambda|id=')…`)

// unlisted returns a listed test's namesakes that a filter for it also matches,
// and that are not listed themselves.
func unlisted(list []flake.Quarantined, q flake.Quarantined, matches func(flake.Test) bool) []string {
	var names []string
	for _, t := range q.Namesakes {
		if matches(t) && !slices.ContainsFunc(list, func(other flake.Quarantined) bool { return other.ID == t.ID }) {
			names = append(names, t.String())
		}
	}
	return names
}

func alsoMatches(q flake.Quarantined, others []string, advice string) []error {
	if len(others) == 0 {
		return nil
	}
	return []error{fmt.Errorf("leaving out %s would also leave out %s: %s", q.Test, flake.Some(others, 3), advice)}
}

// deselect writes an argument on each line. Pytest matches each as a prefix.
func deselect(list []flake.Quarantined) (text string, problems []error) {
	for _, q := range list {
		root, ids, err := nodeIDs([]flake.Test{q.Test}, nil)
		if err != nil {
			problems = append(problems, err)
			continue
		}
		others := unlisted(list, q, func(t flake.Test) bool { return t.Suite == q.Suite && strings.HasPrefix(t.Name, q.Name) })
		if len(others) == 0 {
			others = longerNames(filepath.Join(root, pathOf(ids[0])), q, list)
		}
		problems = append(problems, alsoMatches(q, others, "use the conftest export, which matches whole names")...)
		text += "--deselect=" + ids[0] + "\n"
	}
	return text, problems
}

// longerNames finds in a test's own file those that no report has shown yet, and
// whose names start with its own.
func longerNames(path string, q flake.Quarantined, list []flake.Quarantined) (names []string) {
	source, _ := os.ReadFile(path) // it was there a moment ago
	for _, match := range regexp.MustCompile(`(?m)^\s*(?:async\s+)?def\s+(`+regexp.QuoteMeta(q.Name)+`[\pL\pN_]+)`).FindAllSubmatch(source, -1) {
		name := string(match[1])
		if !slices.ContainsFunc(list, func(other flake.Quarantined) bool {
			function, _, _ := strings.Cut(other.Name, "[")
			return other.Suite == q.Suite && function == name
		}) {
			names = append(names, name)
		}
	}
	return names
}

//go:embed conftest.py
var conftestSource string

func conftest(list []flake.Quarantined) (string, []error) {
	type entry struct {
		Suite   string  `json:"suite"`
		Name    string  `json:"name"`
		Expires float64 `json:"expires"`
	}
	entries := make([]entry, len(list))
	for i, q := range list {
		if entries[i] = (entry{Suite: q.Suite, Name: q.Name}); q.ExpiresAt != nil {
			entries[i].Expires = float64(q.ExpiresAt.Unix())
		}
	}
	// JSON of strings and numbers is a Python literal too.
	literal, err := json.MarshalIndent(entries, "", "    ")
	if err != nil {
		return "", []error{err}
	}
	return strings.Replace(conftestSource, "List[Entry] = []", "List[Entry] = "+string(literal), 1), nil
}

// goSkip writes a pattern for -skip, which applies to every package, and skips a
// test's subtests with it.
func goSkip(list []flake.Quarantined) (string, []error) {
	patterns := []string{"^$"} // no test has that name
	var problems []error
	for _, q := range list {
		if !goTestName.MatchString(q.Name) {
			problems = append(problems, fmt.Errorf("%s is not a Go test", q.Test))
		}
		problems = append(problems, alsoMatches(q, unlisted(list, q, func(t flake.Test) bool { return t.Name == q.Name }), "export each package by itself")...)
		problems = append(problems, alsoMatches(q, unlisted(list, q, func(t flake.Test) bool { return strings.HasPrefix(t.Name, q.Name+"/") }), "quarantine those too, or use the gate")...)
		patterns = append(patterns, goPattern(q.Name))
	}
	if len(patterns) > 1 {
		patterns = patterns[1:]
	}
	return strings.Join(patterns, "|") + "\n", problems
}

var goTestName = regexp.MustCompile(`^(?:Test|Example|Fuzz)\S*$`)

// jestSkip writes a pattern for --testNamePattern, which applies to every file,
// and ignores case.
func jestSkip(list []flake.Quarantined) (string, []error) {
	if len(list) == 0 {
		return "^\n", nil
	}
	var titles []string
	var problems []error
	for _, q := range list {
		title, ok := jestTitle(q.Test)
		switch {
		case !ok:
			problems = append(problems, fmt.Errorf("the full title of %s is unknown: it needs jest-junit's default classname and title", q.Test))
		case title != q.Name:
			problems = append(problems, fmt.Errorf("%s shares its title with an earlier test: give it its own", q.Test))
		}
		others := unlisted(list, q, func(t flake.Test) bool {
			other, _ := jestTitle(t)
			return strings.EqualFold(other, title)
		})
		titles, problems = append(titles, title), append(problems, alsoMatches(q, others, "give each its own title")...)
	}
	return "^(?!" + jestAnyOf(titles) + ")\n", problems
}
