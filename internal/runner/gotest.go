package runner

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
)

// goFlags turns a go test or gotestsum command into one that names no package,
// and writes no profile.
func goFlags(command []string, args int) []string {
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

// goScenes selects, in each package that has one of the tests, the top-level tests
// that started before the last of them ended. Packages run in separate processes.
func (r *Rerunner) goScenes(first FirstRun, tests []flake.Test, report string) ([]selection, error) {
	var scenes []selection
	for _, test := range tests {
		if slices.ContainsFunc(scenes, func(s selection) bool { return s.Tests[0].Suite == test.Suite }) {
			continue
		}
		inPackage := slices.DeleteFunc(slices.Clone(tests), func(t flake.Test) bool { return t.Suite != test.Suite })
		started, seed := goStarts(first.Reports, inPackage)
		if seed == "" && slices.Contains(allWords(r.command), "-shuffle=on") {
			return nil, errors.New("the tests were shuffled, and only a report from go test -json keeps the seed")
		}
		var scene []flake.Test
		var names []string
		for _, result := range first.Results {
			// A JUnit report does not keep the order, so then the whole package runs.
			if result.Suite == test.Suite && result.RunError == 0 && !strings.Contains(result.Name, "/") && (started == nil || started[result.Name]) {
				scene, names = append(scene, nameOf(result)), append(names, regexp.QuoteMeta(result.Name))
			}
		}
		pattern := "^(?:" + strings.Join(names, "|") + ")$"
		if len(pattern) > longestArgument {
			pattern = "."
		}
		s := r.goSelect(test.Suite, pattern, seed, report)
		s.Tests, s.Scene = inPackage, scene
		scenes = append(scenes, s)
	}
	return scenes, nil
}

// longestArgument is well within what every system allows.
const longestArgument = 30_000

func (r *Rerunner) goSelect(pkg, pattern, seed, report string) (s selection) {
	words := allWords(r.template)
	s.tests = []string{"-json", "-run=" + pattern}
	if !hasFlag(words, "count") { // or a cached pass would stand in for a run
		s.tests = append(s.tests, "-count=1")
	}
	if seed != "" {
		s.tests = append(s.tests, "-shuffle="+seed)
	}
	// No import path starts with a dash, and go test would take one for a flag.
	s.tests = append(s.tests, strings.TrimLeft(pkg, "-"))
	if s.ToStdout = !runs(words, "gotestsum"); !s.ToStdout {
		s.Env = []string{"GOTESTSUM_JSONFILE=" + report}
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

var goSeed = regexp.MustCompile(`^-test\.shuffle (-?\d+)\n$`)

// goStarts reads from go test's events which top-level tests of a package had
// started when the last of some tests ended, and the seed that shuffled them.
// Started is nil if the reports are not such events.
func goStarts(reports []string, tests []flake.Test) (started map[string]bool, seed string) {
	var order []string
	for _, path := range reports {
		file, err := os.Open(path)
		if err != nil {
			return nil, ""
		}
		lines := bufio.NewScanner(file)
		lines.Buffer(nil, 32<<20)
		for lines.Scan() {
			var e struct{ Action, Package, Test, Output string }
			if json.Unmarshal(lines.Bytes(), &e) != nil || e.Package != tests[0].Suite {
				continue
			}
			switch match := goSeed.FindStringSubmatch(e.Output); {
			case match != nil && e.Test == "":
				seed = match[1]
			case e.Action == "run":
				order = append(order, e.Test)
			case e.Action == "fail" && slices.ContainsFunc(tests, func(t flake.Test) bool { return t.Name == e.Test }):
				started = map[string]bool{}
				for _, name := range order {
					started[name] = true
				}
			}
		}
		file.Close()
	}
	return started, seed
}
