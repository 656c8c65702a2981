package formats

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
)

// producer is the tool that wrote a JUnit suite. The format has no standard, so
// the tool decides what a repeated name means.
type producer int

const (
	// unknownProducer repeats a record for each attempt, as Gradle and Xcode do.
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

var scriptFile = regexp.MustCompile(`\.[cm]?[jt]sx?$`)

func identify(e element, s *junitSuite) producer {
	switch name := strings.ToLower(s.name); {
	case name == "pytest" || name == "pytest tests":
		return pytest
	case s.hasID && s.host != "" && scriptFile.MatchString(name):
		return playwright
	case slices.Contains([]string{"jest tests", "vitest tests", "mocha tests", "rspec"}, name),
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
	case c.class == "" && name == "TestMain":
		kind = flake.SetupError
		if goBuildFailed.MatchString(failure.Output) {
			kind = flake.BuildError
		}
	case name == "initializationError" || name == "classMethod" || name == "executionError" || c.name == "",
		strings.HasPrefix(name, "Test execution failure: could be caused by test hooks"): // Jest
		kind = flake.SetupError
	}

	switch {
	case s.producer == playwright: // each project repeats every test
		name += " [" + s.host + "]"
	case s.producer == titled && scriptFile.MatchString(s.name) && !strings.Contains(suite, s.name):
		suite = s.name + " › " + suite // titles repeat from file to file
	}
	return suite, name, kind
}

// collectionFailure is pytest's message for a module that it cannot import.
const collectionFailure = "collection failure"

// resolve folds the records of one name in one suite.
func (p producer) resolve(group []flake.Result) []flake.Result {
	switch p {
	case titled, playwright:
		return numbered(group)
	case pytest:
		return pytestAttempts(group)
	case surefire: // it nests retries, so repeats are rows of a parameterised test
		return worst(group)
	case testNG:
		return testNGAttempts(group)
	case gotestsum:
		// Failures are listed before passes, whatever their order in time. Reruns
		// stop at the first pass, so two passes mean -count.
		if len(group) > 2 && group[len(group)-2].Outcome == flake.Passed {
			return repeated(group)
		}
	case unknownProducer:
		if group[0].Suite == group[0].Name && strings.Contains(group[0].Name, " ") { // jest-junit's default names
			return numbered(group)
		}
	}
	return retried(group)
}

// pytestAttempts reads pytest's two kinds of repeat. A rerun plugin writes each
// failed attempt as an empty record, which looks like a pass. A teardown error
// after a failure is a second record of the same attempt.
func pytestAttempts(group []flake.Result) []flake.Result {
	attempts := group[:0]
	for i, r := range group {
		previous := len(attempts) - 1
		switch {
		case r.Outcome == flake.Failed && strings.HasPrefix(r.Attempts[0].Message, "failed on teardown") &&
			previous >= 0 && attempts[previous].Outcome == flake.Failed && attempts[previous].Attempts[0].Message != "":
			attempts[previous].Attempts[0] = sameAttempt([]flake.Attempt{attempts[previous].Attempts[0], r.Attempts[0]})
		case r.Outcome == flake.Passed && i < len(group)-1:
			attempts = append(attempts, superseded(r))
		default:
			attempts = append(attempts, r)
		}
	}
	return retried(attempts)
}

// testNGAttempts reads skips before a result as its failed attempts. Other
// repeats are rows from a data provider.
func testNGAttempts(group []flake.Result) []flake.Result {
	last := len(group) - 1
	if group[last].Outcome == flake.Skipped ||
		slices.ContainsFunc(group[:last], func(r flake.Result) bool { return r.Outcome != flake.Skipped }) {
		return worst(group)
	}
	for i := range last {
		group[i] = superseded(group[i])
	}
	return retried(group)
}

// superseded marks a record as a failed attempt whose error was not written down.
func superseded(r flake.Result) flake.Result {
	r.Outcome, r.Attempts = flake.Failed, []flake.Attempt{failedAttempt("", "", r.Duration)}
	return r
}
