// Package runner knows test runners: how to tell that one stopped early, and how to make it
// run or leave out some tests. Each has a file, and a line in the registry. Test names
// reach a runner as arguments or in a file, never through a shell.
package runner

import (
	"cmp"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
)

// Runner is what Inquest knows of one test runner.
type Runner interface {
	// Signs tell the runner from others, and how its run ended.
	Signs() Signs
	// Template returns a command that starts the runner with its own arguments at some index,
	// less its choice of tests and with {tests} in the place of that.
	Template(in Folder, command []string, args int) []string
	// Again selects some tests of the first run, each with all that may have affected it.
	// With none and no error, they cannot be selected.
	Again(c Call, tests []flake.Test) ([]Selection, error)
	// Only selects those tests and as few others as it can.
	Only(c Call, tests []flake.Test) ([]Selection, error)
}

var registry = []Runner{pytest{}, goTest{}, jest{}, vitest{}, playwright{}, mocha{}, surefire{}, gradle{}, rspec{}, nextest{}, phpunit{}}

// Signs are the marks of a runner in commands, reports and output. Any pattern may be nil.
type Signs struct {
	Name string
	// Programs start it. Some are two words.
	Programs []string
	// Bare runs it where the gate has no command to follow.
	Bare []string
	// Report matches the start of its reports.
	Report *lazy.Regexp
	// FlagsVariable holds more of its flags, and FailFast matches a flag of its own that stops a run.
	FlagsVariable string
	FailFast      *lazy.Regexp
	// Stopped matches a line that says that a run was cut short, and OtherFailure one that
	// says that it failed for more than its tests.
	Stopped, OtherFailure *lazy.Regexp
	// Seed finds in its output the seed of a shuffled order.
	Seed *lazy.Regexp
	// Shuffle has the flags for the order that {seed} picks.
	Shuffle string
	// Exports write what makes it leave out a quarantine's tests.
	Exports []Export
}

// Names lists the runners.
func Names() (names []string) {
	for _, r := range registry {
		names = append(names, r.Signs().Name)
	}
	return names
}

// find returns the first runner whose signs fit, or nil.
func find(fits func(Signs) bool) Runner {
	if i := slices.IndexFunc(registry, func(r Runner) bool { return fits(r.Signs()) }); i >= 0 {
		return registry[i]
	}
	return nil
}

// identify finds a runner among a command's words, and the index of its first own argument.
func identify(words []string) (r Runner, args int) {
	for i, word := range words {
		for n, started := range []string{program(word), program(word) + " " + strings.Join(words[i+1:min(i+2, len(words))], "")} {
			if r := find(func(s Signs) bool { return slices.Contains(s.Programs, started) }); r != nil {
				return r, i + n + 1
			}
		}
	}
	return nil, len(words)
}

// line matches a whole line of output that fits one of some patterns.
func line(patterns ...string) *lazy.Regexp {
	return lazy.Compile(`(?m)^(?:` + strings.Join(patterns, "|") + `)$`)
}

// findIn returns a pattern's match in a text, or its first group if that has matched.
func findIn(text string, pattern *lazy.Regexp) string {
	if pattern == nil {
		return ""
	}
	if match := pattern.FindStringSubmatch(text); match != nil {
		return cmp.Or(match[min(1, len(match)-1)], match[0])
	}
	return ""
}
