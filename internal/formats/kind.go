package formats

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"slices"
)

// A format is one kind of report.
type format struct {
	name string
	// sniff reports whether a file that starts with head is in this format.
	sniff func(head []byte) bool
	// read adds the file's results to the batch, and writes to kept an equivalent
	// file without secrets.
	read func(b *Batch, in *bufio.Reader, kept *bufio.Writer) error
}

// formats are tried in order. Those made of lines come last, as a document may quote them.
var formats = []format{
	{"trx", sniffRoot("TestRun"), readTRX},
	{"nunit", sniffRoot("test-run", "test-results", "test-suite"), readNUnit},
	{"xunit", sniffRoot("assemblies", "assembly"), readXUnit},
	{"testng", sniffRoot("testng-results"), readTestNG},
	{"junit", sniffXML, readJUnit}, // it refuses any other XML
	{"ctrf", sniffCTRF, readCTRF},
	{"jest-json", sniffJest, readJest},
	{"playwright-json", sniffPlaywright, readPlaywright},
	{"cucumber-json", sniffCucumber, readCucumber},
	{"gotest-json", sniffGoTest, readGoTest},
	{"tap", sniffTAP, readTAP},
}

func formatOf(head []byte) format {
	if i := slices.IndexFunc(formats, func(f format) bool { return f.sniff(head) }); i >= 0 {
		return formats[i]
	}
	return format{}
}

// xmlRoot finds a document's first element.
var xmlRoot = regexp.MustCompile(`(?s)^(?:\s|<\?.*?\?>|<!--.*?-->|<![A-Z][^>]*>)*<(?:\w+:)?([\w.-]+)[\s/>]`)

// namesakes are the roots that other tools' files have too, and what only a report has.
var namesakes = map[string]*regexp.Regexp{
	"assembly":   regexp.MustCompile(`<assembly\s[^>]*\b(?:total|run-date|test-framework)\s*=`), // Maven, Windows manifests
	"test-suite": regexp.MustCompile(`<test-suite\s[^>]*\b(?:result|success)\s*=`),              // Allure
}

func sniffRoot(names ...string) func(head []byte) bool {
	return func(head []byte) bool {
		root := xmlRoot.FindSubmatch(head)
		if root == nil || !slices.Contains(names, string(root[1])) {
			return false
		}
		proof := namesakes[string(root[1])]
		return proof == nil || proof.Match(head)
	}
}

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
	in, err := decode(bytes.NewReader(raw), raw)
	if err != nil {
		return Unclear
	}
	head, _ := peek(in) // reading the file will report it
	whole := len(raw) < headSize
	head = bytes.Trim(head, "\x00 \t\r\n")
	root := xmlRoot.FindSubmatch(head)
	switch name := formatOf(head).name; {
	case name == "junit" && root != nil && !isSuite(string(root[1])), string(head) == "[]":
		return Other
	case name == "junit" && root == nil, name == "tap" && !tapStart.Match(head):
		return Unclear
	case name != "":
		return Report
	case bytes.Contains(head, []byte("<testsuite")), jsonAfterText.Match(head), whole && isCutJSON(head):
		return Unclear
	default:
		return Other
	}
}

// isCutJSON reports whether a text ends before its first JSON value does.
func isCutJSON(text []byte) bool {
	err := json.NewDecoder(bytes.NewReader(text)).Decode(new(json.RawMessage))
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}
