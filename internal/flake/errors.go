// Package flake holds the words of results, verdicts and decisions as types, and the kinds
// of error. It imports nothing else of Inquest's, and its JSON forms are what the API sends.
package flake

import (
	"errors"
	"fmt"
)

// The kinds of error that a caller can act on. Each edge translates them once:
// to an HTTP status, an exit code, or whether Temporal retries. Any other error
// is a fault of the system and may be transient.
var (
	ErrInvalid     = errors.New("invalid input")
	ErrTooLarge    = errors.New("input too large")
	ErrNotFound    = errors.New("not found")
	ErrConflict    = errors.New("conflict")
	ErrUnavailable = errors.New("unavailable")
	// ErrStale is a conflict with a change that was made after the caller's last read.
	ErrStale = fmt.Errorf("stale: %w", ErrConflict)
	// ErrUnknownCaller is for a credential that is missing or not valid, and ErrForbidden for one that is too narrow.
	ErrUnknownCaller = errors.New("unknown caller")
	ErrForbidden     = errors.New("forbidden")
	ErrTooMany       = errors.New("too many requests")
)

// Errorf returns an error that matches kind and reads as the message alone.
// The message is shown to users, so it names the cause and what to do.
func Errorf(kind error, format string, args ...any) error {
	return &kindError{kind: kind, cause: fmt.Errorf(format, args...), template: format}
}

type kindError struct {
	kind, cause error
	template    string
}

// During wraps a fault with the operation that met it, which must be constant text.
func During(operation string, err error) error {
	return &kindError{kind: err, cause: fmt.Errorf("%s: %w", operation, err), template: operation}
}

// Template returns an error's message without its values, if Errorf or During made it.
func Template(err error) string {
	if e, ok := errors.AsType[*kindError](err); ok {
		return e.template
	}
	return ""
}

func (e *kindError) Error() string   { return e.cause.Error() }
func (e *kindError) Unwrap() []error { return []error{e.kind, e.cause} }

// Permanent reports whether trying the same thing again cannot succeed.
func Permanent(err error) bool {
	return errors.Is(err, ErrInvalid) || errors.Is(err, ErrTooLarge) ||
		errors.Is(err, ErrNotFound) || errors.Is(err, ErrConflict) || errors.Is(err, ErrUnknownCaller) || errors.Is(err, ErrForbidden)
}

// Fault is a failure of the system itself, for an error tracker. Only its kind and
// place are to be reported: the error's text may quote a test or hold a secret.
type Fault struct {
	// Cause is an error, or the value of a panic.
	Cause    any
	Panicked bool
	// Those of these that apply say where it happened.
	RequestID, Route, Workflow, Activity string
}
