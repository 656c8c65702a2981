// Package repair finds a repository's flaky tests by running them, works out what
// makes each fail, patches it and proves the patch. It runs the repository's code, so
// no server may call it.
// A sub-package drives each test runner.
package repair

import (
	"context"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Runner drives one test runner in one folder.
type Runner interface {
	Patcher
	Name() string
	// Switch tells it that the folder now holds another commit, which differs in some files.
	Switch(ctx context.Context, commit string, changed []string) error
	// Close ends what it has kept running.
	Close()
	// List returns the units, in their usual order, and the modules or packages that
	// do not load. It is an error if none does.
	List(ctx context.Context) (units []Unit, unloadable []string, err error)
	// HasRace reports whether a trial can ask for the race detector.
	HasRace(ctx context.Context) bool
	// Prepare builds what a trial needs, which is not part of its time.
	Prepare(ctx context.Context, t Trial) error
	// Run returns an error only if the tests could not be run.
	Run(ctx context.Context, t Trial) (Outcome, error)
	// Command is a shell command that does as Run does, from the folder.
	Command(t Trial) string
	// Read finds what could make a test flaky in a unit's source, and in what it
	// calls. Output is that of one of its failures, or empty.
	Read(ctx context.Context, unit Unit, output string) ([]Site, error)
}

// Unit is what a runner can select and put in order: a pytest item, or a top-level Go test.
type Unit struct {
	ID, Suite, Name string
	// Process is shared by the units that can share state: a Go package, or for pytest all.
	Process string
}

// Test is a unit, or with a longer name one of its subtests.
type Test struct {
	Unit    Unit
	Subtest string // such as "/empty_cart"
}

// ID is the runner's own name for the test.
func (t Test) ID() string { return t.Unit.ID + t.Subtest }

// Names returns the test as its reports name it.
func (t Test) Names() flake.Test {
	return flake.Test{Suite: t.Unit.Suite, Name: t.Unit.Name + t.Subtest}
}

// Conditions are how hard a trial is on its tests.
type Conditions struct{ Race, Load bool }

// Trial is one run of some units.
type Trial struct {
	// Units run in this order, as far as the runner allows: it always keeps the last
	// one last, and keeps the order of an earlier trial with the same Seed.
	Units []Unit
	// Shuffle has them run in an order that Seed picks instead.
	Shuffle bool
	// Seed also varies what the language randomises by itself, where it can be set.
	Seed int64
	// Twice runs them all a second time in the same process.
	Twice bool
	// Report asks for one.
	Report bool
	Conditions
}

// Outcome is what came of a trial.
type Outcome struct {
	// Results are in the order in which they ended. Skipped tests have none.
	Results []Result
	// Report is a file that Inquest can ingest. It lasts until the next trial.
	Report string
	// TimedOut means that the trial was ended for taking too long.
	TimedOut bool
}

// Result is one execution of a test.
type Result struct {
	Test   Test
	Failed bool
	Output string
}

// of returns a test's executions.
func (o Outcome) of(test Test) []Result {
	return slices.DeleteFunc(slices.Clone(o.Results), func(r Result) bool { return r.Test != test })
}

// passed reports whether a test ran, and never failed.
func (o Outcome) passed(test Test) bool {
	results := o.of(test)
	return len(results) > 0 && !slices.ContainsFunc(results, func(r Result) bool { return r.Failed })
}

// before returns the units that ran before a test first did, in its process.
func (o Outcome) before(test Test) (units []Unit) {
	for _, r := range o.Results {
		switch unit := r.Test.Unit; {
		case unit == test.Unit:
			return units
		case unit.Process == test.Unit.Process && r.Test.Subtest == "":
			units = append(units, unit)
		}
	}
	return units
}

// FindTest resolves a runner's id, a suite::name, or a part of either that only one
// unit has. What follows a Go test's name is taken for a subtest.
func FindTest(units []Unit, query string) (Test, error) {
	names := func(u Unit) []string { return []string{u.ID, u.Suite + "::" + u.Name, u.Name} }
	for _, matches := range []func(name string) (subtest string, ok bool){
		func(name string) (string, bool) { return "", name == query },
		func(name string) (string, bool) {
			rest, ok := strings.CutPrefix(query, name+"/")
			return "/" + strings.ReplaceAll(rest, " ", "_"), ok // as Go names a subtest
		},
		func(name string) (string, bool) { return "", strings.HasSuffix(name, query) },
		func(name string) (string, bool) { return "", strings.Contains(name, query) },
	} {
		var found []Test
		var ids []string
		for _, u := range units {
			for _, name := range names(u) {
				if subtest, ok := matches(name); ok {
					found, ids = append(found, Test{u, subtest}), append(ids, u.ID)
					break
				}
			}
		}
		if len(found) == 1 {
			return found[0], nil
		} else if len(found) > 1 {
			return Test{}, flake.Errorf(flake.ErrInvalid, "%q matches %d tests: give more of its name, such as %s", query, len(found), flake.Some(ids, 5))
		}
	}
	return Test{}, flake.Errorf(flake.ErrNotFound, "no test matches %q among the %d that are committed here: check its name", query, len(units))
}
