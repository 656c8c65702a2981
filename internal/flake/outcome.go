package flake

import "fmt"

// Outcome is how an attempt, or a chain of them, ended. Its letter is stored
// as one byte, and never changes. The type is wider so that encoders do not take
// a list of outcomes for binary data.
type Outcome uint16

// The outcomes.
const (
	Passed  Outcome = 'p'
	Failed  Outcome = 'f'
	Skipped Outcome = 's'
	// Cached is a pass that the runner replayed without running the test.
	Cached Outcome = 'c'
	// SubtestFailed is a parent that failed only because a subtest did. The
	// subtest takes the blame.
	SubtestFailed Outcome = 'u'
	// Recovered is a chain that failed and then passed. No single attempt has it.
	Recovered Outcome = 'r'
)

var outcomeNames = map[Outcome]string{
	Passed: "passed", Failed: "failed", Skipped: "skipped",
	Cached: "cached", SubtestFailed: "subtest_failed", Recovered: "recovered",
}

func (o Outcome) String() string { return outcomeNames[o] }

// IsFailure reports whether the runner counted this as a failure.
func (o Outcome) IsFailure() bool { return o == Failed || o == SubtestFailed }

// IsPass reports whether the test really ran and, in the end, passed.
func (o Outcome) IsPass() bool { return o == Passed || o == Recovered }

// Worse returns the outcome that matters more, for results that are not retries
// of one another: a failure is never lost to a pass.
func (o Outcome) Worse(other Outcome) Outcome {
	if severity[other] > severity[o] {
		return other
	}
	return o
}

var severity = [256]int8{Skipped: 1, Cached: 2, Passed: 3, Recovered: 4, SubtestFailed: 5, Failed: 6}

// Then returns the outcome of a chain that stood at o and was retried with
// next. A retry that did not run the test changes nothing.
func (o Outcome) Then(next Outcome) Outcome {
	switch {
	case next == SubtestFailed && o == Failed: // its own error may be hidden behind the subtest's
		return Failed
	case next.IsFailure():
		return next
	case !next.IsPass():
		return o.Worse(next)
	case o.IsFailure() || o == Recovered:
		return Recovered
	default:
		return next
	}
}

// MarshalText writes the outcome's name.
func (o Outcome) MarshalText() ([]byte, error) { return []byte(o.String()), nil }

// UnmarshalText reads an outcome's name.
func (o *Outcome) UnmarshalText(text []byte) error {
	for outcome, name := range outcomeNames {
		if name == string(text) {
			*o = outcome
			return nil
		}
	}
	return fmt.Errorf("unknown outcome %q", text)
}
