package api

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"runtime/debug"

	"github.com/danielgtaylor/huma/v2"

	"github.com/inquest-ci/inquest/internal/flake"
)

type requestIDKey struct{}

// identified gives each request an id of our own making, by which its fault can be
// found in the log and in the error tracker.
func identified(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		id := rand.Text()
		w.Header().Set("X-Request-Id", id)
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), requestIDKey{}, id)))
	})
}

// problem translates an error for the caller.
func (s *server) problem(ctx context.Context, op huma.Operation, err error) error {
	switch {
	case errors.Is(err, flake.ErrInvalid):
		return huma.Error400BadRequest(err.Error())
	case errors.Is(err, flake.ErrTooLarge):
		return huma.NewError(http.StatusRequestEntityTooLarge, err.Error())
	case errors.Is(err, flake.ErrNotFound):
		return huma.Error404NotFound(err.Error())
	case errors.Is(err, flake.ErrConflict):
		return huma.Error409Conflict(err.Error())
	case errors.Is(err, flake.ErrUnavailable):
		return huma.Error503ServiceUnavailable(err.Error())
	case errors.Is(err, io.ErrUnexpectedEOF):
		return huma.Error400BadRequest(err.Error() + ": the request was cut off and nothing was stored, so send it again")
	case ctx.Err() != nil: // the caller has gone
		return huma.Error500InternalServerError(err.Error())
	default:
		return s.fault(ctx, op, flake.Fault{Cause: err})
	}
}

// fault records a failure of the system, and returns what the caller learns of it.
func (s *server) fault(ctx context.Context, op huma.Operation, fault flake.Fault) error {
	fault.RequestID, _ = ctx.Value(requestIDKey{}).(string)
	fault.Route = op.Method + " " + op.Path
	s.triage.Fault(fault)
	text := fmt.Sprint(fault.Cause)
	if fault.Panicked {
		text = fmt.Sprintf("panic: %s\n%s", text, debug.Stack())
	}
	if s.log == nil {
		return huma.Error500InternalServerError(text)
	}
	s.log.ErrorContext(ctx, "request failed", "operation", op.OperationID, "request_id", fault.RequestID, "error", text)
	return huma.Error500InternalServerError("the server failed, and its log says why, under the request id " + fault.RequestID)
}
