package formats

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
)

// GoEvent is one line of `go test -json`.
type GoEvent struct {
	Time        string `json:",omitempty"`
	Action      string
	Package     string   `json:",omitempty"`
	ImportPath  string   `json:",omitempty"`
	Test        string   `json:",omitempty"`
	Output      string   `json:",omitempty"`
	Elapsed     *float64 `json:",omitempty"`
	FailedBuild string   `json:",omitempty"`
}

// parseGoEvent fails for a line that is no JSON object. One without an action is no event either.
func parseGoEvent(line []byte) (e GoEvent, err error) {
	if !bytes.HasPrefix(line, []byte("{")) {
		return e, io.ErrUnexpectedEOF
	}
	err = json.Unmarshal(line, &e)
	return e, err
}

// EachGoEvent calls fn with each event of a stream, in order, and passes over its other lines.
func EachGoEvent(stream io.Reader, fn func(GoEvent)) error {
	return eachLine(bufio.NewReader(stream), func(line []byte, _ bool) error {
		if e, err := parseGoEvent(bytes.TrimSpace(line)); err == nil && e.Action != "" {
			fn(e)
		}
		return nil
	})
}
