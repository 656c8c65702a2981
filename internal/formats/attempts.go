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

// newAttempt builds an attempt from clean text. Details go with the error, as a
// stack trace does, and streams are what the test printed.
func newAttempt(outcome flake.Outcome, duration time.Duration, message, details string, streams ...string) flake.Attempt {
	if outcome != flake.Failed {
		return flake.Attempt{Outcome: outcome, Duration: duration, Message: message}
	}
	message, details = strings.TrimSpace(message), strings.TrimSpace(details)
	captured, room := strings.TrimSpace(strings.Join(streams, "\n")), maxOutputBytes
	if signature.SaysNothing(message) && signature.SaysNothing(details) { // the error is in what it printed
		room = maxErrorBytes
	}
	switch {
	case isPlaceholder(message) && !isPlaceholder(details):
		message = details
	case isPlaceholder(message) && captured != "":
		message = lastLines(captured, 5)
	case len(message) > maxMessageBytes && !strings.Contains(details, message), details+captured == "" && !signature.FitsBriefly(message):
		details = strings.TrimSpace(message + "\n" + details)
	}
	return flake.Attempt{
		Outcome: flake.Failed, Duration: duration, Message: flake.Clip(message, maxMessageBytes),
		Output: withCaptured(shorten(details, maxErrorBytes), shorten(captured, room)),
	}
}

func withCaptured(details, captured string) string {
	if captured == "" {
		return details
	}
	return strings.TrimSpace(details + "\n" + signature.CapturedOutput + "\n" + captured)
}

func lastLines(text string, n int) string {
	lines := strings.Split(text, "\n")
	return strings.Join(lines[max(0, len(lines)-n):], "\n")
}

// bareAttempt is an attempt of which only the outcome and duration are known.
func bareAttempt(outcome flake.Outcome, duration time.Duration) flake.Attempt {
	return flake.Attempt{Outcome: outcome, Duration: duration}
}

// failure is a failed attempt that took no known time.
func failure(message, details string, streams ...string) flake.Attempt {
	return newAttempt(flake.Failed, flake.NoDuration, message, details, streams...)
}

// hasNoText reports whether nothing in a failure says what went wrong.
func hasNoText(a flake.Attempt) bool {
	return a.Outcome == flake.Failed && signature.SaysNothing(a.Message) && (signature.SaysNothing(a.Output) || a.Message == "" && !strings.Contains(a.Output, signature.AnotherError))
}

// withNoText marks a message that says nothing of what went wrong.
func withNoText(message string) string { return strings.TrimSpace(message + " " + signature.NoText) }

// markTextless marks each test whose last failure has no text. Earlier attempts are
// left as they are, since many runners write down only the last one's error.
func markTextless(results []flake.Result) {
	for _, r := range results {
		for i, a := range slices.Backward(r.Attempts) {
			if hasNoText(a) && r.Outcome == flake.Failed {
				r.Attempts[i].Message = withNoText(a.Message)
			}
			if a.Outcome == flake.Failed {
				break
			}
		}
	}
}

// skipAttempts keeps the reason for a skip, if there is one.
func skipAttempts(reason string, duration time.Duration) []flake.Attempt {
	const maxReasonBytes = 500
	if reason = strings.TrimSpace(reason); reason == "" {
		return nil
	}
	return []flake.Attempt{{Outcome: flake.Skipped, Duration: duration, Message: flake.Clip(reason, maxReasonBytes)}}
}

var stackFrame = lazy.Compile(`\n\s+at `)

// scriptFailure reads a JavaScript error, which has its message and stack in one text.
func scriptFailure(text string, duration time.Duration) flake.Attempt {
	return newAttempt(flake.Failed, duration, withoutStack(text), text)
}

func withoutStack(text string) string { return stackFrame.Split(text, 2)[0] }

// sameAttempt joins the failures of one attempt, such as an assertion and then a
// teardown. The first is the error; the others follow in the output.
func sameAttempt(failures []flake.Attempt) flake.Attempt {
	failures = slices.CompactFunc(failures, func(a, b flake.Attempt) bool { return a.Message == b.Message && a.Output == b.Output })
	if len(failures) == 1 {
		return failures[0]
	}
	var errors excerpt
	var captured string
	for i, f := range failures {
		details, printed, _ := strings.Cut(f.Output, signature.CapturedOutput)
		if printed = strings.TrimSpace(printed); !strings.Contains(captured, printed) {
			captured = shorten(strings.TrimSpace(captured+"\n"+printed), maxErrorBytes)
		}
		if i > 0 && hasNoText(f) {
			f.Message = withNoText(f.Message)
		}
		if i > 0 {
			errors.write("\n" + signature.AnotherError + "\n" + f.Message + "\n" + signature.ErrorDetails + "\n")
		}
		errors.write(strings.TrimSpace(details))
	}
	joined := failures[0]
	joined.Output = withCaptured(strings.TrimSpace(errors.String()), captured)
	return joined
}

// shareError adds an error from outside the tests to a test, if that failed. A runner gives one exit code
// for both, so only the test's history can tell whether that error is harmless.
func shareError(r *flake.Result, e flake.Attempt) {
	if r.Outcome == flake.Failed {
		last := &r.Attempts[len(r.Attempts)-1]
		*last = sameAttempt([]flake.Attempt{*last, e})
	}
}

// scriptFailures reads the JavaScript errors of one attempt.
func scriptFailures(texts []string, duration time.Duration) flake.Attempt {
	failures := []flake.Attempt{bareAttempt(flake.Failed, duration)}
	for i, text := range texts {
		failures = append(failures[:i], scriptFailure(text, duration))
	}
	return sameAttempt(failures)
}

// withType puts an exception's type before its message, unless that adds nothing.
func withType(kind, message string) string {
	if message == "" || strings.Contains(message, kind) || isPlaceholder(kind) {
		return cmp.Or(message, kind)
	}
	return kind + ": " + message
}

// isPlaceholder reports whether a message says nothing but that the test failed.
func isPlaceholder(message string) bool {
	return slices.Contains([]string{"", "failed", "failure", "error", "test failure", "test failed"}, strings.ToLower(message))
}

// padded puts a failure with no known error before attempts until there are
// count, for runners that only count their retries.
func padded(attempts []flake.Attempt, count float64) ([]flake.Attempt, error) {
	const most = 10_000
	if count > most {
		return nil, flake.Errorf(flake.ErrTooLarge, "one test claims more than %d attempts: check the file", most)
	}
	missing := int(max(0, count-float64(len(attempts))))
	return append(slices.Repeat([]flake.Attempt{failure("", "")}, missing), attempts...), nil
}
