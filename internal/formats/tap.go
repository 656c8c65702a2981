package formats

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
	"github.com/inquest-ci/inquest/internal/logic/secret"
)

var (
	tapVersion = lazy.Compile(`(?im)^TAP version \d+\s*$`)
	tapPlan    = lazy.Compile(`(?m)^1\.\.(\d{1,9})[ \t\r]*(?:#.*)?$`)
	tapPoint   = lazy.Compile(`(?m)^(not )?ok(?:[ \t]+(\d+))?(?:[ \t]+-)?(?:(?:[ \t]+|-[ \t]*)(.*))?\r?$`)
	// tapBailOut also matches how Perl and Bats end a stream whose tests did not run as planned.
	tapBailOut = lazy.Compile(`^(?:\s*(?i:Bail out!)|# Looks like (?:your test exited|you planned) |# bats warning: Executed \d+ instead )`)
	// tapCount matches a line of the summary that Node, tape and Mocha write.
	tapCount = lazy.Compile(`^# (pass|fail) +(\d{1,9})$`)
	// tapStart matches a stream that is plainly TAP, and not a log with some in it.
	tapStart = lazy.Compile(`^(?:#.*\n|\s)*(?:TAP version \d|1\.\.\d+(?:\s|$)|(?:not )?ok(?: \d| -|\r?\n)|Bail out!)`)
)

func sniffTAP(head []byte) bool {
	return tapStart.Match(head) || tapVersion.Match(head) || tapPlan.Match(head) && tapPoint.Match(head)
}

// tapReader reads the Test Anything Protocol, up to version 14. The points at the
// top level are the tests, and subtests explain their failures.
type tapReader struct {
	batch   *Batch
	kept    *keeper
	secrets secret.Stream

	planned, seen int             // planned is -1 until there is a plan
	numbers       map[string]bool // of the points since the last plan
	failures      int             // counts each "not ok", at any depth
	afterPasses   bool            // the last line was the summary's count of passes
	bailed        bool
	test          *tapTest // the last one, whose diagnostics follow it
	subtests      tapDetails
	yamlIndent    string // of the open YAML block
}

func readTAP(b *Batch, in *bufio.Reader, kept *keeper) error {
	r, from := &tapReader{batch: b, kept: kept, planned: -1, numbers: map[string]bool{}}, len(b.results)
	err := eachLine(in, func(line []byte, last bool) error {
		if err := r.line(strings.TrimRight(string(line), " \t\r\n")); err != nil || !last {
			return err
		}
		return r.endStream()
	})
	b.fold(from, distinct)
	return err
}

