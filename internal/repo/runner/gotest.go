package runner

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/formats"
	"github.com/inquest-ci/inquest/internal/lazy"
)

// goTest runs each package in a process of its own.
type goTest struct{}

var goSigns = Signs{
	Name: "go", Programs: []string{"go test", "gotestsum"}, Bare: []string{"go", "test"}, FlagsVariable: "GOFLAGS",
	Report:  lazy.Compile(`"Action":|<property name="go\.version"`),
	Stopped: line(`panic: (?:test timed out.*|.*\[recovered.*)`, `\*\*\* Test killed.*`),
	Exports: []Export{{"go", "a pattern for go test -skip", goSkip}},
}

func (goTest) Signs() Signs { return goSigns }

// Template turns a go test or gotestsum command into one that names no package, and writes no profile.
func (goTest) Template(_ Folder, command []string, args int) []string {
	program, flags := command[:args], command[args:]
	if program[args-1] != "test" { // gotestsum's own flags end at --
		end := slices.Index(flags, "--")
		program, flags = slices.Concat(program[:args-1], []string{"go", "test"}), flags[end+1:]
		if end < 0 {
			flags = nil
		}
	}
	var folder, own []string // -C must come first, and -args last
	if len(flags) > 1 && flagName(flags[0]) == "C" {
		n := 2 - strings.Count(flags[0], "=")
		folder, flags = flags[:max(n, 1)], flags[max(n, 1):]
	}
	if i := slices.Index(flags, "-args"); i >= 0 {
		flags, own = flags[:i], flags[i:]
	}
	bare := named("a asan benchmem buildvcs cover failfast fullpath json linkshared modcacherw msan n race short trimpath v work x")
	flags = flagsOnly(flags, bare, func(string) bool { return true }, strings.Fields("coverprofile cpuprofile memprofile trace o run shuffle failfast"))
	// The package goes before the flags, as any of them may be the test binary's own.
	return slices.Concat(program, folder, []string{testsWord}, flags, own)
}

// Again selects the top-level tests that started before the last of a package's own ended.
func (g goTest) Again(c Call, tests []flake.Test) (selections []Selection, _ error) {
	for _, inPackage := range groupBy(tests, suiteOf) {
		started, seed := goStarts(c.reportOf(inPackage[0]).Copy, inPackage)
		asked := findIn(c.Getenv("GOFLAGS")+" "+strings.Join(c.command, " "), goShuffle)
		if asked != "on" {
			seed = cmp.Or(seed, asked)
		}
		if seed == "" && (asked == "on" || strings.Contains(c.Output, "-test.shuffle")) {
			return nil, errors.New("the tests were shuffled, and only a report from go test -json keeps the seed")
		}
		var needed []flake.Test
		var names []string
		for _, result := range c.Results {
			// A JUnit report does not keep the order, so then the whole package runs.
			if result.Suite == inPackage[0].Suite && result.RunError == 0 && !strings.Contains(result.Name, "/") && (started == nil || started[result.Name]) {
				needed, names = append(needed, NameOf(result)), append(names, regexp.QuoteMeta(result.Name))
			}
		}
		s := g.choose(c, inPackage, "^(?:"+strings.Join(names, "|")+")$", seed)
		if c.reach != direct { // a variable would select in the wrapper's later steps too
			s.Env, s.Whole = []string{c.adding("GOFLAGS", " ", "-shuffle="+cmp.Or(seed, "off"))}, true
		}
		s.Needed = needed
		selections = append(selections, s)
	}
	return selections, nil
}

func (g goTest) Only(c Call, tests []flake.Test) (selections []Selection, _ error) {
	for _, inPackage := range groupBy(tests, suiteOf) {
		var patterns []string
		for _, t := range inPackage {
			patterns = append(patterns, goPattern(t.Name))
		}
		selections = append(selections, g.choose(c, inPackage, strings.Join(patterns, "|"), ""))
	}
	return selections, nil
}

func suiteOf(t flake.Test) string { return t.Suite }

func (goTest) choose(c Call, tests []flake.Test, pattern, seed string) Selection {
	if len(pattern) > longestArgument {
		pattern = "."
	}
	s, words := Selection{Rerun: Rerun{Tests: tests}}, allWords(c.template)
	flags := []string{"-run=" + pattern}
	if !hasFlag(words, "count") { // or a cached pass would stand in for a run
		flags = append(flags, "-count=1")
	}
	if seed != "" {
		flags = append(flags, "-shuffle="+seed)
	}
	if c.reach != direct { // a wrapper's own -shuffle overrules the seed
		s.Env, s.Ordered = []string{c.adding("GOFLAGS", " ", strings.Join(flags, " "))}, seed != ""
		return s
	}
	// No import path starts with a dash, and go test would take one for a flag.
	s.args = slices.Concat([]string{"-json"}, flags, []string{strings.TrimLeft(tests[0].Suite, "-")})
	if s.ToStdout = !runs(words, "gotestsum"); !s.ToStdout {
		s.Env = []string{"GOTESTSUM_JSONFILE=" + c.ReportPath()}
	}
	return s
}

// goPattern matches one test, level by level, as -run and -skip do.
func goPattern(name string) string {
	levels := strings.Split(name, "/")
	for i, level := range levels {
		levels[i] = fmt.Sprintf("^%s$", regexp.QuoteMeta(level))
	}
	return strings.Join(levels, "/")
}

var goShuffle = lazy.Compile(`-shuffle[= ](on|-?\d+)`)

var goSeed = lazy.Compile(`^-test\.shuffle (-?\d+)\n$`)

// goStarts reads from go test's events which top-level tests of a package had
// started when the last of some tests ended, and the seed that shuffled them.
// Started is nil if the report is not such events.
func goStarts(report string, tests []flake.Test) (started map[string]bool, seed string) {
	file, err := os.Open(report)
	if err != nil {
		return nil, ""
	}
	defer file.Close()
	var order []string
	err = formats.EachGoEvent(file, func(e formats.GoEvent) {
		switch match := goSeed.FindStringSubmatch(e.Output); {
		case e.Package != tests[0].Suite:
		case match != nil && e.Test == "":
			seed = match[1]
		case e.Action == "run":
			order = append(order, e.Test)
		case (e.Action == "fail" || e.Action == "pass") && slices.ContainsFunc(tests, func(t flake.Test) bool { return t.Name == e.Test }):
			started = map[string]bool{}
			for _, name := range order {
				started[name] = true
			}
		}
	})
	if err != nil {
		return nil, ""
	}
	return started, seed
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

var goTestName = lazy.Compile(`^(?:Test|Example|Fuzz)\S*$`)
