package formats

import (
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
)

// tapTest is a test point.
type tapTest struct {
	name, reason string
	outcome      flake.Outcome
	duration     time.Duration
	// excused is set by a directive, which covers its subtests too.
	excused bool
	// buffered is set while its subtests follow it, in braces.
	buffered bool
	details  tapDetails
}

var (
	tapDirective = lazy.Compile(`(?i)(?:^|\s|\\\\)(#\s*(skip|todo)(\w*)\S*\s*(.*))$`)
	// tapTiming is how node-tap and Bats add a duration to a name.
	tapTiming = lazy.Compile(`(?:\s*#\s*time=|\s+(?:# )?in )([\d.]+) ?ms$`)
	// tapTimeout is what Bats adds after that, when it stops a test.
	tapTimeout = lazy.Compile(` # timeout after \d+s$`)
	tapEscapes = strings.NewReplacer(`\\`, `\`, `\#`, `#`)
)

func newTAPTest(failed bool, description string) *tapTest {
	t := &tapTest{outcome: flake.Passed, duration: flake.NoDuration}
	if failed {
		t.outcome = flake.Failed
	}
	description, t.buffered = strings.CutSuffix(tapTimeout.ReplaceAllString(description, ""), " {")
	// TAP allows "# Skipped:", but Bats escapes no # in a name. So only the very word excuses a failure.
	if m := tapDirective.FindStringSubmatch(description); m != nil && (!failed || m[3] == "") {
		if failed || strings.EqualFold(m[2], "skip") {
			t.outcome, t.reason = flake.Skipped, cleanText(m[4])
		}
		description, t.excused = strings.TrimSpace(strings.TrimSuffix(description, m[1])), true
	}
	if at := tapTiming.FindStringSubmatchIndex(description); at != nil {
		description, t.duration = description[:at[0]], parseMilliseconds(description[at[2]:at[3]])
	}
	t.name = strings.TrimSpace(tapEscapes.Replace(description))
	return t
}

func (t *tapTest) result() flake.Result {
	d := &t.details
	if t.duration == flake.NoDuration {
		t.duration = parseMilliseconds(d.milliseconds)
	}
	message := t.reason
	if t.outcome == flake.Failed {
		message = d.cause.String()
	}
	return newResult("", t.name, newAttempt(t.outcome, t.duration, message, d.place.String(), d.output.String()))
}

// tapDetails gathers what is said about a test and its subtests. TAP fixes no keys
// for its YAML, and producers often write it invalid, so it is read as lines: all
// are the error but those that give a time or a place.
type tapDetails struct {
	cause, place, output excerpt
	milliseconds         string
	failing              bool   // whether the last point, the test's or a subtest's, failed
	key, indent          string // of the YAML entry being read, and of its block's entries
	// failedAt is the least indent of a failed subtest that nothing excuses, or 0 if there is none.
	failedAt int
}

var (
	yamlKey      = lazy.Compile(`^([\w-]+):(.*)`)
	tapAsides    = lazy.Compile(`^(?:duration\w*|time\w*|stack|at|location|source|type|file|line)$`)
	tapFrame     = lazy.Compile(`:\d+:\d+\)?$`)
	tapSummaries = lazy.Compile(`^#\s*(?:Looks like you |(?:tests|pass|fail|duration_ms)\s+[\d.]+$)`)
)

func (d *tapDetails) subtestLine(indent int, line string) {
	point := tapPoint.FindStringSubmatch(line)
	if point == nil {
		return
	}
	subtest := newTAPTest(point[1] != "", point[3])
	switch isParent := indent < d.failedAt; {
	case isParent && subtest.excused:
		d.failedAt = 0
	case isParent, subtest.outcome == flake.Failed && d.failedAt == 0:
		d.failedAt = indent
	}
	if d.startPoint(subtest.outcome == flake.Failed); d.failing {
		d.cause.write("not ok - " + subtest.name + "\n")
		d.output.write(line + "\n")
	}
}

func (d *tapDetails) startPoint(failed bool) { d.failing, d.key, d.milliseconds = failed, "", "" }

func (d *tapDetails) yaml(line string) {
	if d.key == "" {
		d.indent = line[:len(line)-len(strings.TrimLeft(line, " "))]
	}
	line = strings.TrimPrefix(line, d.indent)
	if entry := yamlKey.FindStringSubmatch(line); entry != nil {
		if d.key = entry[1]; d.key == "duration_ms" {
			d.milliseconds = entry[2]
		}
	}
	if d.failing {
		d.output.write(line + "\n")
		if !tapAsides.MatchString(d.key) {
			d.cause.write(line + "\n")
		} else if frame := strings.TrimSpace(line); d.key == "stack" && !yamlKey.MatchString(line) && tapFrame.MatchString(frame) {
			d.place.write("at " + strings.TrimPrefix(frame, "at ") + "\n")
		}
	}
}

func (d *tapDetails) comment(line string) {
	if !d.failing || tapSummaries.MatchString(line) {
		return
	}
	d.output.write(line + "\n")
	// A comment after a YAML block is about something else, such as the next test.
	if text, ok := strings.CutPrefix(line, "#"); ok && d.key == "" {
		d.cause.write(strings.TrimSpace(text) + "\n")
	}
}
