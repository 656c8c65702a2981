package api

import (
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/access"
)

// limits keep one caller from taking the process.
type limits struct {
	perSecond int
	mu        sync.Mutex
	callers   map[string]*rate.Limiter
	swept     time.Time
}

const burstSeconds = 5 // a run's jobs tend to end together

func newLimits(perSecond int) *limits {
	return &limits{perSecond: perSecond, callers: map[string]*rate.Limiter{}}
}

func (l *limits) allow(c access.Caller) error {
	if l.perSecond == 0 {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.swept) > time.Minute {
		maps.DeleteFunc(l.callers, func(_ string, r *rate.Limiter) bool { return r.Tokens() >= float64(r.Burst()) })
		l.swept = time.Now()
	}
	key := c.Org + " " + c.Name
	if l.callers[key] == nil {
		l.callers[key] = rate.NewLimiter(rate.Limit(l.perSecond), burstSeconds*l.perSecond)
	}
	if !l.callers[key].Allow() {
		return flake.Errorf(flake.ErrTooMany, "%s is over the limit of %s a second: try again in a moment", c.Name, flake.Plural(l.perSecond, "request"))
	}
	return nil
}
