package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

// patch reads some settings, edits them, and sends what the edit changed. If someone else has
// changed them meanwhile, it starts again. Absent, if it is given, stands for settings that are not there yet.
func patch[T settings.Policy | settings.AIPolicy](ctx context.Context, c *Client, r request, absent *T, edit func(*T) error) (current T, err error) {
	const tries = 20
	for range tries {
		var etag string
		current, err = call[T](ctx, c, request{ofOrg: r.ofOrg, path: r.path, etag: &etag})
		if errors.Is(err, flake.ErrNotFound) && absent != nil {
			current, etag, err = *absent, settings.ETag(*absent), nil
		}
		var change []byte
		if err == nil {
			change, err = changeOf(current, edit)
		}
		if err != nil {
			return current, err
		}
		r.method, r.ifMatch = http.MethodPatch, etag
		if current, err = callJSON[T](ctx, c, r, json.RawMessage(change)); !errors.Is(err, flake.ErrStale) {
			break
		}
	}
	return current, err
}

// changeOf returns the fields that an edit changes.
func changeOf[T any](current T, edit func(*T) error) ([]byte, error) {
	before, err := json.Marshal(current)
	if err != nil {
		return nil, err
	}
	if err := edit(&current); err != nil {
		return nil, err
	}
	after, err := json.Marshal(current)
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
