// Package provider is what the clients of outside services share: one kind of
// error that is safe to show, bounded retries, and a deadline. Each service has a
// sub-package.
package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/secret"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

// Error is a provider's failure. Its text is all our own, since a service may echo
// a key or a prompt, and a URL may hold a key. So it is fit for a workflow's history.
type Error struct {
	Provider string
	// Reason is what a stage records.
	Reason string
	// What completes a sentence that starts with the provider's name.
	What string
	// Detail is the service's own words, less its key. It is for a person who checks
	// the provider with made-up data, and is never stored.
	Detail string

	// Transient means that it is worth trying again, after Wait if that is set.
	Transient bool
	Wait      time.Duration
}

func (e *Error) Error() string { return e.Provider + " " + e.What }

// BadReply is the error for a success that cannot be used.
func BadReply(what string) *Error { return &Error{Reason: investigation.ProviderBadReply, What: what} }

// Settings say how to reach one service.
type Settings struct {
	Key string
	// URL, if set, replaces the service's own.
	URL string
	// Timeout, if set, replaces the client's own bound on a call with all of its tries.
	Timeout time.Duration
	// Tries, if set, replaces the usual three.
	Tries uint
}

// Caller makes the calls to one service.
type Caller struct {
	Name string
	Settings
}

// NewCaller fills in what the settings leave out.
func NewCaller(name string, s Settings, url string, timeout time.Duration) Caller {
	const usualTries = 3
	s.URL, s.Timeout, s.Tries = strings.TrimRight(cmp.Or(s.URL, url), "/"), cmp.Or(s.Timeout, timeout), cmp.Or(s.Tries, usualTries)
	return Caller{name, s}
}

var errDeadline = errors.New("the provider's deadline has passed")

// Deadline bounds one call.
func (c Caller) Deadline(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, c.Timeout, errDeadline)
}

// Call is Retry within the caller's deadline.
func Call[T any](ctx context.Context, c Caller, try func(context.Context) (T, error)) (T, error) {
	ctx, cancel := c.Deadline(ctx)
	defer cancel()
	return Retry(ctx, c, try)
}

// Retry repeats a transient failure, waiting as long as the service asks, unless
// that would pass the deadline. Its error is an *Error, or that of a cancelled ctx.
func Retry[T any](ctx context.Context, c Caller, try func(context.Context) (T, error)) (T, error) {
	var failure *Error
	tries := 0
	result, err := backoff.Retry(ctx, func() (T, error) {
		tries++
		result, err := try(ctx)
		if err == nil {
			return result, nil
		}
		failure = asError(err)
		deadline, bounded := ctx.Deadline()
		switch {
		case !failure.Transient || bounded && time.Until(deadline) < failure.Wait:
			return result, backoff.Permanent(err)
		case failure.Wait > 0:
			return result, &backoff.RetryAfterError{Duration: failure.Wait}
		default:
			return result, err
		}
	}, backoff.WithMaxTries(c.Tries), backoff.WithMaxElapsedTime(0))

	switch {
	case err == nil:
		return result, nil
	case errors.Is(context.Cause(ctx), errDeadline):
		failure = &Error{Reason: investigation.ProviderTimeout, What: fmt.Sprintf("gave no answer within %s", c.Timeout)}
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		failure = &Error{Reason: investigation.ProviderTimeout, What: "gave no answer in the time that its stage had left"}
	case ctx.Err() != nil:
		return result, ctx.Err()
	}
	final := *failure
	final.Provider, final.Detail, final.Transient = c.Name, flake.Clip(secret.Mask(c.Scrub(failure.Detail)), 500), false
	if tries > 1 {
		final.What += fmt.Sprintf(" (tried %d times)", tries)
	}
	return result, &final
}

// asError takes any other error for a failure to connect, and keeps its text out of sight.
func asError(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	return unreachable(err)
}

// ShortestKey tells a key from a placeholder, such as local servers take.
const ShortestKey = 8

// Scrub removes the caller's key from what a service has said.
func (c Caller) Scrub(text string) string {
	if len(c.Key) < ShortestKey {
		return text
	}
	return strings.ReplaceAll(text, c.Key, secret.Masked)
}
