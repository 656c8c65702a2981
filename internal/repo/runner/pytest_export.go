package runner

import (
	_ "embed"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
)

// deselect writes an argument on each line. Pytest matches each as a prefix.
func deselect(list []flake.Quarantined) (text string, problems []error) {
	for _, q := range list {
		root, ids, err := nodeIDs("", []flake.Test{q.Test}, nil)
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
