package runner

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
)

// Problems returns the signs, in a command and how it ended, that its failed tests
// are not the whole story. Failed counts those in its report.
func Problems(command []string, getenv func(string) string, exit Exit, failed int) []flake.Problem {
	words := allWords(command)
	runner, args := identify(words)
	flags, own := words[1:], Signs{}
	if runner != nil {
		if own = runner.Signs(); own.FlagsVariable != "" {
			flags = append(strings.Fields(getenv(own.FlagsVariable)), words[args:]...)
		}
	}
	var stopped, other string
	for _, r := range registry { // a script may run any
		stopped = cmp.Or(stopped, strings.Trim(findIn(exit.Output, r.Signs().Stopped), "! "))
		other = cmp.Or(other, strings.TrimSpace(findIn(exit.Output, r.Signs().OtherFailure)))
	}

	problem := func(reason, why string, args ...any) []flake.Problem {
		return []flake.Problem{{Reason: reason, Why: fmt.Sprintf(why, args...)}}
	}
	const firstOfTimeout = 124 // timeout's own code; those above are a shell's
	flag, limit := failFast(own.FailFast, flags)
	switch {
	case exit.Signal != nil:
		return problem(flake.ReasonIncompleteRun, "The command was stopped by a signal (%s).", exit.Signal)
	case exit.Code == 0 && failed == 0:
		return nil
	case limit > 0 && failed >= limit:
		return problem(flake.ReasonIncompleteRun, "%s stops the run at a failure, so later tests may not have run: leave it out, for a flake to be excused.", flag)
	case stopped != "":
		return problem(flake.ReasonIncompleteRun, "The runner says that it stopped early: %s", flake.Clip(stopped, 200))
	case exit.Code >= firstOfTimeout && exit.Code < 255:
		return problem(flake.ReasonIncompleteRun, "The command exited with %d, which tells of a timeout, a kill or a missing program.", exit.Code)
	case other != "":
		return problem(flake.ReasonUnexplainedExit, "The command also failed for another reason: %s", flake.Clip(other, 200))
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

// failFast finds the last flag that stops a run, and after how many failures.
func failFast(own *lazy.Regexp, flags []string) (flag string, limit int) {
	for i, word := range flags {
		_, value, _ := strings.Cut(word, "=")
		switch name := flagName(word); {
		case slices.Contains([]string{"maxfail", "max-failures", "bail"}, name) || word == "-b" && findIn(word, own) != "":
			if value == "" && i+1 < len(flags) {
				value = flags[i+1]
			}
		case slices.Contains([]string{"failfast", "test.failfast", "fail-fast", "exitfirst", "stepwise", "sw", "stop-on-failure"}, name):
		case findIn(word, own) != "":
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
