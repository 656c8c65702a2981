package browse

import (
	"context"
	"encoding/base64"
	"net/http"
	"time"

	"github.com/inquest-ci/inquest/internal/provider"
)

// Browserbase has that service fetch pages. Its fetch call opens no browser
// session, so none is recorded, and none can be left running.
type Browserbase struct{ caller provider.Caller }

// NewBrowserbase returns a client.
func NewBrowserbase(s provider.Settings) *Browserbase {
	return &Browserbase{provider.NewCaller("browserbase", s, "https://api.browserbase.com", 70*time.Second)}
}

// Name is how a stage records the fetcher.
func (b *Browserbase) Name() string { return b.caller.Name }

// Fetch returns the page at an address that is Allowed.
func (b *Browserbase) Fetch(ctx context.Context, address string) ([]byte, error) {
	type request struct {
		URL            string `json:"url"`
		AllowRedirects bool   `json:"allowRedirects"`
	}
	type reply struct {
		StatusCode        int // the page's
		Content, Encoding string
	}
	return provider.Call(ctx, b.caller, func(ctx context.Context) ([]byte, error) {
		got, err := provider.Fetch[reply](ctx, provider.Request{
			Method: http.MethodPost, URL: b.caller.URL + "/v1/fetch", Header: http.Header{"X-BB-API-Key": {b.caller.Key}}, JSON: request{URL: address},
			Refine: func(e *provider.Error, status int) {
				switch status {
				case http.StatusBadGateway:
					*e = *refused("found the page too large, or its TLS bad")
				case http.StatusPaymentRequired:
					e.OutOfQuota()
				}
			},
		})
		page := []byte(b.caller.Scrub(got.Content))
		switch {
		case err != nil:
			return nil, err
		case got.StatusCode == 0:
			return nil, provider.BadReply("did not say how the page answered")
		case got.StatusCode != http.StatusOK:
			return nil, pageError(got.StatusCode)
		case got.Encoding == "base64":
			if page, err = base64.StdEncoding.DecodeString(got.Content); err != nil {
				return nil, provider.BadReply("sent a page in damaged base64")
			}
		}
		return page, checkSize(page)
	})
}

// Check has it fetch one small page.
func (b *Browserbase) Check(ctx context.Context) error {
	_, err := b.Fetch(ctx, "https://example.com/")
	return err
}
