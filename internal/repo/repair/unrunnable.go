package repair

import (
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/secret"
)

// Unrunnable is the error for tests that cannot be run. A workflow's history holds
// no output, so that is kept apart for whoever is watching.
type Unrunnable struct{ Why, Output string }

func (u *Unrunnable) Error() string { return u.Why }

// Is makes the error one that is not retried.
func (u *Unrunnable) Is(kind error) bool { return kind == flake.ErrInvalid }

// CannotRun returns an *Unrunnable with the end of some output.
func CannotRun(why string, output []byte) error {
	const shown = 3000
	return &Unrunnable{why, secret.Mask(strings.ToValidUTF8(string(output[max(0, len(output)-shown):]), ""))}
}

// Unchecked is the error for a check that cannot be made with some runner. It says why.
type Unchecked string

func (u Unchecked) Error() string { return string(u) }
