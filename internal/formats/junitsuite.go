package formats

import (
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
)

// suiteAccount sets what a suite's header claims beside what its records show, to
// find the failures that a runner writes in no record.
type suiteAccount struct {
	claimedTests, claimedFailures int
	// tests leaves out the second record that pytest writes for a teardown.
	tests, failures, skips int
	firstResult            int // an index into the batch
	streams                excerpt
	// namesItsTests means that the suites of its tests start with its own name.
	namesItsTests bool
	// hasRows means that a name repeats in records that all passed.
	hasRows bool
}

func newSuiteAccount(e element, firstResult int) suiteAccount {
	return suiteAccount{claimedTests: e.claimed("tests"), claimedFailures: e.claimed("failures", "errors"), firstResult: firstResult}
}

func (s *junitSuite) count(c *junitCase, r flake.Result) {
	s.namesItsTests = s.namesItsTests || s.path != "" && strings.HasPrefix(r.Suite, s.path)
	s.failures += c.failures()
	if !isTeardown(r) {
		s.tests++
	}
	if r.Outcome == flake.Skipped {
		s.skips++
	}
}

var (
	// runnerFailed matches what only a runner prints, when something outside the tests failed.
	runnerFailed = lazy.Compile(`(?m)^.*(?:An error occurred (?:while loading|in an? .\w+\(:suite\). hook)|errors? occurred outside of examples|` +
		`The forked VM terminated without|Timed out waiting \S+ for the (?:test suite|entire test run)|Disconnected.*(?:because no message in|reconnect failed)|` +
		`Process 'Gradle Test Executor \d+' finished with non-zero|-- Test timed out at ).*`)
	// crashed matches the end of a process. A test may print that too, of a process that it started.
	crashed = lazy.Compile(`(?m)^(?:panic: |fatal error: |Fatal Python error: |(?:PHP )?Fatal error: |.*Segmentation fault|.*A fatal error has been detected by the Java|.*ERROR: \w+Sanitizer).*`)
)

func (r *junitReader) endSuite() error {
	s := r.suite()
	printed := strings.TrimSpace(s.streams.String())
	s.streams = excerpt{}
	results := r.batch.results[s.firstResult:]
	if len(results) == 1 && printed != "" && len(results[0].Attempts) == 1 && hasNoText(results[0].Attempts[0]) { // Bazel's report of a target that wrote none
		a := &results[0].Attempts[0]
		*a = newAttempt(flake.Failed, a.Duration, a.Message, a.Output, printed)
	}
	if s.producer == titled && s.failures > 0 {
		markFailedBlocks(results)
	}

	var err error
	if kind, why := s.hiddenFailure(printed); why != "" {
		s.failures = max(s.failures, s.claimedFailures)
		err = r.addRunError(kind, failure(why, "", printed))
	}
	if r.suites = r.suites[:len(r.suites)-1]; len(r.suites) > 0 {
		outer := r.suite()
		outer.tests, outer.failures, outer.skips = outer.tests+s.tests, outer.failures+max(s.failures, s.claimedFailures), outer.skips+s.skips
	}
	return err
}

// hiddenFailure finds a failure that is only in the suite's header or output.
func (s *junitSuite) hiddenFailure(printed string) (kind flake.RunErrorKind, why string) {
	unlisted := s.claimedFailures - s.failures
	// A header with more tests than there are records may be counting attempts, if some record shows a failed one.
	neverDoes := s.producer == titled || s.producer == playwright || s.producer == pytest
	countsAttempts := s.failures > 0 && (s.producer == surefire || s.claimedTests > s.tests && !neverDoes)
	if line := runnerFailed.FindString(printed); line != "" && (s.tests != 1 || s.failures == 0) {
		return flake.SetupError, line
	}
	if s.failures == 0 && (unlisted > 0 || s.claimedTests > s.tests || s.tests == 0) {
		if line := crashed.FindString(printed); line != "" {
			return flake.IncompleteRun, line
		}
	}
	switch {
	case unlisted <= 0:
	case s.tests+s.failures == 0:
		return flake.IncompleteRun, "the suite's header counts failures, but it lists no test"
	case !countsAttempts:
		return flake.SetupError, "the suite's header counts " + flake.Plural(unlisted, "failure") + " that no test has: see what the runner printed"
	}
	return 0, ""
}

// runError is a failure of the suite as a whole. It is the whole run's where the
// suite's name does not tell which tests it holds.
func (s *junitSuite) runError(kind flake.RunErrorKind, failure flake.Attempt) flake.Result {
	if s.tests > 0 && !s.namesItsTests || s.producer == pytest || rspecSuite.MatchString(s.name) {
		return runError("", flake.WholeRun, kind, failure)
	}
	return runError(s.path, "(suite)", kind, failure)
}

// markFailedBlocks finds the records that Vitest writes for a describe block whose hook failed.
func markFailedBlocks(results []flake.Result) {
	blocks := map[string]bool{}
	for _, r := range results {
		for name := r.Name; strings.Contains(name, " > "); {
			name = name[:strings.LastIndex(name, " > ")]
			blocks[r.Suite+"\x00"+name] = true
		}
	}
	for i, r := range results {
		if r.Outcome == flake.Failed && r.RunError == 0 && blocks[r.Suite+"\x00"+r.Name] {
			results[i].RunError = flake.SetupError
		}
	}
}

// unrunnable matches CTest's reasons for a test that it could not start.
var unrunnable = lazy.Compile(`^(?:Unable to find executable|Required Files Missing|Fixture dependency failed|Failed to (?:change working directory|start)|Missing Configuration|Insufficient resources)`)

// checkSkip finds a test that is written as a skip, although it was meant to run.
func (r *junitReader) checkSkip(c *junitCase, result flake.Result) error {
	if result.Outcome != flake.Skipped {
		return nil
	}
	switch why := result.Chain()[0].Message; {
	case unrunnable.MatchString(why):
		r.suite().failures++
		return r.add(runError(result.Suite, "(suite)", flake.CollectionError, failure(result.Name+" could not be run: "+why, "", c.streams.String())), "")
	case afterFailure.MatchString(why):
		r.batch.notRun(result.Name)
	case r.suite().producer == playwright && !c.meantToSkip && why == "" && (c.duration == flake.NoDuration || r.suite().claimedFailures > 0):
		// Versions that write no annotations give every skip a time.
		r.batch.notRun(result.Name)
	}
	return nil
}
