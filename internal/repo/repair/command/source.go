package command

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/lazy"
	"github.com/inquest-ci/inquest/internal/repo/repair"
)

// Read finds no cause.
func (*Runner) Read(context.Context, repair.Unit, string) ([]repair.Site, error) { return nil, nil }

// Propose has no patch.
func (*Runner) Propose(context.Context, repair.Case) ([]repair.Proposal, error) { return nil, nil }

var testFile = lazy.Compile(`(?:^|/)(?:src/test|__tests__)/|\.(?:test|spec)\.[cm]?[jt]sx?$`)

// TestSource goes by the usual names and folders.
func (*Runner) TestSource(_ context.Context, files []string) ([]string, error) {
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !testFile.MatchString(file) }), nil
}

var marks = map[repair.FactKind]*lazy.Regexp{
	repair.Skip:      lazy.Compile(`\b(?:it|test|describe|ctx|context)\.(?:skip|skipIf|runIf|todo|fails|failing|only)\b|\bx(?:it|test|describe)\(|@(?:[\w.]+\.)?(?:Disabled|Ignore)|\bassume[A-Z]\w*\(`),
	repair.Retry:     lazy.Compile(`\bretry(?:Times\(|\s*:)|@(?:[\w.]+\.)?(?:Retry|Flaky|RepeatedIf)`),
	repair.Assertion: lazy.Compile(`\b(?:expect|assert\w*|verify)[.(]`),
}

// Inspect goes by the words of each line.
func (*Runner) Inspect(_ context.Context, source []byte) (facts []repair.Fact, _ error) {
	for i, line := range strings.Split(string(source), "\n") {
		for kind, mark := range marks {
			if mark.MatchString(line) {
				facts = append(facts, repair.Fact{Kind: kind, Text: strings.TrimSpace(line), Line: i + 1})
			}
		}
	}
	return facts, nil
}

// Lint cannot be done.
func (r *Runner) Lint(context.Context, []string) (repair.Lint, error) {
	return repair.Lint{}, repair.Unchecked("no linter is run for " + r.name)
}

// Negate cannot be done.
func (r *Runner) Negate(context.Context, repair.Unit) ([]repair.Negation, error) {
	return nil, repair.Unchecked("assertions cannot be negated for " + r.name)
}

// Prolong cannot be done.
func (r *Runner) Prolong(context.Context, []byte, []int, time.Duration) ([]byte, error) {
	return nil, repair.Unchecked("sleeps cannot be made longer for " + r.name)
}
