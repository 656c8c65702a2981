package repair

import (
	"context"
	"math/rand/v2"
	"time"
)

// Patcher is the side of a Runner that knows its language's source. Its paths are
// relative to the runner's folder.
type Patcher interface {
	// Propose returns patches for a case, likeliest first.
	Propose(ctx context.Context, c Case) ([]Proposal, error)
	// TestSource returns those of some files that are source which only tests use, going
	// by the folder as it now is. Some may not exist.
	TestSource(ctx context.Context, files []string) ([]string, error)
	// Inspect says what some test source checks, and how.
	Inspect(ctx context.Context, source []byte) ([]Fact, error)
	// Lint builds and lints some files as they now are. Some may not exist.
	Lint(ctx context.Context, files []string) (Lint, error)
	// Negate returns a change for each of a unit's assertions, that fails the test with
	// the word Negated where the assertion holds.
	Negate(ctx context.Context, unit Unit) ([]Negation, error)
	// Prolong returns some source with the sleeps on some lines twice as long, and then some more.
	Prolong(ctx context.Context, source []byte, lines []int, more time.Duration) ([]byte, error)
}

// Files has the new content of each file that a change touches.
type Files map[string][]byte

// Case is what a patcher is told of a flaky test.
type Case struct {
	Unit Unit
	// Causes are likeliest first.
	Causes []string
	// Culprits are its polluters, and itself if it fails its own second run.
	Culprits []Culprit
	// Needs are what it must run after, if it is brittle.
	Needs []Unit
	// Seeds and Instants are those to try.
	Seeds    []int
	Instants []time.Time
}

// newCase has one of a series of batches of seeds and instants.
func newCase(unit Unit, causes []string, batch int) Case {
	const seeds, instants = 16, 8
	c := Case{Unit: unit, Causes: causes}
	for i := range seeds {
		c.Seeds = append(c.Seeds, batch*seeds+i+1)
	}
	noon := time.Date(2024, time.June, 12, 12, 0, 0, 0, time.UTC) // of a Wednesday
	if batch == 0 {
		for _, later := range []time.Duration{0, 1001001 * time.Microsecond, 30750750 * time.Microsecond, 999999 * time.Microsecond} {
			c.Instants = append(c.Instants, noon.Add(later))
		}
		// Short numbers, the end of a year, a leap day, and long numbers.
		c.Instants = append(c.Instants,
			time.Date(2024, time.January, 1, 0, 0, 0, 1000, time.UTC), time.Date(2024, time.December, 31, 23, 59, 59, 999999000, time.UTC),
			time.Date(2024, time.February, 29, 1, 2, 3, 4000, time.UTC), time.Date(2024, time.November, 23, 15, 45, 35, 654322000, time.UTC))
	}
	for random := rand.New(rand.NewPCG(uint64(batch), 0)); len(c.Instants) < instants; {
		c.Instants = append(c.Instants, noon.Add(time.Duration(random.Int64N(int64(365*24*time.Hour))).Truncate(time.Microsecond)))
	}
	return c
}

// Culprit is a unit that leaves something behind.
type Culprit struct {
	Unit Unit
	// Files are those that it made in or below the runner's folder, and TemporaryFiles
	// those in the temporary one. A folder ends in a slash.
	Files, TemporaryFiles []string
}

// Proposal is one patch. Those with one summary differ in something that only a test run can settle.
type Proposal struct {
	Cause   string `json:"cause"`
	Summary string `json:"summary"`
	// Pin names, for a sentence, the seed, time or order that it gives the code under test, if it does.
	Pin   string `json:"pin"`
	Files Files  `json:"files"`
}

// Lint is what came of building and linting.
type Lint struct {
	// Tools names what was run, for a sentence.
	Tools string
	// Broken is the output of a build that failed.
	Broken string
	// Findings have no line numbers, so that those of two versions can be compared.
	Findings []string
}

// Negated is in the output of a test that reaches its negated assertion.
const Negated = "inquest: negated"

// Negation is a test with one assertion negated.
type Negation struct {
	// Text is that of the assertion's Fact, or empty for the end of a test with none.
	Text  string `json:"text"`
	Line  int    `json:"line"`
	Files Files  `json:"files"`
}

// Fact is something in test source that bears on what it proves. Two are the same
// if their kinds and texts are.
type Fact struct {
	Kind FactKind `json:"kind"`
	Text string   `json:"text"`
	Line int      `json:"line"`
	// Harmless means that where it stands, it does not count against a patch that adds it.
	Harmless bool `json:"harmless"`
}

// FactKind is what a fact is about.
type FactKind string

// The kinds of fact.
const (
	Assertion FactKind = "assertion" // with all that decides whether it runs
	Input     FactKind = "input"     // a literal, or a call outside the standard library
	Rebinding FactKind = "rebinding" // of a name that an assertion reads, or an operator in its value
	Exit      FactKind = "exit"      // a way around an assertion, or its failure
	Stub      FactKind = "stub"      // code put in the place of other code
	Hook      FactKind = "hook"      // something that has a say in how tests run
	Sleep     FactKind = "sleep"
	Poll      FactKind = "poll"
	Skip      FactKind = "skip"
	Retry     FactKind = "retry"
)
