package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/inquest-ci/inquest/internal/flake"
)

// patch reads some settings, edits them, and sends what the edit changed. If someone else has
// changed them meanwhile, it starts again. Absent, if it is given, stands for settings that are not there yet.
func patch[T flake.Policy | flake.AIPolicy](ctx context.Context, c *Client, r request, absent *T, edit func(*T) error) (settings T, err error) {
	const tries = 20
	for range tries {
		var etag string
		settings, err = call[T](ctx, c, request{ofOrg: r.ofOrg, path: r.path, etag: &etag})
		if errors.Is(err, flake.ErrNotFound) && absent != nil {
			settings, etag, err = *absent, flake.ETag(*absent), nil
		}
		var change []byte
		if err == nil {
			change, err = changeOf(settings, edit)
		}
		if err != nil {
			return settings, err
		}
		r.method, r.ifMatch = http.MethodPatch, etag
		if settings, err = callJSON[T](ctx, c, r, json.RawMessage(change)); !errors.Is(err, flake.ErrStale) {
			break
		}
	}
	return settings, err
}

// changeOf returns the fields that an edit changes.
func changeOf[T any](settings T, edit func(*T) error) ([]byte, error) {
	before, err := json.Marshal(settings)
	if err != nil {
		return nil, err
	}
	if err := edit(&settings); err != nil {
		return nil, err
	}
	after, err := json.Marshal(settings)
	if err != nil {
		return nil, err
	}
	return difference(before, after)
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
