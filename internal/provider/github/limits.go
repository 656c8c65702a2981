package github

import (
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/google/go-github/v93/github"

	"github.com/inquest-ci/inquest/internal/provider"
)

// ErrSecondaryLimit is in the error of a call that GitHub refused for coming too fast. Unlike the
// hourly limit, such a limit has no known end, and GitHub may ban a client that keeps trying.
var ErrSecondaryLimit = errors.New("a secondary rate limit holds")

// MostLimitWaits is how often a secondary limit is waited for before giving up. That is about an hour in all.
const MostLimitWaits = 6

// LimitWait is the wait after a secondary limit's nth refusal in a row: a minute, doubled each time.
func LimitWait(n int) time.Duration { return time.Minute << (min(max(n, 1), MostLimitWaits) - 1) }

// rateLimit is what a refusal says of a limit. The zero value is no limit.
type rateLimit struct {
	hourly, secondary bool
	// asked is the wait that GitHub asked for, if it did.
	asked time.Duration
}

// limitOf goes by the status, headers and words of a reply. go-github knows a secondary limit
// only by a link, which not every such reply has.
func limitOf(reply *github.Response, err error) rateLimit {
	if err == nil || reply == nil || reply.Response == nil || reply.StatusCode != http.StatusForbidden && reply.StatusCode != http.StatusTooManyRequests {
		return rateLimit{}
	}
	_, linked := errors.AsType[*github.AbuseRateLimitError](err)
	switch {
	case reply.Header.Get("Retry-After") != "":
		return rateLimit{secondary: true, asked: max(provider.RetryAfter(reply.Header), time.Second)}
	case reply.Header.Get("X-RateLimit-Remaining") == "0" && !reply.Rate.Reset.IsZero():
		now, err := http.ParseTime(reply.Header.Get("Date")) // this machine's clock may be off
		if err != nil {
			now = time.Now()
		}
		return rateLimit{hourly: true, asked: max(reply.Rate.Reset.Sub(now), 0) + time.Second}
	default:
		return rateLimit{secondary: linked || reply.StatusCode == http.StatusTooManyRequests || strings.Contains(strings.ToLower(err.Error()), "rate limit")}
	}
}
