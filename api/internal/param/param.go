// Package param holds the parts that many routes' requests share. Huma reads only
// exported types, and here they are no promise to other programs.
package param

import (
	"cmp"
	"io"
	"time"

	"github.com/danielgtaylor/huma/v2"
)

// InProject is the part of a request that names the project.
type InProject struct {
	Project string `path:"project" doc:"The project's name. Where there is no sign-in, the first upload creates it."`
}

// Paged is the part of a request that asks for part of a list.
type Paged struct {
	Cursor string `query:"cursor" doc:"The next_cursor of the page before."`
	Limit  int    `query:"limit" minimum:"1" maximum:"1000" default:"50"`
}

// Viewed is the part of a request that says where and when to judge from.
type Viewed struct {
	AsOf   time.Time `query:"as_of" doc:"Leave out runs that started later."`
	Branch string    `query:"branch" doc:"Judge as seen from this branch, not the default one."`
}

// Repeatable is the part of a request that makes it safe to send again.
type Repeatable struct {
	IdempotencyKey string `header:"Idempotency-Key" maxLength:"200" doc:"The same request with the same key is stored once, however often it is sent. Another request with that key, within a week, gets 409."`
}

// Streamed is the part of a request that is a file of any size.
type Streamed struct {
	Name        string `query:"name" doc:"What to call the body in messages."`
	Content     io.Reader
	ContentType string
}

// Resolve takes the body unread.
func (s *Streamed) Resolve(ctx huma.Context) []error {
	s.Content, s.ContentType, s.Name = ctx.BodyReader(), ctx.Header("Content-Type"), cmp.Or(s.Name, "request body")
	return nil
}
