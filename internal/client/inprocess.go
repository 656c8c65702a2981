package client

import (
	"cmp"
	"io"
	"net/http"
	"sync"
)

// handlerTransport answers requests with a handler. It streams both ways.
type handlerTransport struct{ handler http.Handler }

func (t handlerTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.Body = cmp.Or[io.ReadCloser](req.Body, http.NoBody)
	body, sink := io.Pipe()
	w, ended := &replier{header: http.Header{}, sink: sink, started: make(chan struct{})}, make(chan struct{})
	go func() {
		defer close(ended)
		defer req.Body.Close()
		defer func() {
			if cause := recover(); cause == http.ErrAbortHandler { //nolint:errorlint // it is a value, and never wrapped
				sink.CloseWithError(io.ErrUnexpectedEOF)
			} else if cause != nil {
				panic(cause)
			}
			w.WriteHeader(http.StatusOK)
			_ = sink.Close() // it never fails
		}()
		t.handler.ServeHTTP(w, req)
	}()
	<-w.started
	return &http.Response{StatusCode: w.status, Status: http.StatusText(w.status), Header: w.sent, Body: replyBody{body, ended}}, nil
}

type replier struct {
	header, sent http.Header
	sink         io.Writer
	status       int
	once         sync.Once
	started      chan struct{}
}

func (r *replier) Header() http.Header { return r.header }

func (r *replier) WriteHeader(status int) {
	r.once.Do(func() { r.status, r.sent = status, r.header.Clone(); close(r.started) })
}

func (r *replier) Write(data []byte) (int, error) {
	r.WriteHeader(http.StatusOK)
	return r.sink.Write(data)
}

// replyBody outlasts its handler, so that the database is not closed under that.
type replyBody struct {
	io.Reader
	ended chan struct{}
}

func (b replyBody) Close() error {
	_, _ = io.Copy(io.Discard, b.Reader) // a handler takes a failed write for a fault
	<-b.ended
	return nil
}
