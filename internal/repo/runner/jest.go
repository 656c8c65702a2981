package runner

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
)

// jest gives each file its own modules and globals.
type jest struct{}

var jestSigns = Signs{
	Name: "jest", Programs: []string{"jest", "jest.js"}, Bare: []string{"npx", "--no", "--", "jest", "--reporters=default", "--reporters=jest-junit"},
	Report: lazy.Compile(`<testsuites name="jest tests"|"numRuntimeErrorTestSuites"`), FailFast: lazy.Compile(`^-b$`),
	Stopped:      line(`Test Suites: (?:\d+ (?:failed|passed), )+\d+ of \d+ total`),
	OtherFailure: line(`(?:Jest: .*coverage threshold|\s*● Test suite failed to run).*`),
	Seed:         line(`Seed: +(-?\d+)`),
	Shuffle:      "--randomize --seed={seed}",
	Exports:      []Export{{"jest", "a pattern for jest --testNamePattern", jestSkip}},
}

func (jest) Signs() Signs { return jestSigns }

// Template keeps a command's paths, since a report need not say which file a test is in.
func (jest) Template(_ Folder, command []string, args int) []string {
	unwanted := strings.Fields("coverage collectCoverage shard")
	own := flagsOnly(command[args:], func(word string) bool { return flagName(word) != "shard" }, func(string) bool { return false }, unwanted)
	return slices.Concat(command[:args], []string{testsWord}, own)
}

// Again runs the tests' files, less the later tests where names can be given.
func (j jest) Again(c Call, tests []flake.Test) ([]Selection, error) {
	upTo, later := c.split(tests)
	titles := leaveOut(upTo, later[:min(len(later), 200)], jestTitles)
	return j.choose(c, tests, titles, "^(?!"+jestAnyOf(titles)+")"), nil
}

func (j jest) Only(c Call, tests []flake.Test) ([]Selection, error) {
	titles := leaveOut(nil, tests, jestTitles)
	if slices.ContainsFunc(tests, func(t flake.Test) bool { return jestTitles(t) == nil }) {
		titles = nil
	}
	return j.choose(c, tests, titles, "^"+jestAnyOf(titles)), nil
}

var (
	scriptFile = lazy.Compile(`\.[cm]?[jt]sx?$`)
	failedFile = lazy.Compile(`(?m)^ ?FAIL +(?:.* )?(\S+\.[cm]?[jt]sx?)(?: \(.*\))?$`)
)

func (jest) choose(c Call, tests []flake.Test, titles []string, pattern string) []Selection {
	s := Selection{Rerun: Rerun{Tests: tests}, last: []string{"--coverage=false"}} // part of a suite would miss its threshold
	if s.args = filesOf(tests); s.args == nil && !slices.ContainsFunc(tests, c.passed) {
		for _, match := range failedFile.FindAllStringSubmatch(c.Output, -1) {
			s.args = append(s.args, strings.TrimPrefix(match[1], "./"))
		}
	}
	slices.Sort(s.args)
	if s.args = slices.Compact(s.args); c.reach == direct {
		for i, file := range s.args { // it takes patterns
			s.args[i] = regexp.QuoteMeta(file)
		}
		if len(titles) > 0 && len(pattern) <= longestArgument && c.seed == "" && !hasFlag(c.template, "t", "testNamePattern") {
			s.args = append(s.args, "--testNamePattern="+pattern)
		}
	}
	if c.seed != "" && !hasFlag(c.template, "seed") {
		s.last = append(s.last, "--seed="+c.seed)
	}
	report := c.ReportPath()
	if strings.HasPrefix(c.reportOf(tests[0]).head(), "{") {
		report += ".unread" // the first run's names are from Jest's JSON, and jest-junit's would not match them
	}
	s.Env = []string{"JEST_JUNIT_OUTPUT_FILE=" + report}
	return []Selection{s}
}

// filesOf returns the files of some tests, if each one's suite names its own.
func filesOf(tests []flake.Test) (files []string) {
	for _, t := range tests {
		file, _, _ := strings.Cut(t.Suite, " › ")
		if !scriptFile.MatchString(file) || strings.HasPrefix(file, "-") {
			return nil
		}
		if !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	return files
}

func jestTitles(t flake.Test) []string {
	if title, ok := jestTitle(t); ok {
		return []string{title}
	}
	return nil
}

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