func (r *tapReader) line(line string) error {
	if strings.HasPrefix(line, "\x00") {
		return zeroedRecords()
	}
	line = strings.ReplaceAll(plain(line), "\n", " ") // from a carriage return within it
	point := tapPoint.FindStringSubmatch(line)
	if point == nil {
		line = r.kept.piece(&r.secrets, line)
	} else {
		line = r.kept.Name(line)
		point = tapPoint.FindStringSubmatch(line)
	}
	_, _ = r.kept.WriteString(line + "\n") // the error sticks until Flush

	if r.yamlIndent != "" && (line == "" || strings.HasPrefix(line, r.yamlIndent)) {
		if line == r.yamlIndent+"..." {
			r.yamlIndent = ""
		} else {
			r.details().yaml(strings.TrimPrefix(line, r.yamlIndent))
		}
		return nil
	}
	r.yamlIndent = ""

	text := strings.TrimLeft(line, " \t")
	if strings.HasPrefix(text, "not ok") {
		r.failures++
	}
	count, afterPasses := tapCount.FindStringSubmatch(line), r.afterPasses
	r.afterPasses = count != nil && count[1] == "pass"
	switch indent := line[:len(line)-len(text)]; {
	case point != nil:
		return r.point(point)
	case count != nil && count[1] == "fail" && afterPasses:
		claimed, _ := strconv.Atoi(count[2]) // the pattern admits only numbers
		return errors.Join(r.endTest(), r.batch.checkCount(claimed, r.failures))
	case tapBailOut.MatchString(line):
		r.bailed = true
		return errors.Join(r.endTest(), r.batch.addRunError("", flake.IncompleteRun, failure(text, "")))
	case strings.HasPrefix(text, "# Error: ") && strings.Contains(text, "asynchronous activity after the test ended"): // Node fails the run for that
		return errors.Join(r.endTest(), r.batch.addRunError("", flake.SetupError, failure(text[len("# "):], "")))
	case tapVersion.MatchString(line) && (r.seen > 0 || r.planned >= 0): // another stream follows
		return r.endStream()
	case tapPlan.MatchString(line):
		count, _ := strconv.Atoi(tapPlan.FindStringSubmatch(line)[1]) // the pattern admits only numbers
		r.planned = max(0, r.planned) + count
		clear(r.numbers)
		return r.endTest()
	case text == "---" && indent != "":
		r.yamlIndent = indent
	case r.test != nil && (r.test.buffered || line == "{"):
		r.test.buffered = line != "}"
		r.test.details.subtestLine(len(indent), text)
	case strings.HasPrefix(text, "# Subtest"), indent != "" && tapPoint.MatchString(text):
		err := r.endTest()
		r.subtests.subtestLine(len(indent), text)
		return err
	case r.seen == r.planned && indent == "" && !strings.HasPrefix(text, "#"): // the stream is complete
		r.details().comment(text)
		return checkStrayText(text)
	default:
		r.details().comment(text)
	}
	return nil
}

// details are those of the last test, or else of the one that subtests lead up to.
func (r *tapReader) details() *tapDetails {
	if r.test != nil {
		return &r.test.details
	}
	return &r.subtests
}

func (r *tapReader) point(match []string) error {
	err := r.endTest()
	if number := match[2]; err == nil && r.numbers[number] && match[1] == "" { // it fills the plan in the place of another test
		err = r.batch.addRunError("", flake.SetupError, failure("two tests have the number "+number+", so another may be missing", ""))
	} else if number != "" {
		r.numbers[strings.Clone(number)] = true
	}
	r.seen++
	r.test = newTAPTest(match[1] != "", match[3])
	r.test.name = cmp.Or(r.test.name, "test "+cmp.Or(match[2], strconv.Itoa(r.seen)))
	r.test.details, r.subtests = r.subtests, tapDetails{}
	r.test.details.startPoint(r.test.outcome == flake.Failed)
	return err
}

func (r *tapReader) endTest() error {
	if r.test == nil {
		return nil
	}
	test := r.test
	r.test = nil
	if err := r.batch.add(test.result()); err != nil || test.outcome != flake.Passed || test.excused || test.details.failedAt == 0 {
		return err
	}
	return r.batch.addRunError("", flake.SetupError, failure(test.name+" is ok, but a subtest failed", "", test.details.output.String()))
}

// endStream holds a stream to its plan, which is all that shows it to be whole.
func (r *tapReader) endStream() error {
	const advice = "the tests may have died or been killed, so run them again"
	err := r.endTest()
	switch {
	case err != nil, r.bailed:
	case r.yamlIndent != "":
		err = flake.Errorf(flake.ErrInvalid, "the TAP stream is truncated inside a YAML block: %s", advice)
	case r.planned < 0:
		err = flake.Errorf(flake.ErrInvalid, "the TAP stream is truncated, as it has no plan such as 1..%d: %s", r.seen, advice)
	case r.seen < r.planned:
		err = flake.Errorf(flake.ErrInvalid, "the TAP stream is truncated after %d of its %d tests: %s", r.seen, r.planned, advice)
	case r.seen > r.planned:
		err = r.batch.addRunError("", flake.SetupError, failure(fmt.Sprintf("%d tests ran, but the plan has %d", r.seen, r.planned), ""))
	}
	r.planned, r.seen, r.failures, r.bailed = -1, 0, 0, false
	clear(r.numbers)
	return err
}
