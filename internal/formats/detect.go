package formats

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
)

// A format is one kind of report.
type format struct {
	name string
	// sniff reports whether a file that starts with head is in this format.
	sniff func(head []byte) bool
	// read adds the file's results to the batch, and writes to kept an equivalent
	// file without secrets.
	read func(b *Batch, in *bufio.Reader, kept *keeper) error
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

var jsonAfterText = lazy.Compile(`\n\{\s*"(?:numFailedTestSuites|numTotalTestSuites|config":(?s:.*)"forbidOnly)":`)

func detect(in *bufio.Reader) (format, error) {
	head, err := peek(in)
	if err != nil {
		return format{}, err
	}
	head = bytes.TrimSpace(head)
	if len(head) == 0 {
		return format{}, flake.Errorf(flake.ErrInvalid, "the file is empty: check that the test runner started and wrote its report here")
	}
	if f := formatOf(head); f.read != nil {
		return f, nil
	}

	first := flake.FirstLine(string(head))
	advice := "send JUnit, TRX, NUnit, xUnit.net or TestNG XML; Go, Jest, Playwright, Cucumber or CTRF JSON; or TAP"
	switch {
	case jsonAfterText.Match(head):
		advice = "other output comes before the JSON: have the runner write its report to a file"
	case len(head) < headSize/2 && isCutJSON(head):
		return format{}, explainJSON(io.EOF)
	case goTextOutput.Match(head):
		advice = "it looks like plain `go test` output: add -json"
	case looksLikeHistory(first):
		advice = "it looks like a history CSV: use `inquest import`"
	}
	return format{}, flake.Errorf(flake.ErrInvalid, "line 1: unknown report format, starting with %q: %s", flake.Clip(cleanText(first), 40), advice)
}

// isCutJSON reports whether a text ends before its first JSON value does.
func isCutJSON(text []byte) bool {
	err := json.NewDecoder(bytes.NewReader(text)).Decode(new(json.RawMessage))
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}

func sniffXML(head []byte) bool { return bytes.HasPrefix(head, []byte("<")) }

// xmlRoot finds a document's first element.
var xmlRoot = lazy.Compile(`(?s)^(?:\s|<\?.*?\?>|<!--.*?-->|<![A-Z][^>]*>)*<(?:\w+:)?([\w.-]+)[\s/>]`)

// namesakes are the roots that other tools' files have too, and what only a report has.
var namesakes = map[string]*lazy.Regexp{
	"assembly":   lazy.Compile(`<assembly\s[^>]*\b(?:total|run-date|test-framework)\s*=`), // Maven, Windows manifests
	"test-suite": lazy.Compile(`<test-suite\s[^>]*\b(?:result|success)\s*=`),              // Allure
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

// sniffJSON returns a test for a document that has any of some places near its
// start. A place is spelled as in jq: ".config.rootDir", "[].elements".
func sniffJSON(places ...string) func(head []byte) bool {
	return func(head []byte) bool {
		found, _ := findPlace(json.NewDecoder(bytes.NewReader(head)), "", places) // the head ends anywhere
		return found
	}
}

// findPlace looks through the next value, which is at some place.
func findPlace(d *json.Decoder, at string, places []string) (found bool, err error) {
	if slices.Contains(places, at) {
		return true, nil
	}
	if !slices.ContainsFunc(places, func(place string) bool { return strings.HasPrefix(place, at) }) {
		return false, d.Decode(new(json.RawMessage))
	}
	start, err := d.Token()
	if _, nests := start.(json.Delim); !nests {
		return false, err
	}
	for !found && err == nil && d.More() {
		step := "[]"
		if start == json.Delim('{') {
			key, err := d.Token()
			if err != nil {
				return false, err
			}
			step = fmt.Sprint(".", key)
		}
		found, err = findPlace(d, at+step, places)
	}
	if !found && err == nil {
		_, err = d.Token()
	}
	return found, err
}
