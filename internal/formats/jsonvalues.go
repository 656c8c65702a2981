package formats

import (
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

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

// count is the number as a count of records.
func (n jsonNumber) count() int { return int(min(n.value, maxAttempts+1)) }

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
