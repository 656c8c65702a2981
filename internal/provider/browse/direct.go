package browse

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/inquest-ci/inquest/internal/provider"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

// Direct fetches pages itself, from public addresses only.
type Direct struct {
	caller    provider.Caller
	transport *http.Transport
}

// DirectName is how a stage records a Direct.
const DirectName = "https"

// NewDirect returns a fetcher that uses no proxy, which would hide the address.
func NewDirect(s provider.Settings) *Direct {
	return &Direct{provider.NewCaller(DirectName, s, "", 20*time.Second), &http.Transport{DialContext: publicDialer().DialContext, DisableKeepAlives: true}}
}

// Name is how a stage records the fetcher.
func (d *Direct) Name() string { return d.caller.Name }

// Fetch returns the page at an address that is Allowed.
func (d *Direct) Fetch(ctx context.Context, address string) ([]byte, error) {
	return provider.Call(ctx, d.caller, func(ctx context.Context) ([]byte, error) {
		reply, err := provider.Request{Method: http.MethodGet, URL: address, Transport: d.transport, Refine: func(e *provider.Error, status int) {
			if !e.Transient {
				*e = *pageError(status)
			}
		}}.Open(ctx)
		if err != nil {
			return nil, err
		}
		defer reply.Body.Close()
		page, err := io.ReadAll(io.LimitReader(reply.Body, largestPage+1))
		// A server may answer our hanging up by ending the page, which then looks whole.
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		return page, checkSize(page)
	})
}

func pageError(status int) *provider.Error {
	if status >= http.StatusMultipleChoices && status < http.StatusBadRequest {
		return refused("was redirected by the page, and follows no redirect")
	}
	return &provider.Error{Reason: investigation.PageRefused, What: fmt.Sprintf("got %d %s from the page", status, http.StatusText(status))}
}

func checkSize(page []byte) error {
	if len(page) > largestPage {
		return refused("takes no page over 1 MiB")
	}
	return nil
}
