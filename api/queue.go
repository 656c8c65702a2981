package api

import (
	"cmp"
	"context"
	"errors"
	"hash/maphash"
	"io"
	"net/http"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/formats"
)

// uploadQueue bounds the memory that uploads take. Each waits on disk for its turn to be read.
type uploadQueue struct {
	// lanes hold a slot for each small upload that is being read. A project
	// keeps to one lane, so its backlog holds up few others.
	lanes [16]chan struct{}
	seed  maphash.Seed
	// large holds one for each of more than formats.LargeBytes, unpacked.
	large chan struct{}

	mu        sync.Mutex
	underWay  map[*sender]bool
	byProject map[string]int
}

const (
	// Past mostWaiting uploads, only a project with fewer than fewWaiting gets another in.
	mostWaiting, fewWaiting = 1000, 10
	// A report may be piped from tests that are still running, so a sender may be quiet
	// for long. When places are short, it may not.
	longestSilence, silenceWhenFull = 15 * time.Minute, 2 * time.Second
)

func newUploadQueue() *uploadQueue {
	const coresPerLarge = 4
	q := &uploadQueue{
		seed: maphash.MakeSeed(), large: make(chan struct{}, max(1, runtime.GOMAXPROCS(0)/coresPerLarge)), underWay: map[*sender]bool{}, byProject: map[string]int{},
	}
	for i := range q.lanes {
		q.lanes[i] = make(chan struct{}, runtime.GOMAXPROCS(0)+2) // some are waiting for the database
	}
	return q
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
			from := &sender{ReadCloser: http.MaxBytesReader(w, r.Body, most), control: http.NewResponseController(w), project: caller(ctx.Context()).Org + "/" + r.PathValue("project")}
			err = s.uploads.inTurn(ctx.Context(), from, func(admitted context.Context, body io.ReadCloser) {
				r.Body = body
				next(huma.WithContext(ctx, admitted))
			})
		}
		if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
			err = flake.Errorf(flake.ErrTooLarge, "the request has more than %d MiB, this server's limit: gzip the files, or send them in parts", most>>20)
		}
		if err != nil {
			writeProblem(w, s.problem(r.Context(), ctx.Operation(), err))
		}
	}}
}

func (q *uploadQueue) inTurn(ctx context.Context, from *sender, handle func(context.Context, io.ReadCloser)) error {
	if !q.enter(from) {
		return flake.Errorf(flake.ErrTooMany, "the server has %d uploads under way: try again in a moment", mostWaiting)
	}
	defer q.leave(from)
	body, err := formats.Spool(sent{from})
	if err != nil {
		return err
	}
	defer body.Close()

	large := slot{of: q.large}
	defer large.release()
	first := &large
	if body.Size() <= formats.LargeBytes { // it may yet turn out large as it is unpacked
		first = &slot{of: q.lanes[maphash.String(q.seed, from.project)%uint64(len(q.lanes))]}
		defer first.release()
	}
	if err := first.take(ctx); err != nil {
		return err
	}
	handle(formats.WithAdmission(ctx, large.take), body)
	return nil
}

// slot is one place of a limited number, which may be taken again without effect.
type slot struct {
	of   chan struct{}
	held bool
}

func (s *slot) take(ctx context.Context) error {
	if !s.held {
		select {
		case s.of <- struct{}{}:
			s.held = true
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func (s *slot) release() {
	if s.held {
		<-s.of
	}
}

func (q *uploadQueue) enter(from *sender) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.underWay) >= mostWaiting && q.byProject[from.project] >= fewWaiting && !q.dropStalled() {
		return false
	}
	q.underWay[from] = true
	q.byProject[from.project]++
	return true
}

// dropStalled cuts off one sender that has gone quiet, if there is any.
func (q *uploadQueue) dropStalled() bool {
	for other := range q.underWay {
		if since := other.waitingSince.Load(); since != nil && time.Since(*since) > silenceWhenFull && other.waitingSince.CompareAndSwap(since, nil) {
			return other.control.SetReadDeadline(time.Now()) == nil
		}
	}
	return false
}

func (q *uploadQueue) leave(from *sender) {
	q.mu.Lock()
	defer q.mu.Unlock()
	delete(q.underWay, from)
	if q.byProject[from.project]--; q.byProject[from.project] == 0 {
		delete(q.byProject, from.project)
	}
}

// sender is the body of an upload as it arrives.
type sender struct {
	io.ReadCloser
	project      string
	control      *http.ResponseController
	waitingSince atomic.Pointer[time.Time] // nil unless a read is waiting
}

func (s *sender) Read(data []byte) (int, error) {
	now := time.Now()
	_ = s.control.SetReadDeadline(now.Add(longestSilence)) // not every writer has one
	s.waitingSince.Store(&now)
	defer s.waitingSince.Store(nil)
	return s.ReadCloser.Read(data)
}
