package formats

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

// jsonSource feeds encoding/json, which counts no lines and holds a token of any length.
type jsonSource struct {
	r                io.Reader
	line, sinceToken int
}

func (s *jsonSource) Read(p []byte) (int, error) {
	if s.sinceToken > maxTokenBytes {
		return 0, flake.Errorf(flake.ErrTooLarge, "one value is longer than %d MiB: attach large files by their path", maxTokenBytes>>20)
	}
	n, err := s.r.Read(p)
	s.sinceToken += n
	s.line += bytes.Count(p[:n], []byte("\n"))
	return n, err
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

// jsonNumber is a number that a report may leave out or quote. A result matters
// more than its duration, so anything else reads as no number.
type jsonNumber struct {
	value float64
	given bool
}

func (n *jsonNumber) UnmarshalJSON(data []byte) error {
	if value, err := strconv.ParseFloat(strings.Trim(string(data), `"`), 64); err == nil && value >= 0 {
		*n = jsonNumber{value, true}
	}
	return nil
}

func (n jsonNumber) times(unit time.Duration) time.Duration {
	if !n.given {
		return flake.NoDuration
	}
	return fromSeconds(n.value * unit.Seconds())
}

// jsonTexts is a list of texts, which some producers write as one, or as objects.
type jsonTexts []string

func (t *jsonTexts) UnmarshalJSON(data []byte) error {
	var items []json.RawMessage
	if json.Unmarshal(data, &items) != nil {
		items = []json.RawMessage{data}
	}
	for _, item := range items {
		var object struct{ Text, Message string }
		if json.Unmarshal(item, &object.Text) != nil && json.Unmarshal(item, &object) != nil {
			object.Text = string(item)
		}
		*t = append(*t, object.Text+object.Message)
	}
	return nil
}

// String puts each text on its own line.
func (t jsonTexts) String() string {
	var text strings.Builder
	for _, line := range t {
		text.WriteString(strings.TrimSuffix(line, "\n") + "\n")
	}
	return strings.TrimSpace(text.String())
}
