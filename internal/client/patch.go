package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
)

// patch edits some settings, and sends only those that changed, so that it undoes
// no change that someone else has made meanwhile.
func patch[T any](ctx context.Context, c *Client, r request, settings T, edit func(*T) error) (T, error) {
	before, err := json.Marshal(settings)
	if err != nil {
		return settings, err
	}
	if err := edit(&settings); err != nil {
		return settings, err
	}
	after, err := json.Marshal(settings)
	if err == nil {
		after, err = difference(before, after)
	}
	if err != nil {
		return settings, err
	}
	r.method = http.MethodPatch
	return callJSON[T](ctx, c, r, json.RawMessage(after))
}

// difference returns the fields of one JSON object that differ from an earlier one's.
func difference(before, after []byte) ([]byte, error) {
	var old, fields map[string]json.RawMessage
	err := errors.Join(json.Unmarshal(before, &old), json.Unmarshal(after, &fields))
	for name, value := range fields {
		switch {
		case bytes.Equal(value, old[name]):
			delete(fields, name)
		case string(value) == "null": // an emptied list, where the server would keep the old one
			fields[name] = json.RawMessage("[]")
		case err == nil && value[0] == '{':
			fields[name], err = difference(old[name], value)
		}
	}
	if err != nil {
		return nil, err
	}
	return json.Marshal(fields)
}
