package formats

import (
	"strconv"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
)

// A report can be well formed and still lack failures. These are the signs of that which formats share.

// claimed adds up some counts in a header. One that is no number counts nothing.
func (e element) claimed(attrs ...string) (sum int) {
	for _, name := range attrs {
		if n, err := strconv.ParseUint(strings.TrimSpace(e.attr(name)), 10, 28); err == nil {
			sum += int(n)
		}
	}
	return sum
}

// failuresSince counts the failed attempts of the results from an index on, as a summary may count retries too.
func (b *Batch) failuresSince(from int) (n int) {
	for _, r := range b.results[from:] {
		for _, a := range r.Attempts {
			if a.Outcome.IsFailure() {
				n++
			}
		}
	}
	return n
}

// checkCount adds a run error if a report's summary counts more failures than were found in its records.
func (b *Batch) checkCount(claimed, found int) error {
	if claimed <= found {
		return nil
	}
	return b.add(uncounted(claimed - found))
}

func uncounted(failures int) flake.Result {
	return runError("", flake.WholeRun, flake.SetupError, failure("the report's summary counts "+flake.Plural(failures, "failure")+" that no test has: see what the runner printed", ""))
}

func zeroedRecords() error {
	return flake.Errorf(flake.ErrInvalid, "there are NUL bytes between the records, so some may be lost: the machine may have crashed or the disk been full, so run the tests again")
}

// reportLine matches a line that only a test report has.
var reportLine = lazy.Compile(`(?m)^\s*(?:not ok\b|TAP version \d|(?:<\?xml[^>]*>\s*)?<(?:testsuites?|testng-results|assemblies|test-run|test-results|TestRun)[\s>]|` +
	`(?:\[?\{)?\s*"(?:numFailedTestSuites|numTotalTestSuites|forbidOnly|reportFormat|elements)":|\{"results":)|\{(?:"Time":"[^"]*",)?"Action":"(?:start|run|pause|cont|pass|bench|fail|output|skip|build-output|build-fail)"`)

// checkStrayText refuses text around a report's records if it holds results, which would go unread.
func checkStrayText(text string) error {
	if !reportLine.MatchString(text) {
		return nil
	}
	return flake.Errorf(flake.ErrInvalid, "some results are in another format, or have other text before them on their lines: give each report a file of its own, as the runner wrote it")
}
