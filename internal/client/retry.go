package client

import (
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/inquest-ci/inquest/internal/flake"
)

const (
	// The waits between these tries add up to about 15 seconds, which outlasts a restart.
	mostTries = 6
	firstWait = 500 * time.Millisecond
	// mostWaiting bounds the waits in all, whatever a server asks for. A CI job is held up meanwhile.
	mostWaiting = 90 * time.Second
)

// WithoutRetries returns a client for a caller that tries again by itself.
func (c *Client) WithoutRetries() *Client {
	once := *c
	once.retries = false
	return &once
}

// retry calls try until a server gives an answer that stands. A request whose reply
// was lost may have taken effect, so try must be safe to repeat.
func retry[T any](ctx context.Context, c *Client, try func() (T, error)) (T, error) {
	waits := backoff.ExponentialBackOff{InitialInterval: firstWait, Multiplier: 2, RandomizationFactor: 0.3, MaxInterval: mostWaiting}
	var waited time.Duration
	var last error
	result, _ := backoff.Retry(ctx, func() (result T, _ error) { // its error would be the wait's, or the context's
		if result, last = try(); !c.retries || !transient(last) {
			return result, nil
		}
		wait := waits.NextBackOff()
		if refusal, ok := errors.AsType[*Refusal](last); ok {
			wait += refusal.retryAfter // added, or all the jobs that were refused together would return together
		}
		if waited += wait; waited > mostWaiting {
			return result, nil
		}
		return result, &backoff.RetryAfterError{Duration: wait}
	}, backoff.WithMaxTries(mostTries), backoff.WithMaxElapsedTime(0), backoff.WithNotify(func(_ error, wait time.Duration) {
		if c.Retrying != nil {
			c.Retrying(last, wait)
		}
	}))
	return result, last
}

func transient(err error) bool {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return errors.Is(err, flake.ErrUnavailable) && !untrusted && !errors.Is(err, http.ErrSchemeMismatch)
}
