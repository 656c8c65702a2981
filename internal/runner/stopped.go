package runner

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Problems returns the signs, in a command and how it ended, that its failed tests
// are not the whole story. Failed counts those in its report.
func Problems(command []string, getenv func(string) string, exit Exit, failed int) []flake.Problem {
	words := allWords(command)
	runner, args := identify(words)
	flags := words[1:]
	switch runner {
	case Pytest:
		flags = append(strings.Fields(getenv("PYTEST_ADDOPTS")), words[args:]...)
	case Go:
		flags = append(strings.Fields(getenv("GOFLAGS")), words[args:]...)
	}
	output := colour.ReplaceAllString(exit.Tail, "")

	problem := func(reason, why string, args ...any) []flake.Problem {
		return []flake.Problem{{Reason: reason, Why: fmt.Sprintf(why, args...)}}
	}
	const firstOfTimeout = 124 // timeout's own code; those above are a shell's
	flag, limit := failFast(runner, flags)
	switch {
	case exit.Signal != nil:
		return problem(flake.ReasonIncompleteRun, "The command was stopped by a signal (%s).", exit.Signal)
	case exit.Code == 0 && failed == 0:
		return nil
	case limit > 0 && failed >= limit:
		return problem(flake.ReasonIncompleteRun, "%s stops the run at a failure, so later tests may not have run: leave it out, for a flake to be excused.", flag)
	case stoppedLine(output) != "":
		return problem(flake.ReasonIncompleteRun, "The runner says that it stopped early: %s", flake.Clip(stoppedLine(output), 200))
	case exit.Code >= firstOfTimeout && exit.Code < 255:
		return problem(flake.ReasonIncompleteRun, "The command exited with %d, which tells of a timeout, a kill or a missing program.", exit.Code)
	case otherFailure.MatchString(output):
		return problem(flake.ReasonUnexplainedExit, "The command also failed for another reason: %s", flake.Clip(strings.TrimSpace(otherFailure.FindString(output)), 200))
	case pytestCrash.MatchString(output):
		return problem(flake.ReasonUnexplainedExit, "pytest crashed after its tests had ended: see the traceback below its summary.")
	case failed > 0 && !meansFailedTests(words, exit.Code, failed):
		return problem(flake.ReasonUnexplainedExit, "The command exited with %d, and failed tests explain only 1: if it is a script, have it pass on the runner's code.", exit.Code)
	default:
		return nil
	}
}

// meansFailedTests reports whether an exit code is one that failed tests alone would give.
func meansFailedTests(words []string, code, failed int) bool {
	others := map[int][]string{2: {"make", "gmake", "dotnet"}, 3: {"bazel", "bazelisk"}, 8: {"ctest"}, 100: {"cargo"}, 101: {"cargo"}}
	return code <= 1 || runs(words, others[code]...) || code == failed && runs(words, "mocha", "cypress", "nunit3-console")
}

// pytestExitFirst is -x among short flags that take no value.
var pytestExitFirst = regexp.MustCompile(`^-[vqsl]*x`)

// failFast finds the last flag that stops a run, and after how many failures.
func failFast(runner string, flags []string) (flag string, limit int) {
	for i, word := range flags {
		_, value, _ := strings.Cut(word, "=")
		switch name := flagName(word); {
		case slices.Contains([]string{"maxfail", "max-failures", "bail"}, name) || runner == Jest && word == "-b":
			if value == "" && i+1 < len(flags) {
				value = flags[i+1]
			}
		case slices.Contains([]string{"failfast", "test.failfast", "fail-fast", "exitfirst", "stepwise", "sw", "stop-on-failure"}, name):
		case runner == Pytest && pytestExitFirst.MatchString(word):
		default:
			continue
		}
		flag, limit = word, 1
		if n, err := strconv.Atoi(value); err == nil {
			limit = n
		} else if value == "false" {
			limit = 0
		}
	}
	return flag, limit
}

var (
	colour = regexp.MustCompile(`\x1b\[[\d;]*m|\r`)

	stopped = regexp.MustCompile(`(?m)^(?:` + strings.Join([]string{
		`!+ .*(?:stopping after|Interrupt|outcomes\.Exit|session-timeout).* !+`, // pytest
		`INTERNALERROR> .*`,
		`.*maximum crashed workers reached.*`,
		`panic: (?:test timed out.*|.*\[recovered.*)`, // Go
		`\*\*\* Test killed.*`,
		`Test Suites: (?:\d+ (?:failed|passed), )+\d+ of \d+ total`, // Jest
		`\[INFO\] .* \.+ ?SKIPPED`,                                  // Maven's later modules
		`.*tests? (?:was|were) not run due to .*`,                   // nextest
	}, "|") + `)$`)

	pytestCrash  = regexp.MustCompile(`(?m)^(?:=+ )?\d+ failed.* in [\d.]+s.*\n(?s:.*?)^  File .*, in console_main$`)
	otherFailure = regexp.MustCompile(`(?m)^(?:FAIL Required test coverage|ERROR: Coverage failure|Jest: .*coverage threshold|ERROR: Coverage for |\s*● Test suite failed to run).*$`)
)

func stoppedLine(output string) string { return strings.Trim(stopped.FindString(output), "! ") }
