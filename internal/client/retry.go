package client

import (
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"strconv"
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
	for tries := 1; ; tries++ {
		result, err := try()
		if !c.retries || !transient(err) || tries == mostTries || ctx.Err() != nil {
			return result, err
		}
		wait := waits.NextBackOff()
		if refusal, ok := errors.AsType[*Refusal](err); ok {
			wait += refusal.retryAfter // added, or all the jobs that were refused together would return together
		}
		if waited += wait; waited > mostWaiting {
			return result, err
		}
		if c.Retrying != nil {
			c.Retrying(err, wait)
		}
		if flake.Pause(ctx, wait) != nil {
			return result, err
		}
	}
}

func transient(err error) bool {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return errors.Is(err, flake.ErrUnavailable) && !untrusted && !errors.Is(err, http.ErrSchemeMismatch)
}

// retryAfter reads the header, which gives seconds or a date. Without one it is zero.
func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(value); err == nil {
		return min(max(time.Until(at), 0), 2*mostWaiting)
	}
	return 0
}
