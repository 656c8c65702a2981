// Package serpapi searches the web through SerpApi. Its own Go client is not
// used: that cannot be cancelled, ignores the HTTP status, and puts the key in errors.
package serpapi

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/provider"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

// Client calls SerpApi.
type Client struct{ caller provider.Caller }

// New returns a client.
func New(s provider.Settings) *Client {
	return &Client{provider.NewCaller(settings.SerpAPI, s, "https://serpapi.com", 45*time.Second)}
}

type results struct {
	Metadata struct{ Status string } `json:"search_metadata"`
	Organic  []json.RawMessage       `json:"organic_results"`
	Error    string
}

// Search returns the distinct https pages among a query's first results.
func (c *Client) Search(ctx context.Context, query string) ([]investigation.Source, error) {
	found, err := provider.Call(ctx, c.caller, func(ctx context.Context) (results, error) {
		found, err := provider.Fetch[results](ctx, provider.Request{
			Method: http.MethodGet, URL: c.caller.URL + "/search.json?" + url.Values{"engine": {"google"}, "q": {query}, "api_key": {c.caller.Key}}.Encode(),
			Refine: func(e *provider.Error, status int) {
				if status == http.StatusTooManyRequests && strings.Contains(strings.ToLower(e.Detail), "run out of searches") {
					e.OutOfQuota()
				}
			},
		})
		// A search with no hits has an error too, but is a success.
		if status := found.Metadata.Status; err == nil && status != "Success" && (status != "" || len(found.Organic) == 0) {
			e := provider.BadReply("did not finish the search")
			e.Detail = status + " " + found.Error
			return found, e
		}
		return found, err
	})

	const most = 10
	sources, seen := []investigation.Source{}, map[string]bool{}
	for _, text := range found.Organic {
		var hit struct{ Title, Link, Snippet string }
		_ = json.Unmarshal(text, &hit) // a field of another type is left empty
		link, ok := canonical(hit.Link)
		key := strings.TrimSuffix(link, "/")
		if ok && !seen[key] && len(sources) < most && c.caller.Scrub(link) == link {
			seen[key] = true
			sources = append(sources, investigation.Source{URL: link, Title: flake.Clip(c.caller.Scrub(hit.Title), 300), Snippet: flake.Clip(c.caller.Scrub(hit.Snippet), 600)})
		}
	}
	return sources, err
}

// canonical drops what does not tell one page from another.
func canonical(link string) (string, bool) {
	u, err := url.Parse(link)
	if err != nil || u.Scheme != "https" || u.Hostname() == "" || u.User != nil || len(link) > 2000 {
		return "", false
	}
	u.Host, u.Fragment, u.RawFragment = strings.TrimSuffix(strings.ToLower(u.Host), ":443"), "", ""
	var kept []string
	for parameter := range strings.SplitSeq(u.RawQuery, "&") {
		if !strings.HasPrefix(parameter, "utm_") {
			kept = append(kept, parameter)
		}
	}
	u.RawQuery = strings.Join(kept, "&")
	return u.String(), true
}

// Check makes one search.
func (c *Client) Check(ctx context.Context) error {
	_, err := c.Search(ctx, "flaky test")
	return err
}
