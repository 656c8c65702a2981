package api

import (
	"encoding/json"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"github.com/inquest-ci/inquest/internal/wire/settings"
)

// patch is a body that gives some of the fields of a T. So a caller keeps the
// fields that it leaves out, sends as null, or is too old to know of.
type patch[T any] struct{ text []byte }

// Schema has a patch described and checked as a T.
func (patch[T]) Schema(r huma.Registry) *huma.Schema { return r.Schema(reflect.TypeFor[T](), true, "") }

func (p *patch[T]) UnmarshalJSON(text []byte) (err error) {
	if p.text, err = withoutNulls(text); err != nil {
		return err
	}
	return p.apply(new(T))
}

func (p *patch[T]) apply(to *T) error { return json.Unmarshal(p.text, to) }

func withoutNulls(object []byte) ([]byte, error) {
	var fields map[string]json.RawMessage
	err := json.Unmarshal(object, &fields)
	for name, value := range fields {
		if string(value) == "null" {
			delete(fields, name)
		} else if err == nil && value[0] == '{' {
			fields[name], err = withoutNulls(value)
		}
	}
	if err != nil {
		return nil, err
	}
	return json.Marshal(fields)
}

// tagged is a reply with settings, and the tag by which a change of them can be made conditional.
type tagged[T settings.Policy | settings.AIPolicy] struct {
	ETag string `header:"ETag"`
	Body T
}

func replyTagged[T settings.Policy | settings.AIPolicy](current T, err error) (*tagged[T], error) {
	return &tagged[T]{settings.ETag(current), current}, err
}
