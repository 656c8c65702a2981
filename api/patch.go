package api

import (
	"encoding/json"
	"reflect"
	"slices"

	"github.com/danielgtaylor/huma/v2"
)

// patch is a body that gives some of the fields of a T. So a caller keeps the
// fields that it leaves out, or is too old to know of.
type patch[T any] struct{ text []byte }

// Schema has a patch described and checked as a T.
func (patch[T]) Schema(r huma.Registry) *huma.Schema { return r.Schema(reflect.TypeFor[T](), true, "") }

func (p *patch[T]) UnmarshalJSON(text []byte) error {
	p.text = slices.Clone(text)
	return json.Unmarshal(text, new(T))
}

func (p *patch[T]) apply(to *T) error { return json.Unmarshal(p.text, to) }
