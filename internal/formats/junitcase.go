package formats

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

// junitCase is a testcase element.
type junitCase struct {
	class, name, status string
	duration            time.Duration
	problems            []*junitProblem
	streams             excerpt
}

// junitProblem is an element that tells of a failure or a skip.
type junitProblem struct {
	element, kind, message string
	body, streams          excerpt
}

func newJUnitCase(e element) *junitCase {
	duration, _ := parseSeconds(e.attr("time")) // a result matters more than its duration
	status := strings.ToLower(e.attr("status"))
	if result := e.attr("result"); result == "skipped" || result == "suppressed" { // GoogleTest
		status = "skipped"
	}
	return &junitCase{class: e.attr("classname"), name: e.attr("name"), status: status, duration: duration}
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
	case "failure", "error", "skipped", "flakyFailure", "flakyError", "rerunFailure", "rerunError":
		return true
	}
	return false
}

func (p *junitProblem) isFailure() bool { return p.element == "failure" || p.element == "error" }

// result reads the attempts nested in one record, in Surefire's shape: flaky*
// elements came before a pass, and rerun* elements after the first failure.
func (c *junitCase) result(by producer) flake.Result {
	var flaky, failures, reruns []flake.Attempt
	var skip *junitProblem
	for _, p := range c.problems {
		switch {
		case p.isFailure():
			failures = append(failures, p.attempt(by, c.streams.String(), c.duration))
		case strings.HasPrefix(p.element, "flaky"):
			flaky = append(flaky, p.attempt(by, "", flake.NoDuration))
		case strings.HasPrefix(p.element, "rerun"):
			reruns = append(reruns, p.attempt(by, "", flake.NoDuration))
		default:
			skip = p
		}
	}
	if len(failures) == 0 && slices.Contains([]string{"fail", "failed", "failure", "error", "timedout"}, c.status) {
		failures = append(failures, new(junitProblem).attempt(by, c.streams.String(), c.duration))
	}
	pass := flake.Attempt{Outcome: flake.Passed, Duration: c.duration}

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
	case slices.Contains([]string{"notrun", "skipped", "disabled", "ignored", "pending"}, c.status):
		r.Outcome = flake.Skipped
	default:
		r.Outcome = flake.Passed
	}
	return r
}

func (p *junitProblem) attempt(by producer, caseStreams string, duration time.Duration) flake.Attempt {
	body := strings.TrimSpace(p.body.String())
	streams := strings.TrimSpace(p.streams.String() + caseStreams)

	message := strings.TrimSpace(p.message)
	switch {
	case by == gotestsum:
		message = goMessage(body)
	case isPlaceholder(message) && body != "":
		message = body
	case isPlaceholder(message) && streams != "":
		message = lastLines(streams, 5)
	default:
		message = withType(p.kind, message)
	}

	if streams == "" {
		return failedAttempt(message, body, duration)
	}
	var output excerpt
	output.write(body)
	output.write("\n")
	output.write(streams)
	return failedAttempt(message, output.String(), duration)
}

func lastLines(text string, n int) string {
	lines := strings.Split(text, "\n")
	return strings.Join(lines[max(0, len(lines)-n):], "\n")
}
