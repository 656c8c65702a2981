package api

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"runtime/debug"

	"github.com/danielgtaylor/huma/v2"

	"github.com/inquest-ci/inquest/internal/flake"
)

var statuses = []struct {
	kind   error
	status int
}{
	{flake.ErrInvalid, http.StatusBadRequest},
	{flake.ErrUnknownCaller, http.StatusUnauthorized},
	{flake.ErrForbidden, http.StatusForbidden},
	{flake.ErrTooLarge, http.StatusRequestEntityTooLarge},
	{flake.ErrNotFound, http.StatusNotFound},
	{flake.ErrStale, http.StatusPreconditionFailed},
	{flake.ErrConflict, http.StatusConflict},
	{flake.ErrTooMany, http.StatusTooManyRequests},
	{flake.ErrUnavailable, http.StatusServiceUnavailable},
}

// problem translates an error for the caller.
func (s *server) problem(ctx context.Context, op *huma.Operation, err error) huma.StatusError {
	for _, known := range statuses {
		if errors.Is(err, known.kind) {
			return huma.NewError(known.status, err.Error())
		}
	}
	if ctx.Err() != nil {
		const callerHasGone = 499 // as nginx logs it
		return huma.NewError(callerHasGone, ctx.Err().Error())
	}
	return s.fault(ctx, op, flake.Fault{Cause: err})
}

// sent is what a caller sends. That it cannot be read is the caller's problem, where
// the same error from the database would be ours.
type sent struct{ io.Reader }

func (s sent) Read(data []byte) (int, error) {
	n, err := s.Reader.Read(data)
	if err != nil && !errors.Is(err, io.EOF) {
		err = flake.Errorf(flake.ErrInvalid, "the request was cut off (%w) and nothing was stored: send it again", err)
	}
	return n, err
}

// fault records a failure of the system, and returns what the caller learns of it.
func (s *server) fault(ctx context.Context, op *huma.Operation, fault flake.Fault) huma.StatusError {
	fault.RequestID, fault.Route = visitOf(ctx).id, op.Method+" "+op.Path
	s.OnFault(fault)
	text := fmt.Sprint(fault.Cause)
	if fault.Panicked {
		text = fmt.Sprintf("panic: %s\n%s", text, debug.Stack())
	}
	if s.local {
		return huma.Error500InternalServerError(text)
	}
	s.Log.ErrorContext(ctx, "request failed", "operation", op.OperationID, "request_id", fault.RequestID, "error", text)
	return huma.Error500InternalServerError("the server failed, and its log says why, under the request id " + fault.RequestID)
}
