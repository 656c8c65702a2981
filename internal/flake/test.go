package flake

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"

	"github.com/inquest-ci/inquest/internal/lazy"
)

// Test is a test's identity within a project. A build or collection error is a
// Test too, named after its package or module.
type Test struct {
	ID        string `json:"id"`
	Component string `json:"component,omitempty"`
	Suite     string `json:"suite"`
	Name      string `json:"name"`
	RunError  bool   `json:"run_error,omitempty" doc:"This stands for a build, collection or set-up error, not for a test."`
}

// NewTest returns the test with these names. Its id depends on nothing else, so
// it is the same in every store.
func NewTest(component, suite, name string) Test {
	id := fmt.Sprintf("%016x", TestHash(component, suite, name))
	return Test{ID: id, Component: component, Suite: suite, Name: name}
}

// TestHash is a test's id as a number.
func TestHash(component, suite, name string) uint64 {
	sum := sha256.Sum256([]byte(component + "\x00" + suite + "\x00" + name))
	return binary.BigEndian.Uint64(sum[:])
}

// ParseTestID returns the number that a test id spells, if it is one.
func ParseTestID(id string) (uint64, bool) {
	hash, err := strconv.ParseUint(id, 16, 64)
	return hash, err == nil && len(id) == 16
}

// String returns suite::name, after the component if there is one.
func (t Test) String() string {
	name := t.Name
	for _, outer := range []string{t.Suite, t.Component} {
		if outer != "" {
			name = outer + "::" + name
		}
	}
	return name
}

// Compare orders tests by component, suite and name.
func (t Test) Compare(other Test) int {
	return cmp.Or(
		strings.Compare(t.Component, other.Component),
		strings.Compare(t.Suite, other.Suite),
		strings.Compare(t.Name, other.Name),
	)
}

// WholeRun names a run error that belongs to no package or module.
const WholeRun = "(run)"

// Scope is the package or module that a run error is about. It is empty for the whole run.
func (t Test) Scope() string {
	if t.Name == WholeRun {
		return t.Suite
	}
	// A runner may put a hook's name where a test's title would be.
	scope := cmp.Or(t.Suite, t.Name)
	if at := hookName.FindStringSubmatchIndex(scope); at != nil {
		return strings.TrimRight(string(hookName.ExpandString([]byte(scope[:at[0]]), "$1", scope, at)), " ›")
	}
	return scope
}

// hookName matches how Mocha, Cypress and Jest name a failure outside the tests. Its
// group is the title of the test that a hook ran for.
var hookName = lazy.Compile(`"(?:before|after) (?:all|each)" hook(?:(?:: .*?)? for "(.*)"|(?:: .*?)? in ".*"|: .*)?$|` +
	`Test execution failure: could be caused by test hooks.*|An uncaught error was detected outside of a test$|Uncaught error outside test suite$`)

// NamesHook reports whether a record's name is that of a hook, and not of a test.
func NamesHook(name string) bool { return hookName.MatchString(name) }

// Stops reports whether a run error keeps the tests of a suite from running.
func (t Test) Stops(component, suite string) bool {
	rest, ok := strings.CutPrefix(suite, t.Scope())
	return ok && component == t.Component && (t.Scope() == "" || rest == "" || rest[0] == '.' || rest[0] == ' ')
}
