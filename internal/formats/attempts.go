package formats

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

// newAttempt builds an attempt from clean text. Without a message, the first of the outputs is one.
func newAttempt(outcome flake.Outcome, duration time.Duration, message string, outputs ...string) flake.Attempt {
	if outcome != flake.Failed {
		return flake.Attempt{Outcome: outcome, Duration: duration, Message: message}
	}
	var output excerpt
	for _, text := range outputs {
		if text = strings.TrimSpace(text); text != "" {
			message = cmp.Or(message, text)
			output.write(text + "\n")
		}
	}
	return failedAttempt(message, output.String(), duration)
}

// failure is a failed attempt that took no known time.
func failure(message string, outputs ...string) flake.Attempt {
	return newAttempt(flake.Failed, flake.NoDuration, message, outputs...)
}

// failedAttempt builds a failure from clean text.
func failedAttempt(message, output string, duration time.Duration) flake.Attempt {
	return flake.Attempt{
		Outcome:  flake.Failed,
		Duration: duration,
		Message:  flake.Clip(strings.TrimSpace(message), maxMessageBytes),
		Output:   strings.TrimSpace(output),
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

var stackFrame = regexp.MustCompile(`\n\s+at `)

// scriptFailure reads a JavaScript error, which has its message and stack in one text.
func scriptFailure(text string, duration time.Duration) flake.Attempt {
	return newAttempt(flake.Failed, duration, withoutStack(text), text)
}

func withoutStack(text string) string { return stackFrame.Split(text, 2)[0] }

// sameAttempt joins the failures of one attempt, such as an assertion and then
// a teardown. The first is the error; the others follow in the output.
func sameAttempt(failures []flake.Attempt) flake.Attempt {
	if len(failures) == 1 {
		return failures[0]
	}
	var output excerpt
	output.write(failures[0].Output)
	for _, f := range failures[1:] {
		output.write("\n\n" + f.Message + "\n" + f.Output)
	}
	return failedAttempt(failures[0].Message, output.String(), failures[0].Duration)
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
	return append(slices.Repeat([]flake.Attempt{failure("")}, missing), attempts...), nil
}
