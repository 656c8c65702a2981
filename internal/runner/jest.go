package runner

import (
	"regexp"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
)

// jestFlags keeps a command's flags and paths, since a report need not say which
// file a test is in, but not its choice of names.
func jestFlags(args []string) []string {
	names := named("t testNamePattern")
	return flagsOnly(args, func(word string) bool { return !names(word) }, func(string) bool { return false }, strings.Fields("t testNamePattern coverage collectCoverage"))
}

// jest selects tests by their full titles. Where those are unknown or too many,
// everything runs.
func (r *Rerunner) jest(tests []flake.Test, report string) (s selection) {
	if slices.Contains(r.template, "--json") && len(tests) > 0 && scriptFile.MatchString(tests[0].Suite) {
		report += ".unread" // the first run's names are from Jest's JSON, and jest-junit's would not match them
	}
	s.Env, s.last = []string{"JEST_JUNIT_OUTPUT_FILE=" + report}, []string{"--coverage=false"} // part of a suite would miss its threshold
	var titles []string
	for _, t := range tests {
		title, ok := jestTitle(t)
		if !ok {
			return s
		}
		titles = append(titles, title)
	}
	if pattern := "^" + jestAnyOf(titles); len(pattern) <= longestArgument {
		s.tests = []string{"--testNamePattern=" + pattern}
	}
	return s
}

var (
	repeatNumber = regexp.MustCompile(` #\d+$`)
	scriptFile   = regexp.MustCompile(`\.[cm]?[jt]sx?$`)
)

// jestTitle returns what Jest's name pattern is matched against: a test's describe
// blocks and title. By default jest-junit writes that as both suite and name.
func jestTitle(t flake.Test) (string, bool) {
	for _, title := range []string{t.Name, repeatNumber.ReplaceAllString(t.Name, "")} {
		if t.Suite == title || strings.HasSuffix(t.Suite, " › "+title) || strings.HasSuffix(t.Suite, "/"+title) {
			return title, true
		}
	}
	// Jest's JSON gives the file and the full title. Other runners' reports put signs between titles.
	if scriptFile.MatchString(t.Suite) && !strings.Contains(t.Name, " > ") && !strings.Contains(t.Name, " › ") {
		return repeatNumber.ReplaceAllString(t.Name, ""), true
	}
	return "", false
}

// jestAnyOf matches the rest of a string if that is one of the titles. Reports
// lose the spaces around a title.
func jestAnyOf(titles []string) string {
	quoted := make([]string, len(titles))
	for i, title := range titles {
		quoted[i] = regexp.QuoteMeta(title)
	}
	return `\s*(?:` + strings.Join(quoted, "|") + `)\s*$`
}
