package api

import (
	"cmp"
	"errors"
	"hash/maphash"
	"io"
	"maps"
	"net/http"
	"runtime"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"golang.org/x/time/rate"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/formats"
)

// limits keep one caller, or a burst of uploads, from taking the process.
type limits struct {
	perSecond int
	mu        sync.Mutex
	callers   map[string]*rate.Limiter
	swept     time.Time

	// lanes hold a slot for each upload that is being read into memory. A project
	// keeps to one lane, so its backlog holds up few others.
	lanes [16]chan struct{}
	seed  maphash.Seed
	// underWay counts the uploads that have been let in at all, and byProject each project's.
	underWay  int
	byProject map[string]int
}

const (
	burstSeconds = 5 // a run's jobs tend to end together
	// Past mostWaiting uploads, only a project with fewer than fewWaiting gets another in.
	mostWaiting, fewWaiting = 1000, 10
)

func newLimits(perSecond int) *limits {
	l := &limits{perSecond: perSecond, callers: map[string]*rate.Limiter{}, seed: maphash.MakeSeed(), byProject: map[string]int{}}
	for i := range l.lanes {
		l.lanes[i] = make(chan struct{}, runtime.GOMAXPROCS(0)+2) // some are waiting for the database
	}
	return l
}

func (l *limits) allow(c flake.Caller) error {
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

// queued has a body of up to some bytes wait outside memory for its turn to be read.
// It is taken whole first, so a slow sender holds no turn.
func (s *server) queued(most int64) huma.Middlewares {
	most = min(most, cmp.Or(s.MaxUpload, most))
	return huma.Middlewares{func(ctx huma.Context, next func(huma.Context)) {
		r, w := humago.Unwrap(ctx)
		var err error
		switch {
		case r.ContentLength > most:
			err = &http.MaxBytesError{Limit: most}
		case s.local:
			next(ctx)
		default:
			r.Body = http.MaxBytesReader(w, patient{r.Body, http.NewResponseController(w)}, most)
			err = s.limits.inTurn(r, caller(ctx.Context()).Org+"/"+r.PathValue("project"), func() { next(ctx) })
		}
		if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
			err = flake.Errorf(flake.ErrTooLarge, "the request has more than %d MiB, this server's limit: gzip the files, or send them in parts", most>>20)
		}
		if err != nil {
			writeProblem(w, s.problem(r.Context(), ctx.Operation(), err))
		}
	}}
}

func (l *limits) enter(project string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.underWay >= mostWaiting && l.byProject[project] >= fewWaiting {
		return false
	}
	l.underWay++
	l.byProject[project]++
	return true
}

func (l *limits) leave(project string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.underWay--
	if l.byProject[project]--; l.byProject[project] == 0 {
		delete(l.byProject, project)
	}
}

func (l *limits) inTurn(r *http.Request, project string, handle func()) error {
	if !l.enter(project) {
		return flake.Errorf(flake.ErrTooMany, "the server has %d uploads under way: try again in a moment", mostWaiting)
	}
	defer l.leave(project)
	body, err := formats.Spool(sent{r.Body})
	if err != nil {
		return err
	}
	defer body.Close()
	lane := l.lanes[maphash.String(l.seed, project)%uint64(len(l.lanes))]
	select {
	case lane <- struct{}{}:
		defer func() { <-lane }()
	case <-r.Context().Done():
		return r.Context().Err()
	}
	r.Body = body
	handle()
	return nil
}

// patient gives up on a sender that has gone quiet. A report may be piped from
// tests that are still running, so that takes long.
type patient struct {
	io.ReadCloser
	control *http.ResponseController
}

func (p patient) Read(data []byte) (int, error) {
	_ = p.control.SetReadDeadline(time.Now().Add(time.Hour)) // not every writer has one
	return p.ReadCloser.Read(data)
}
