package workflows

import (
	"bytes"
	"encoding/json"
)

// Input is what a person may have typed to start a workflow. It refuses a field that it
// does not know, as passing over a misspelt one would have the wrong job done.
type Input[T any] struct{ Request T }

// UnmarshalJSON takes the request alone.
func (in *Input[T]) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(&in.Request)
}
