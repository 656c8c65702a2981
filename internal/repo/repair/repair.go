// Package repair finds a repository's flaky tests by running them, works out what
// makes each fail, patches it and proves the patch. It runs the repository's code, so
// no server may call it.
// A sub-package drives each test runner.
package repair

import (
	"context"
	"slices"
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
	Abilities() Abilities
	// Prepare builds what a test run needs, which is not part of its time.
	Prepare(ctx context.Context, t TestRun) error
	// Run returns an error only if the tests could not be run.
	Run(ctx context.Context, t TestRun) (Outcome, error)
	// Command is a shell command that does as Run does, from the folder.
	Command(t TestRun) string
	// Read finds what could make a test flaky in a unit's source, and in what it
	// calls. Output is that of one of its failures, or empty.
	Read(ctx context.Context, unit Unit, output string) ([]Site, error)
}

// Abilities say what a test run can ask of a runner: the race detector, and a second run in one process.
type Abilities struct{ Race, Twice bool }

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

// Conditions are how hard a test run is on its tests.
type Conditions struct{ Race, Load bool }

// TestRun is one run of some units.
type TestRun struct {
	// Units run in this order, as far as the runner allows: it always keeps the last
	// one last, and keeps the order of an earlier test run with the same Seed.
	Units []Unit
	// Shuffle has them run in an order that Seed picks instead.
	Shuffle bool
	// Seed also varies what the language randomises by itself, where it can be set.
	Seed int64
	// Twice runs them all again in the same process.
	Twice bool
	// Report asks for one.
	Report bool
	Conditions
}

// Outcome is what came of a test run.
type Outcome struct {
	// Results are in the order in which they ended. Skipped tests have none.
	Results []Result
	// Report is a file that Inquest can ingest. It lasts until the next test run.
	Report string
	// TimedOut means that the test run was ended for taking too long.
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

// failed reports whether any of a test's executions did.
func (o Outcome) failed(test Test) bool {
	return slices.ContainsFunc(o.Results, func(r Result) bool { return r.Test == test && r.Failed })
}

// passed reports whether a test ran, and never failed.
func (o Outcome) passed(test Test) bool { return len(o.of(test)) > 0 && !o.failed(test) }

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

func ids(units []Unit) []string {
	all := make([]string, len(units))
	for i, u := range units {
		all[i] = u.ID
	}
	return all
}
