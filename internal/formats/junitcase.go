package formats

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
	"github.com/inquest-ci/inquest/internal/logic/signature"
)

// junitCase is a testcase element.
type junitCase struct {
	class, name, status string
	// place has what else may tell two records of one name apart, such as their files.
	place    string
	duration time.Duration
	problems []*junitProblem
	streams  excerpt
	// flaky is Flank's mark on a test whose failures were followed by a pass.
	flaky bool
	// meantToSkip is set by the annotation that Playwright gives a skip that was asked for.
	meantToSkip bool
}

// junitProblem is an element that tells of a failure or a skip.
type junitProblem struct {
	element, kind, message string
	body, streams          excerpt
}

// The words of the status attribute. Any other is a pass.
var (
	junitFailed  = []string{"fail", "failed", "failure", "error", "errored", "broken", "timedout", "timeout", "aborted", "interrupted", "panicked", "crashed", "hook_error"}
	junitSkipped = []string{
		"notrun", "not_run", "notexecuted", "skip", "skipped", "suppressed", "disabled", "ignored", "pending", "untested", "undefined", "inconclusive", "todo", "warning",
	}
)

func newJUnitCase(e element) junitCase {
	c := junitCase{class: e.attr("classname"), name: e.attr("name"), status: strings.ToLower(e.attr("status")), flaky: e.attr("flaky") == "true"}
	c.duration, _ = parseSeconds(e.attr("time")) // a result matters more than its duration
	if result := strings.ToLower(e.attr("result")); slices.Contains(junitSkipped, result) || slices.Contains(junitFailed, result) {
		c.status = result
	}
	if e.attr("ignored") == "true" {
		c.status = "ignored"
	}
	if c.place = e.attr("file"); e.has("class") || e.has("line") {
		c.place = strings.Join([]string{e.attr("class"), c.place, e.attr("line")}, "\x00")
	}
	return c
}

func (c *junitCase) add(p *junitProblem) error {
	const maxProblems = 10_000
	if len(c.problems) == maxProblems {
		return flake.Errorf(flake.ErrTooLarge, "one <testcase> holds more than %d failures: check the file", maxProblems)
	}
	c.problems = append(c.problems, p)
	return nil
}

func isProblem(element string) bool {
	switch element {
	case "failure", "error", "skipped", "ignored", "warning", "flakyFailure", "flakyError", "rerunFailure", "rerunError":
		return true
	}
	return false
}

func (p *junitProblem) isFailure() bool { return p.element == "failure" || p.element == "error" }

func (p *junitProblem) isSkip() bool {
	return p.element == "skipped" || p.element == "ignored" || p.element == "warning"
}

// allowsFailure reports whether a skip is how Catch2 or Node marks a test that may fail.
func (p *junitProblem) allowsFailure() bool {
	return p != nil && (p.kind == "todo" || strings.Contains(p.message, "!mayfail") || strings.Contains(p.message, "!shouldfail"))
}

// failures counts the failed attempts and errors that a header may have counted in it.
func (c *junitCase) failures() int {
	count := 0
	for _, p := range c.problems {
		if !p.isSkip() || p.element == "warning" {
			count++
		}
	}
	if count == 0 && (c.flaky || slices.Contains(junitFailed, c.status)) {
		return 1
	}
	return count
}

// subtestCount matches what pytest writes for a test after the errors of its subtests.
var subtestCount = lazy.Compile(`^contains \d+ failed subtests?$`)

// result reads the attempts nested in one record, in Surefire's shape: flaky*
// elements came before a pass, and rerun* elements after the first failure.
func (c *junitCase) result(by producer) flake.Result {
	var flaky, failures, reruns []flake.Attempt
	var skip *junitProblem
	for _, p := range c.problems {
		switch {
		case p.isFailure() && len(failures) > 0 && subtestCount.MatchString(p.message):
		case p.isFailure() && len(failures) == 0:
			failures = append(failures, p.attempt(by, c.streams.String(), c.duration))
		case p.isFailure():
			failures = append(failures, p.attempt(by, "", c.duration))
		case strings.HasPrefix(p.element, "flaky"):
			flaky = append(flaky, p.attempt(by, "", flake.NoDuration))
		case strings.HasPrefix(p.element, "rerun"):
			reruns = append(reruns, p.attempt(by, "", flake.NoDuration))
		case !skip.allowsFailure():
			skip = p
		}
	}
	if len(failures) == 0 && slices.Contains(junitFailed, c.status) {
		failures = append(failures, new(junitProblem).attempt(by, c.streams.String(), c.duration))
	}
	switch {
	case skip.allowsFailure():
		failures = nil
	case c.flaky && len(reruns) == 0 && skip == nil && !slices.Contains(junitFailed, c.status):
		flaky, failures = append(flaky, failures...), nil
	}
	pass := bareAttempt(flake.Passed, c.duration)

	r := flake.Result{Duration: c.duration, Outcome: flake.Failed}
	switch {
	case len(flaky) > 0 && len(failures) > 0 && strings.Contains(failures[0].Message, "fail when flaky"): // nextest
		r.Attempts = append(flaky, pass)
	case len(failures) > 0:
		r.Attempts = slices.Concat(flaky, []flake.Attempt{sameAttempt(failures)}, reruns)
	case len(reruns) > 0, len(flaky) > 0 && skip != nil:
		r.Attempts = slices.Concat(flaky, reruns)
	case len(flaky) > 0:
		r.Outcome, r.Attempts = flake.Recovered, append(flaky, pass)
	case skip != nil:
		r.Outcome, r.Attempts = flake.Skipped, skipAttempts(cmp.Or(skip.message, skip.body.String()), c.duration)
	case slices.Contains(junitSkipped, c.status):
		r.Outcome = flake.Skipped
	default:
		r.Outcome = flake.Passed
	}
	return r
}

func (p *junitProblem) attempt(by producer, caseStreams string, duration time.Duration) flake.Attempt {
	message, body := strings.TrimSpace(p.message), strings.TrimSpace(p.body.String())
	streams := []string{p.streams.String(), caseStreams}
	switch {
	case by == gotestsum:
		return goFailure(goMessage(body), body, duration)
	case isPlaceholder(message) && (body == "" || body == p.kind) && !signature.SaysNothing(p.kind) && errorType.MatchString(p.kind):
		// The test raised an error, so what it printed is not that error.
		message = withNoText(p.kind)
	case message == p.kind && body == "" && anyCheck.MatchString(message): // RSpec has only this for several failures
		message = withNoText(message)
	case isPlaceholder(message) && body+strings.TrimSpace(streams[0]+streams[1]) != "":
	case isPlaceholder(message) && !signature.SaysNothing(p.kind):
		message = withNoText(p.kind)
	default:
		message = withType(p.kind, message)
	}
	return newAttempt(flake.Failed, duration, message, body, streams...)
}

var (
	errorType = lazy.Compile(`\w(?:Error|Exception|Failure)$`)
	anyCheck  = lazy.Compile(`Assert|Expectation|Multiple`)
)
