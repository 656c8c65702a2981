package provider

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

// LongestReply bounds what is read of any reply but audio.
const LongestReply = 8 << 20

// UserAgent is how Inquest names itself to a service.
const UserAgent = "inquest/1"

// NewHTTPClient returns a client that follows no redirect, which would carry a key elsewhere.
func NewHTTPClient(transport http.RoundTripper) *http.Client {
	return &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

// Request is one try of a call over HTTP.
type Request struct {
	Method, URL string
	Header      http.Header
	// JSON is sent as the body, or else Body.
	JSON any
	Body []byte
	// Refine corrects the error for a status by what this service means by it.
	Refine func(e *Error, status int)
	// Transport is nil for the usual one.
	Transport http.RoundTripper
}

// Open sends the request, and returns the reply if it is a success.
func (r Request) Open(ctx context.Context) (*http.Response, error) {
	header := http.Header{"User-Agent": {UserAgent}}
	if r.JSON != nil {
		var err error
		if r.Body, err = json.Marshal(r.JSON); err != nil {
			return nil, err
		}
		header.Set("Content-Type", "application/json")
	}
	for name, values := range r.Header {
		header[http.CanonicalHeaderKey(name)] = values
	}
	request, err := http.NewRequestWithContext(ctx, r.Method, r.URL, bytes.NewReader(r.Body))
	if err != nil || request.URL.Host == "" || request.URL.Scheme != "https" && request.URL.Scheme != "http" {
		return nil, &Error{Reason: investigation.NotConfigured, What: "has an address that is no http or https URL: check its variable"}
	}
	request.Header = header
	reply, err := NewHTTPClient(r.Transport).Do(request)
	if err != nil {
		return nil, err
	}
	if reply.StatusCode >= http.StatusOK && reply.StatusCode < http.StatusMultipleChoices {
		return reply, nil
	}

	defer reply.Body.Close()
	const longestError = 64 << 10
	body, _ := io.ReadAll(io.LimitReader(reply.Body, longestError)) // the status says enough
	e := StatusError(reply.StatusCode, reply.Header, string(body))
	if r.Refine != nil {
		r.Refine(e, reply.StatusCode)
	}
	return nil, e
}

// Deliver sends a request whose status says all that is wanted. It has the shape of a try.
func (r Request) Deliver(ctx context.Context) (struct{}, error) {
	reply, err := r.Open(ctx)
	if err == nil {
		_ = reply.Body.Close() // it has arrived
	}
	return struct{}{}, err
}

// Fetch sends the request, and decodes the JSON of a success.
func Fetch[T any](ctx context.Context, r Request) (result T, err error) {
	reply, err := r.Open(ctx)
	if err != nil {
		return result, err
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(io.LimitReader(reply.Body, LongestReply))
	if err != nil {
		return result, err
	}
	if json.Unmarshal(body, &result) != nil {
		return result, UnusualReply(string(body))
	}
	return result, nil
}

// UnusualReply is the error for a success whose body cannot be decoded.
func UnusualReply(body string) *Error {
	return &Error{Reason: investigation.ProviderBadReply, What: "answered with something other than its usual JSON", Detail: body}
}

// StatusError is the error for a status, as most services mean it.
func StatusError(status int, header http.Header, body string) *Error {
	e := &Error{Reason: investigation.ProviderHTTPError, Detail: body, Transient: slices.Contains([]int{408, 429, 500, 502, 503, 504}, status)}
	if OnlyStatus(e, status); !e.Transient {
		e.What += " (`inquest doctor` may tell why)"
	}
	e.Wait = RetryAfter(header)
	return e
}

// RetryAfter reads the header, which gives seconds or a date. Without one it is zero.
func RetryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(value); err == nil {
		return max(time.Until(at), 0)
	}
	return 0
}

// OnlyStatus has an error say no more than its status. It refines those of a service that doctor does not check.
func OnlyStatus(e *Error, status int) {
	e.What = fmt.Sprintf("answered %d %s", status, http.StatusText(status))
}

// OutOfQuota marks an error that waiting a little will not mend.
func (e *Error) OutOfQuota() {
	e.Reason, e.What, e.Transient = investigation.BudgetExhausted, "says that the account's quota is used up", false
}

func unreachable(err error) *Error {
	if failure, ok := errors.AsType[*url.Error](err); ok { // it would print the URL
		err = failure.Err
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return &Error{Reason: investigation.ProviderUnreachable, What: "has a certificate that cannot be trusted", Detail: err.Error()}
	}
	return &Error{Reason: investigation.ProviderUnreachable, What: "could not be reached, or dropped the connection", Detail: err.Error(), Transient: true}
}
