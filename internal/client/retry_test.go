package client

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

// replies answers each request with the next of its own, and then goes on with the last.
type replies struct {
	each []reply
	keys []string
}

type reply struct {
	status     int
	retryAfter string
	cutOff     bool
	err        error
}

func (r *replies) RoundTrip(req *http.Request) (*http.Response, error) {
	next := r.each[min(len(r.keys), len(r.each)-1)]
	if r.keys = append(r.keys, req.Header.Get("Idempotency-Key")); next.err != nil {
		return nil, next.err
	}
	var body io.Reader = strings.NewReader(`{"pass": true, "detail": "no"}`)
	if next.cutOff {
		body = iotest.ErrReader(io.ErrUnexpectedEOF)
	}
	return &http.Response{StatusCode: next.status, Header: http.Header{"Retry-After": {next.retryAfter}}, Body: io.NopCloser(body)}, nil
}

func (r *replies) gate(ctx context.Context) error {
	c, err := Remote("http://inquest.invalid", Credential{}, "shop")
	if err == nil {
		c.http.Transport = r
		_, err = c.Gate(ctx, flake.GateRequest{})
	}
	return err
}

func TestWhatIsTriedAgainAndWhen(t *testing.T) {
	ok := reply{status: 200}
	for name, c := range map[string]struct {
		each        []reply
		tries       int
		least, most float64 // seconds
		want        error
	}{
		"each passing trouble":      {[]reply{{status: 429}, {status: 500}, {status: 522}, {err: io.EOF}, {status: 200, cutOff: true}, ok}, 6, 10, 21, nil},
		"a server that stays down":  {[]reply{{status: 503}}, 6, 10, 21, flake.ErrUnavailable},
		"a wait in seconds":         {[]reply{{status: 429, retryAfter: "30"}, ok}, 2, 30, 31, nil},
		"a wait until a date":       {[]reply{{status: 503, retryAfter: "Sat, 01 Jan 2000 00:00:20 GMT"}, ok}, 2, 20, 21, nil},
		"a wait that is too long":   {[]reply{{status: 429, retryAfter: "3600"}, ok}, 1, 0, 0, flake.ErrUnavailable},
		"waits that add up to that": {[]reply{{status: 429, retryAfter: "40"}}, 3, 80, 83, flake.ErrUnavailable},
		"a wait that is no time":    {[]reply{{status: 429, retryAfter: "-5"}, ok}, 2, 0.3, 1, nil},
		"bad input":                 {[]reply{{status: 400}, ok}, 1, 0, 0, flake.ErrInvalid},
		"a bad certificate":         {[]reply{{err: &tls.CertificateVerificationError{Err: io.EOF}}, ok}, 1, 0, 0, flake.ErrUnavailable},
	} {
		synctest.Test(t, func(t *testing.T) { // its clock starts with the year 2000
			server, start := &replies{each: c.each}, time.Now()
			err := server.gate(t.Context())
			if took := time.Since(start).Seconds(); !errors.Is(err, c.want) || len(server.keys) != c.tries || took < c.least || took > c.most {
				t.Errorf("%s: got %v after %d tries and %g s", name, err, len(server.keys), took)
			}
			for _, key := range server.keys {
				if key == "" || key != server.keys[0] {
					t.Errorf("%s: the keys are %q", name, server.keys)
				}
			}
		})
	}
}

func TestADeadlineEndsTheWaitWithTheServersOwnError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		start := time.Now()
		if err := (&replies{each: []reply{{status: 503, retryAfter: "60"}}}).gate(ctx); !errors.Is(err, flake.ErrUnavailable) || time.Since(start) != time.Second {
			t.Errorf("got %v after %s", err, time.Since(start))
		}
	})
}
