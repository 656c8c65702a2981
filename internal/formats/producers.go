package formats

import (
	"cmp"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
)

// producer is the tool that wrote a JUnit suite. The format has no standard, so
// the tool decides what a repeated name means.
type producer int

const (
	// unknownProducer may repeat a record for each attempt, or for each row of a test, as Gradle does.
	unknownProducer producer = iota
	pytest
	gotestsum
	surefire
	testNG
	playwright
	// titled tools (Jest, Mocha, Vitest, Cypress, RSpec, Node) name tests by free text,
	// and write only the last attempt.
	titled
)

var (
	scriptFile   = lazy.Compile(`\.[cm]?[jt]sx?$`)
	rspecSuite   = lazy.Compile(`^(?i:rspec)\d*$`) // parallel_tests numbers its processes
	gradleWorker = lazy.Compile(`^Gradle Test Executor \d+$`)
)

func identify(e element, s *junitSuite) producer {
	switch name := strings.ToLower(s.name); {
	case name == "pytest" || name == "pytest tests":
		return pytest
	case s.hasID && e.has("hostname") && scriptFile.MatchString(name):
		return playwright
	case slices.Contains([]string{"jest tests", "vitest tests", "mocha tests", "bun test"}, name), rspecSuite.MatchString(name),
		scriptFile.MatchString(name), scriptFile.MatchString(e.attr("file")):
		return titled
	case strings.Contains(e.attr("noNamespaceSchemaLocation"), "surefire"),
		strings.Contains(e.attr("noNamespaceSchemaLocation"), "failsafe"):
		return surefire
	default:
		return unknownProducer
	}
}

// identity names a record's test, and tells whether it stands for a run error.
func (s *junitSuite) identity(c *junitCase, r flake.Result) (suite, name string, kind flake.RunErrorKind) {
	suite, name = cmp.Or(c.class, s.path), cmp.Or(c.name, c.class, s.name)
	failure := flake.Attempt{}
	if r.Outcome == flake.Failed {
		failure = r.Attempts[0]
	}

	switch {
	case c.class == "" && (failure.Message == collectionFailure || s.producer == pytest):
		// A module, when it cannot be collected or is skipped whole.
		if failure.Message == collectionFailure {
			kind = flake.CollectionError
		}
		return "", name, kind
	case failure.Outcome == 0:
	case c.class == "Test suite failed to run": // Jest
		return name, c.class, flake.CollectionError
	case c.class == "vitest unhandled errors", gradleWorker.MatchString(c.class), c.class == "pytest" && name == "internal":
		return "", flake.WholeRun, flake.SetupError
	case s.producer == titled && c.class == name && scriptFile.MatchString(name): // Vitest
		kind = flake.CollectionError
	case c.class == "" && name == "TestMain":
		kind = flake.SetupError
		if goBuildFailed.MatchString(failure.Output) {
			kind = flake.BuildError
		}
	case name == "initializationError" || name == "classMethod" || name == "executionError" || c.name == "",
		flake.NamesHook(name), name == "(unnamed)" && s.producer == titled: // the last is Bun's name for a hook
		kind = flake.SetupError
	}

	switch {
	case s.producer == playwright && s.host != "": // each project repeats every test
		name += " [" + s.host + "]"
	case s.producer == titled && scriptFile.MatchString(s.name) && !strings.Contains(suite, s.name):
		suite = s.name + " › " + suite // titles repeat from file to file
	}
	return suite, name, kind
}

// collectionFailure is pytest's message for a module that it cannot import.
const collectionFailure = "collection failure"
