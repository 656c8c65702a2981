package flake

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// NoDuration stands for a duration that the report did not give.
const NoDuration time.Duration = -1

// Result is what one upload says of one test. An upload can hold a million of
// them, so it is kept small.
type Result struct {
	Suite, Name string
	// Attempts is nil for a plain pass. Otherwise it lists every attempt, in order.
	Attempts []Attempt
	Duration time.Duration
	// Position is the result's place in the reports, the best guide there is to
	// the order in which tests ran.
	Position int32
	Outcome  Outcome
	RunError RunErrorKind
	// Unlisted marks a run error that the report has no test record for. It is
	// left out of the counts of tests.
	Unlisted bool
}

// Attempt is one execution of a test.
type Attempt struct {
	Outcome  Outcome
	Duration time.Duration
	// Message is the error, or the reason for a skip. Output is the rest: stack
	// trace and captured streams. Both are free of secrets and terminal escapes.
	Message, Output string
}

// Chain returns the result's attempts, spelling out a plain pass.
func (r Result) Chain() []Attempt {
	if r.Attempts == nil {
		return []Attempt{{Outcome: r.Outcome, Duration: r.Duration}}
	}
	return r.Attempts
}

// HasFailure reports whether any attempt failed.
func (r Result) HasFailure() bool {
	return slices.ContainsFunc(r.Attempts, func(a Attempt) bool { return a.Outcome.IsFailure() })
}

// NoRetry turns a recovery into a failure, because its records were different tests.
// Their passes go, as they would be taken for proof of a flake.
func (r *Result) NoRetry() {
	r.Outcome, r.Attempts = Failed, slices.DeleteFunc(r.Attempts, func(a Attempt) bool { return !a.Outcome.IsFailure() })
}

// CompareResults orders results by suite and name, the order of an upload.
func CompareResults(a, b Result) int {
	if a.Suite != b.Suite {
		return strings.Compare(a.Suite, b.Suite)
	}
	return strings.Compare(a.Name, b.Name)
}

// RunErrorKind says what sort of failure belongs to no test. Zero means none.
type RunErrorKind byte

// The kinds of run error.
const (
	BuildError RunErrorKind = iota + 1
	CollectionError
	SetupError
	IncompleteRun
)

var runErrorNames = []string{"", "build", "collection", "setup", "incomplete"}

func (k RunErrorKind) String() string { return runErrorNames[k] }

// MarshalText writes the kind's name.
func (k RunErrorKind) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText reads a kind's name.
func (k *RunErrorKind) UnmarshalText(text []byte) error {
	i := slices.Index(runErrorNames, string(text))
	if i < 0 {
		return fmt.Errorf("unknown kind of run error %q", text)
	}
	*k = RunErrorKind(i)
	return nil
}

// RunError is a failure that belongs to no test.
type RunError struct {
	Kind    string `json:"kind" doc:"build, collection, setup or incomplete"`
	Suite   string `json:"suite"`
	Name    string `json:"name"`
	Message string `json:"message"`
}

// Counts are the final outcomes of distinct tests. Recovered tests are among
// the passed.
type Counts struct {
	Tests     int `json:"tests"`
	Passed    int `json:"passed"`
	Failed    int `json:"failed"`
	Skipped   int `json:"skipped"`
	Recovered int `json:"recovered"`
}

// Count tallies results the way their runner would.
func Count(results []Result) Counts {
	var c Counts
	for _, r := range results {
		if r.Unlisted {
			continue
		}
		c.Tests++
		switch r.Outcome {
		case Failed, SubtestFailed:
			c.Failed++
		case Skipped:
			c.Skipped++
		case Recovered:
			c.Recovered++
			c.Passed++
		case Passed, Cached:
			c.Passed++
		}
	}
	return c
}
