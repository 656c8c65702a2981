package formats

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/inquest-ci/inquest/internal/lazy"
)

// Kind is what the start of a file suggests that it is.
type Kind int

// The kinds of file.
const (
	// Other is plainly not a report that Batch.Read takes.
	Other Kind = iota
	// Unclear is empty or damaged, and may have been a report.
	Unclear
	Report
)

// KindOf looks at the start of a file. An archive is a Report if it holds one.
func KindOf(r io.Reader) Kind {
	found := errors.New("found a report")
	u := unpacker{report: func(string, *bufio.Reader) error { return found }}
	in, head, err := inflate(r, &u.size, maxUnpackedBytes)
	if err != nil {
		return Unclear
	}
	read := archiveReaderFor(head)
	if read == nil {
		return kindOfText(head)
	}
	switch err := u.archive("", in, read); {
	case err == nil:
		return Other
	case errors.Is(err, found):
		return Report
	default:
		return Unclear
	}
}

func kindOfText(raw []byte) Kind {
	in, err := decode(bytes.NewReader(raw), raw, new(strayBytes))
	if err != nil {
		return Unclear
	}
	head, _ := peek(in) // reading the file will report it
	whole := len(raw) < headSize
	head = bytes.Trim(head, "\x00 \t\r\n")
	root := xmlRoot.FindSubmatch(head)
	name := formatOf(head).name
	isOtherXML := name == "junit" && root != nil && !isSuite(string(root[1]))
	switch {
	case name == "junit" && root == nil, name == "tap" && !tapStart.Match(head):
		return Unclear
	case name != "" && !isOtherXML && string(head) != "[]":
		return Report
	case bytes.HasPrefix(raw, make([]byte, 16)), lostItsStart.Match(head): // a crash leaves blocks of a file as NULs
		return Unclear
	case name == "" && (bytes.Contains(head, []byte("<testsuite")) || jsonAfterText.Match(head) || whole && isCutJSON(head)):
		return Unclear
	default:
		return Other
	}
}

// lostItsStart matches an XML report that begins among its records: with no tag or brace, or with a record's own.
var lostItsStart = lazy.Compile(`^(?:[^<{\[]|</|<(?:failure|error|skipped|system-|propert))(?s:.*)<(?:testcase|test-case|test-method|UnitTestResult|test) |^<testcase `)
