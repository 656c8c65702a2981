package signature

import (
	"fmt"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/lazy"
)

// An attempt's output has its first error's details, then its other errors, then
// what the test printed. These lines part them.
const (
	AnotherError   = "----- another error -----"
	ErrorDetails   = "----- its details -----"
	CapturedOutput = "----- captured output -----"
)

// These start an output of another form.
const (
	// Unparted is for one in which no line marks where an error ends, as in what release 1.0 stored.
	Unparted = "----- error and output -----\n"
	// hiddenErrors is for digests.
	hiddenErrors = "----- hidden errors -----"
)

// NoText ends the message of a failure for which a report gives no error.
const NoText = "(the report gives no error text)"

// LeftOut is the line that stands for the middle of a text that was too long.
func LeftOut(bytes int) string { return fmt.Sprintf("[… %d bytes left out …]", bytes) }

var leftOut = lazy.Compile(`\[… \d+ bytes left out …\]`)

// reported is one error as a report gives it.
type reported struct{ message, body string }

// part splits a failure's texts into its errors and what the test printed.
func part(message, output string) (errors []reported, captured string) {
	output, captured, _ = strings.Cut(output, CapturedOutput)
	for i, body := range strings.Split(output, AnotherError) {
		if i > 0 {
			message, body, _ = strings.Cut(body, ErrorDetails)
		}
		errors = append(errors, reported{strings.Trim(message, "\n"), strings.Trim(body, "\n")})
	}
	return errors, strings.Trim(captured, "\n")
}

// exitCode matches a sentence that gives only that.
const exitCode = `(?:(?:the|test|case|process|command|program|target|script|child|failure|failed|error|exited|finished|with|a|non-?zero)[ :]+)*` +
	`(?:exit ?(?:code|status|value)|(?:error|return|status) code|(?:exited )?with (?:code|status)|returned):? \(?-?\d+\)?`

var status = lazy.Compile(`(?i)^(?:` + strings.Join([]string{
	`(?:(?:the )?test(?: ?case)? )?(?:fail|failed|failure|error|errored)?`,
	exitCode,
	`(?:required regular expression not found|error regular expression found in output).*`, // CTest
	`\S+\.[cm]?[jt]sx?:\d+:\d+ .*`, // Playwright gives a place and the test's title
	`(?:` + exitCode + `: )?thread '.*' (?:\(\d+\) )?panicked at \S+`,
	`see (?:the )?(?:log|output|stdout|stderr)\b.*`,
}, "|") + `)[.:]?$`)

// SaysNothing reports whether a message tells only that a test failed, or where,
// or with what exit code.
func SaysNothing(message string) bool {
	const longest = 1000
	return len(message) < longest && status.MatchString(strings.TrimSpace(message))
}

// IsGeneric reports whether failures that have nothing in common may well have a signature:
// it is only a status, a type, or a check that names no value.
func IsGeneric(text string) bool {
	e := fromText(text)
	return SaysNothing(text) || e.Detail == "" && bareCheck.MatchString(e.Message)
}

var bareCheck = lazy.Compile(`(?i)^(?:assert(?:ion failed:?)?(?: false| none| 0)?|should be (?:true|false)|(?:expected\W*(?:true|false)\W*(?:but was|to be)\W*(?:true|false)\W*))?$`)

// ErrorsOnly returns an output without what the test printed, unless its errors are read from that.
func ErrorsOnly(message, output string) string {
	errors, captured := part(message, output)
	if strings.HasPrefix(output, Unparted) || strings.Contains(message+errors[0].body, rustPanicHint) || slices.ContainsFunc(errors, func(r reported) bool { return r.isToldBy(captured) }) {
		return output
	}
	output, _, _ = strings.Cut(output, CapturedOutput)
	return strings.TrimSpace(output)
}
